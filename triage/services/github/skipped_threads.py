"""Keep track of the threads that GitHub cannot serve, so that their source goes on without them."""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from triage.github.errors import Refused, ServerError, TooHeavy
from triage.github.rest import DIFF_REFUSALS, RestReader
from triage.models import Job, Repository
from triage.models.github import SetAside, Sighting

RETRY_AFTER = timedelta(hours=6)
MAX_RETRIES_A_PASS = 5  # each may take ten seconds
MAX_CHANCE_FAILURES = 2
log = logging.getLogger(__name__)


def record(repository: Repository, number: int, parts: Sequence[str] = (), updated_at: datetime | None = None) -> None:
    """Set aside these parts of a thread that was last updated then, or with no parts the whole thread."""
    now = timezone.now()
    row = repository.set_aside.filter(number=number).first() or SetAside(repository=repository, number=number)
    if not row.pk:
        log.warning("GitHub cannot serve all of %s#%s, which is set aside", repository, number)
    earlier = row.parts if parts and row.thread_updated_at == updated_at else []
    row.parts, row.thread_updated_at, row.read_at = list(dict.fromkeys([*earlier, *parts])), updated_at, now
    if row.is_due:
        row.retry_at = now + RETRY_AFTER
    row.save()
    if item := repository.items.filter(number=number).first():  # so that no walk misses it, and asks again
        Sighting.objects.update_or_create(item=item, defaults={"read_at": now})


def clear(repository: Repository, numbers: Collection[int]) -> None:
    repository.set_aside.filter(number__in=numbers).delete()


def due(repository: Repository) -> list[int]:
    """Return the numbers of the threads to try again in this pass."""
    rows = repository.set_aside.order_by("read_at")
    return [row.number for row in rows if row.is_due][:MAX_RETRIES_A_PASS]


def keeps_failing(repository: Repository) -> bool:
    """Return whether the source's last steps have failed too, which makes chance an unlikely cause."""
    jobs = Job.objects.filter(name__in=("collect", "refresh"), key=repository.source_name)
    return jobs.filter(failures__gte=MAX_CHANCE_FAILURES).exists()


def is_fault_of_thread(error: Refused | ServerError, reader: RestReader, repository: Repository) -> bool:
    """Return whether a REST request about one thread has failed because of that thread."""
    if isinstance(error, Refused):
        return error.status in DIFF_REFUSALS
    if not (isinstance(error, TooHeavy) or keeps_failing(repository)):
        return False
    reader.about()  # raises in an outage
    return True
