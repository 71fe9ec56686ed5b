"""What follows when a source has no item left to analyse: ask for what the analysis lacked, and for its releases."""

from triage.models import Job, Repository
from triage.records import NO_DATE
from triage.services import jobs
from triage.services.docs import mirror_cache


def after_last_batch(repository: Repository) -> None:
    mirror_cache.close_mirrors()
    jobs.request("releases", repository.source_name)
    _ask_for_missing_diffs(repository)
    _ask_for_missing_conversations(repository)


def _ask_for_missing_conversations(repository: Repository) -> None:
    """Have the outlines that turned out to be ours read whole. A collector that is waiting is left to wait."""
    outlines = repository.items.docs_in_outline().exclude(number__in=repository.set_aside.values("number"))
    if outlines.exists() and not Job.objects.filter(name="collect", key=repository.source_name, due_at__isnull=False):
        jobs.request("collect", repository.source_name)


def _ask_for_missing_diffs(repository: Repository) -> None:
    """Have git try for the pull requests that were analysed without their commits, and then the API."""
    mirror = Job.objects.filter(name="mirror", key=repository.source_name).first()
    lacking = repository.items.filter(kind="pull", analysis__lacked_git=True, api_diff=None)
    if mirror and lacking.exists():
        last_try = mirror.tried_at or NO_DATE
        new_to_git = not mirror.error and lacking.filter(analysis__analyzed_at__gt=last_try).exists()
        jobs.request("mirror" if new_to_git else "diffs", repository.source_name)
