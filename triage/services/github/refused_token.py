"""Read a repository without the token while its organization refuses that token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from triage.github.errors import TokenRefused
from triage.models.github import Collection, token_holder

TRY_AGAIN_AFTER = timedelta(minutes=5)
log = logging.getLogger(__name__)


def reading_token(collection: Collection) -> str:
    """Return the token with which to read the repository now, which is none for a while after a refusal."""
    if collection.token_is_refused and collection.refused_at:
        return settings.GITHUB_TOKEN if collection.refused_at + TRY_AGAIN_AFTER <= timezone.now() else ""
    return settings.GITHUB_TOKEN


@contextmanager
def noting_refusal(collection: Collection) -> Iterator[None]:
    """End the block quietly if the token is refused, and record in the collection whether it was."""
    try:
        yield
    except TokenRefused as error:
        if not collection.token_is_refused:
            log.warning("%s is read without the token: %s", collection.repository, error.reason)
        collection.refused_token, collection.refusal = token_holder(), error.reason
        collection.refused_at = timezone.now()
    else:
        if not collection.refused_token:
            return
        collection.refused_token, collection.refusal, collection.refused_at = "", "", None
    collection.save(update_fields=["refused_token", "refusal", "refused_at"])
