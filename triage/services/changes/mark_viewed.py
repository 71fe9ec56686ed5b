"""Remember which of a pull request's changes a maintainer has had on the screen."""

from collections.abc import Collection

from triage.models import User
from triage.models.changes import Look, PullChanges
from triage.services.database.locks import writing


def mark_viewed(user: User, changes: PullChanges, digest: str, keys: Collection[str]) -> None:
    """`digest` names the version that the page showed. A look at one that has since been replaced is dropped."""
    if digest != changes.digest:
        return
    current = set(changes.passages.values_list("key", flat=True))
    with writing():
        look, _ = Look.objects.get_or_create(user=user, item_id=changes.pk, defaults={"digest": digest})
        if look.digest != digest:
            look.digest, look.seen_before = digest, look.seen
        look.seen = sorted(current & {*look.seen, *keys})
        look.finished = len(look.seen) == len(current)
        look.save()
