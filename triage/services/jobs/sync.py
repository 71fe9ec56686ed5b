"""Run one whole pass over the sources in this process, for the `sync` command."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from triage.models import Job
from triage.models.sources import all_sources
from triage.services import jobs
from triage.services.jobs import threads
from triage.services.jobs.kinds import JOBS
from triage.sources import Source

MAX_WAIT = timedelta(seconds=70)  # a secondary rate limit asks for a minute
MAX_FAILURES = 6


def sync(sources: Sequence[Source]) -> list[Job]:
    """Run the sources' jobs until each has finished or is not worth waiting for, and return those that failed."""
    own = [source.repo for source in sources]
    docs = [home.repo for source in sources for home in all_sources().docs_for(source)]
    keys = {name: own if kind.per == "source" else docs for name, kind in JOBS.items() if kind.in_sync}
    wanted = Q(*(Q(name=name, key__in=some) for name, some in keys.items()), _connector=Q.OR)
    ours = Job.objects.filter(wanted)
    ours.update(failures=0)
    for name, some in keys.items():
        for key in some:
            jobs.request(name, key)
    threads.run(lambda: keys, lambda pending: any(map(_worth_waiting_for, pending)))
    return list(ours.exclude(error=""))


def _worth_waiting_for(job: Job) -> bool:
    return job.running or (
        job.due_at is not None and job.due_at < timezone.now() + MAX_WAIT and job.failures < MAX_FAILURES
    )
