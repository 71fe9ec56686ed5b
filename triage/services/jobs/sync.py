"""Run one whole pass over the sources, for the `sync` command."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from triage.lint.examples.clang import find_clang
from triage.models import Analysis, Decision, Item, Job
from triage.models.learning import Training
from triage.models.sources import all_sources, reload_sources
from triage.services import jobs
from triage.services.jobs import threads
from triage.services.jobs.kinds import JOBS
from triage.sources import Source

MAX_WAIT = timedelta(seconds=70)  # a secondary rate limit asks for a minute
MAX_FAILURES = 6
MAX_REST = timedelta(hours=1)  # of a job whose inputs are the same, since some retry or ask GitHub by the hour
ALWAYS = ("collect", "mirror")  # they ask for the other jobs if they bring news
STAMP_FILE = "last-sync"


def sync(sources: Sequence[Source], two_cores: bool = False) -> list[Job]:
    """Run the sources' jobs until each has finished or is not worth waiting for, and return those that failed."""
    own = [source.repo for source in sources]
    docs = [home.repo for source in sources for home in all_sources().docs_for(source)]
    keys = {name: own if kind.per == "source" else docs for name, kind in JOBS.items() if kind.in_sync}
    wanted = Q(*(Q(name=name, key__in=some) for name, some in keys.items()), _connector=Q.OR)
    ours, stamp_file = Job.objects.filter(wanted), settings.DATA_DIR / STAMP_FILE
    ours.update(failures=0)
    setup = _setup(keys)
    before = _stamp(setup)
    is_settled = stamp_file.exists() and stamp_file.read_bytes() == before and not _analysis_is_unfinished()
    every = [(name, key) for name, some in keys.items() for key in some]
    resting = _done(ours.filter(succeeded_at__gt=timezone.now() - MAX_REST)) if is_settled else []
    _run([job for job in every if job not in resting], keys, two_cores)
    after = _stamp(setup)
    if after != before:  # a job may have rested, or run before the news came, such as a blocker's in another source
        _run(_done(ours), keys)
    stamp_file.write_bytes(after)
    return list(ours.exclude(error=""))


def _run(requests: Iterable[tuple[str, str]], keys: Mapping[str, Sequence[str]], two_cores: bool = False) -> None:
    for name, key in requests:
        jobs.request(name, key)
    threads.run(lambda: keys, lambda pending: any(map(_worth_waiting_for, pending)), two_cores=two_cores)


def _worth_waiting_for(job: Job) -> bool:
    return job.running or (
        job.due_at is not None and job.due_at < timezone.now() + MAX_WAIT and job.failures < MAX_FAILURES
    )


def _done(some: QuerySet[Job]) -> list[tuple[str, str]]:
    """Return the names and keys of the jobs that have nothing left to do, but for those that every pass runs."""
    writing_back = [source.repo for source in all_sources().values() if source.write_back.mode != "off"]
    always = Q(name__in=ALWAYS) | Q(name="write_back", key__in=writing_back)
    return list(some.filter(error="", due_at=None).exclude(always).values_list("name", "key"))


def _analysis_is_unfinished() -> bool:
    due = Item.objects.filter(analysis_due_at__isnull=False, repository__active=True)
    return due.exists() or Analysis.objects.filter(retry_at__isnull=False).exists()


def _setup(keys: Mapping[str, Sequence[str]]) -> tuple[object, ...]:
    """Return what tells this program and its settings from others. An upgrade during the pass counts for the next."""
    program = max(path.stat().st_ctime_ns for path in settings.PACKAGE_DIR.rglob("*.*") if path.suffix != ".pyc")
    return keys, program, bool(settings.GITHUB_TOKEN), os.environ.get("TRIAGE_LINT_HEADERS"), find_clang()


def _stamp(setup: tuple[object, ...]) -> bytes:
    """Return a hash of what the jobs work from, besides GitHub and git."""
    inputs = (
        setup,
        [source.model_dump_json() for source in reload_sources().values()],
        Item.objects.aggregate(Max("changed_at")),
        Decision.objects.aggregate(Max("id")),
        Training.objects.aggregate(Max("id")),
    )
    return hashlib.sha256(repr(inputs).encode()).hexdigest().encode()
