"""Run one whole pass over the sources, for the `sync` command."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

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
ALWAYS = ("collect", "mirror", "write_back")  # they ask for the other jobs if they bring news
STAMP_FILE = "last-sync"


def sync(sources: Sequence[Source], two_cores: bool = False) -> list[Job]:
    """Run the sources' jobs until each has finished or is not worth waiting for, and return those that failed."""
    own = [source.repo for source in sources]
    docs = [home.repo for source in sources for home in all_sources().docs_for(source)]
    keys = {name: own if kind.per == "source" else docs for name, kind in JOBS.items() if kind.in_sync}
    wanted = Q(*(Q(name=name, key__in=some) for name, some in keys.items()), _connector=Q.OR)
    ours, stamp_file = Job.objects.filter(wanted), settings.DATA_DIR / STAMP_FILE
    ours.update(failures=0)
    is_settled = stamp_file.exists() and stamp_file.read_bytes() == _stamp(keys) and not _analysis_is_unfinished()
    resting = _recently_done(ours) if is_settled else set()
    for name, some in keys.items():
        for key in some:
            if (name, key) not in resting:
                jobs.request(name, key)
    threads.run(lambda: keys, lambda pending: any(map(_worth_waiting_for, pending)), two_cores=two_cores)
    stamp_file.write_bytes(_stamp(keys))
    return list(ours.exclude(error=""))


def _worth_waiting_for(job: Job) -> bool:
    return job.running or (
        job.due_at is not None and job.due_at < timezone.now() + MAX_WAIT and job.failures < MAX_FAILURES
    )


def _recently_done(ours: QuerySet[Job]) -> set[tuple[str, str]]:
    done = ours.filter(error="", due_at=None, succeeded_at__gt=timezone.now() - MAX_REST).exclude(name__in=ALWAYS)
    return set(done.values_list("name", "key"))


def _analysis_is_unfinished() -> bool:
    due = Item.objects.filter(analysis_due_at__isnull=False, repository__active=True)
    return due.exists() or Analysis.objects.filter(retry_at__isnull=False).exists()


def _stamp(keys: Mapping[str, Sequence[str]]) -> bytes:
    """Return a hash of what the jobs work from, besides GitHub and git: the program, its settings and the database."""
    inputs = (
        keys,
        max(path.stat().st_ctime_ns for path in settings.PACKAGE_DIR.rglob("*.*") if path.suffix != ".pyc"),
        bool(settings.GITHUB_TOKEN),
        os.environ.get("TRIAGE_LINT_HEADERS"),
        [source.model_dump_json() for source in reload_sources().values()],
        Item.objects.aggregate(Max("changed_at")),
        Decision.objects.aggregate(Max("id")),
        Training.objects.aggregate(Max("id")),
    )
    return hashlib.sha256(repr(inputs).encode()).hexdigest().encode()
