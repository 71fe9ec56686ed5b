"""Give a job its turn with GitHub. All jobs of all processes share one budget for each token."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from filelock import FileLock, Timeout

from triage.github.client import Client
from triage.github.errors import GitHubError, NoAccess, Paused, RateLimited, Unavailable
from triage.github.rate_limit import DEFAULT_PAUSE
from triage.models import Repository
from triage.models.github import Allowance
from triage.services.items.store import set_private
from triage.services.jobs import JobError, RunAgain

AFTER_REFUSAL = timedelta(minutes=5)
AFTER_REFUSAL_WITHOUT_TOKEN = timedelta(minutes=30)  # each try takes one of the hour's 60 requests
MAX_SECONDS_FOR_TURN = 120


def pause(token: str | None = None) -> RunAgain | None:
    """Return the wait that GitHub has asked of the token, by default the site's. A long one is an error.

    The job that met the limit goes first afterwards.
    """
    until = Allowance.of(token).paused_until
    if until and until > timezone.now() + DEFAULT_PAUSE:
        raise JobError(str(Paused(until)), until)
    if until and until > timezone.now():
        return RunAgain("Waiting for a pause that GitHub asked for", at=until + timedelta(milliseconds=50))
    return None


@contextmanager
def connected(repository: Repository, token: str | None = None) -> Iterator[Client]:
    """Give a client for one step of a job, by default with the site's token. Its errors become JobErrors."""
    token = settings.GITHUB_TOKEN if token is None else token
    try:
        with paced_client(token) as client:
            yield client
    except RateLimited as error:
        raise JobError(str(error), error.until) from None
    except Unavailable as error:
        raise JobError(str(error)) from None
    except NoAccess as error:
        set_private(repository, None)  # it may have turned private
        wait = AFTER_REFUSAL if token else AFTER_REFUSAL_WITHOUT_TOKEN
        raise JobError(str(error), timezone.now() + wait) from None
    except GitHubError as error:
        raise JobError(str(error), timezone.now() + AFTER_REFUSAL) from None


@contextmanager
def paced_client(token: str) -> Iterator[Client]:
    """Give a client that knows the token's stored waits, while nobody else uses the token, and store them again."""
    with _turn(token):
        allowance = Allowance.of(token)
        with closing(Client(settings.GITHUB_API_URL, token, allowance.pace)) as client:
            try:
                yield client
            finally:
                facts = asdict(client.pace) | (asdict(client.budget) if client.budget else {})
                Allowance.objects.bulk_create(
                    [Allowance(holder=allowance.holder, **facts)],
                    update_conflicts=True,
                    unique_fields=["holder"],
                    update_fields=list(facts),
                )


@contextmanager
def _turn(token: str) -> Iterator[None]:
    """Hold the token's lock, since GitHub asks for one request at a time. A process that dies lets go of it."""
    lock = FileLock(settings.DATA_DIR / ("github-token.lock" if token else "github-anonymous.lock"))
    try:
        held = lock.acquire(MAX_SECONDS_FOR_TURN, poll_interval=0.01)
    except Timeout:
        raise Unavailable("Another job is keeping GitHub busy. It will be tried again.") from None
    with held:
        yield
