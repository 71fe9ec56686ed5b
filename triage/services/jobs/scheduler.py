"""Ask for jobs, and run their steps under a lease. Both runners and `sync` come down to `schedule` and `run_next`."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, cast

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from triage.models import Job
from triage.models.sources import reload_sources
from triage.services.jobs.focus import focus
from triage.services.jobs.kinds import JOBS, MAX_STEP_TIME, Lane

LEASE = timedelta(seconds=20)
MAX_BACKOFF = timedelta(minutes=5)
log = logging.getLogger(__name__)
_import_lock = threading.Lock()


@dataclass(frozen=True)
class RunAgain:
    """What a step returns when the job has more to do. Background work yields to everything else in its lane."""

    progress: str = ""
    at: datetime | None = None
    background: bool = False


class JobError(Exception):
    """A failure in plain words, to be tried again at `retry_at`, or else after a pause that grows."""

    def __init__(self, message: str, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        self.retry_at = retry_at


def request(name: str, key: str = "") -> None:
    """Have a job run soon. If it is running now, it runs once more."""
    if key in JOBS[name].keys:
        job = Job(name=name, key=key, due_at=timezone.now(), background=JOBS[name].spare)
        Job.objects.bulk_create(
            [job], update_conflicts=True, unique_fields=["name", "key"], update_fields=["due_at", "background"]
        )


def request_sync(source_names: Iterable[str]) -> None:
    """Ask the workers to collect these sources and update their mirrors now, ahead of the schedule."""
    for name in source_names:
        request("collect", name)
        request("mirror", name)


def schedule() -> None:
    """Request each periodic job whose time has come."""
    known, now = {(job.name, job.key): job for job in Job.objects.all()}, timezone.now()
    for name, keys in all_keys().items():
        kind = JOBS[name]
        for key in keys if kind.every else ():
            job = known.get((name, key))
            if not job or not (job.due_at or (job.tried_at and kind.every and now < job.tried_at + kind.every)):
                request(name, key)


def retry_failed() -> None:
    """Make failed jobs due at once. `up` calls it, since a restart may bring a new token or a mended setting."""
    Job.objects.exclude(error="").update(due_at=timezone.now(), failures=0)


def all_keys() -> dict[str, list[str]]:
    """Return each job's keys by its name, for the sources as they are now. A removed source's jobs never run."""
    reload_sources()
    return {name: kind.keys for name, kind in JOBS.items()}


def in_lane(lane: Lane, keys: Mapping[str, Sequence[str]]) -> QuerySet[Job]:
    """Return the lane's jobs with these keys, but for those that wait for an analysis which is under way."""
    names = [name for name in keys if JOBS[name].lane == lane]
    later = [name for name in names if JOBS[name].after_analysis]
    if later and Job.objects.filter(name="analyze", key__in=keys.get("analyze", ()), due_at__lte=timezone.now()):
        names = [name for name in names if name not in later]
    wanted = [Q(name=name, key__in=keys[name]) for name in names]
    return Job.objects.filter(Q(*wanted, _connector=Q.OR)) if wanted else Job.objects.none()


def ready(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Return the jobs that are due and that no worker holds."""
    now = timezone.now()
    return jobs.filter(Q(leased_until=None) | Q(leased_until__lt=now), due_at__lte=now)


def run_next(jobs: QuerySet[Job]) -> bool:
    """Run a step of the most urgent job. False when none is ready."""
    for job in sorted(ready(jobs), key=_urgency):
        job.lease = uuid.uuid4()
        if ready(Job.objects.filter(id=job.id)).update(lease=job.lease, leased_until=timezone.now() + LEASE):
            with _leased(job) as held, focus.on(job):
                outcome = _attempt(job)
                next_due, background = outcome.pop("due_at"), outcome.pop("background", job.background)
                held.update(**outcome, tried_at=timezone.now())
                # A request that came during the step has moved `due_at`, and stands.
                held.filter(due_at=job.due_at).update(due_at=next_due, background=background)
            return True
    return False


def _urgency(job: Job) -> tuple[object, ...]:
    """Short jobs come before long ones, of which the one in focus is finished first."""
    kind = JOBS[job.name]
    return job.background, kind.after_analysis, kind.spare, job.id != focus.job_id, job.due_at, job.id


def load_step(name: str) -> Callable[..., RunAgain | None]:
    """Import a job's step, one thread at a time.

    Two threads that import a package and its submodule wait for each other, and Python ends that deadlock by giving
    one of them a half-loaded module.
    """
    with _import_lock:
        return cast(Callable[..., RunAgain | None], import_string(JOBS[name].step))


def _attempt(job: Job) -> dict[str, Any]:
    """Run the job's step, and return the new values of its row."""
    try:
        reload_sources()
        step = load_step(job.name)
        again = step(job.key) if job.key else step()
    except JobError as error:
        if str(error) != job.error:
            log.warning("%s: %s", job, error)
        return _failed(job, str(error), error.retry_at)
    except Exception as error:
        log.exception("%s failed", job)
        return _failed(job, f"An unexpected error ({type(error).__name__}). The log has the details.")
    fine, now = {"error": "", "failures": 0}, timezone.now()
    if again is None:
        return fine | {"due_at": None, "background": False, "progress": "", "succeeded_at": now}
    if again.progress and again.progress != job.progress:
        log.info("%s: %s", job, again.progress)
    return fine | {"due_at": again.at or now, "background": again.background, "progress": again.progress}


def _failed(job: Job, error: str, retry_at: datetime | None = None) -> dict[str, Any]:
    pause = min(timedelta(seconds=0.5) * 2 ** min(job.failures, 20), MAX_BACKOFF)
    return {"error": error, "failures": job.failures + 1, "due_at": retry_at or timezone.now() + pause}


@contextmanager
def _leased(job: Job) -> Iterator[QuerySet[Job]]:
    """Renew the lease while the step runs. It can then be short, and a killed worker's job is soon free again."""
    held, ended = Job.objects.filter(id=job.id, lease=job.lease), threading.Event()
    deadline = timezone.now() + MAX_STEP_TIME

    def renew() -> None:
        while not ended.wait(LEASE.total_seconds() / 4) and timezone.now() < deadline:
            with suppress(DatabaseError):  # the next beat tries again, on a new connection
                held.update(leased_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield held
    finally:
        ended.set()
        held.update(lease=None, leased_until=None)
