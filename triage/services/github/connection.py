"""A client for one step of a job, with the rate limit kept and failures in the job's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from triage.github.client import Client
from triage.github.errors import GitHubError, NoAccess, Paused, RateLimited, Unavailable
from triage.models import Repository
from triage.models.github import Allowance, token_holder
from triage.services.items.store import set_private
from triage.services.jobs import Again, JobError

AFTER_REFUSAL = timedelta(minutes=5)
AFTER_REFUSAL_WITHOUT_TOKEN = timedelta(minutes=30)  # each try takes one of the hour's 60 requests
USUAL_PAUSE = timedelta(minutes=1)


def pause() -> Again | None:
    """The wait that GitHub has asked of another job. That one goes first afterwards. A long one is an error."""
    until = Allowance.current().paused_until
    if until and until > timezone.now() + USUAL_PAUSE:
        raise JobError(str(Paused(until)), until)
    if until and until > timezone.now():
        return Again("Waiting for a pause that GitHub asked for", at=until + timedelta(milliseconds=50))
    return None


@contextmanager
def connected(repository: Repository) -> Iterator[Client]:
    client = Client(settings.GITHUB_API_URL, settings.GITHUB_TOKEN)
    try:
        yield client
    except RateLimited as error:
        if isinstance(error, Paused):
            _note(paused_until=error.until)
        raise JobError(str(error), error.until) from None
    except Unavailable as error:
        raise JobError(str(error)) from None
    except NoAccess as error:
        set_private(repository, None)  # it may have turned private
        wait = AFTER_REFUSAL if client.has_token else AFTER_REFUSAL_WITHOUT_TOKEN
        raise JobError(str(error), timezone.now() + wait) from None
    except GitHubError as error:
        raise JobError(str(error), timezone.now() + AFTER_REFUSAL) from None
    finally:
        client.close()
        if client.budget:
            _note(**asdict(client.budget))


def _note(**facts: Any) -> None:
    row = Allowance(holder=token_holder(), **facts)
    Allowance.objects.bulk_create([row], update_conflicts=True, unique_fields=["holder"], update_fields=list(facts))
