"""The job that asks GitHub's API for the diffs that git could not give."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from triage.git.github_patches import worth_keeping
from triage.github.patches import PatchReading, read_patches
from triage.models import Item, Job, Repository
from triage.models.diffs import FILE_PATCHES, ApiDiff
from triage.models.github import Allowance, Collection
from triage.services import jobs
from triage.services.analysis.job import make_due
from triage.services.database.locks import writing
from triage.services.github.connection import connected, pause

MAX_STEP_PULLS = 10
MAX_PULLS_PER_HOUR = 1000  # of up to three requests each, which leaves room for replies and write-back
RESERVE_WITHOUT_TOKEN = 30  # half of the hour's requests, which collecting needs more
MAX_RETRIES = 2
RETRY_AFTER = timedelta(hours=1)
WAIT_FOR_GIT = timedelta(seconds=1)  # while the mirror is being updated, which may bring the commits


def fetch_api_diffs(source_name: str) -> jobs.RunAgain | None:
    """Fetch a few of the missing diffs, those of open pull requests first."""
    repository = Repository.objects.get(source_name=source_name)
    collection = Collection.objects.filter(repository=repository).first()
    token = "" if collection and collection.token_is_refused else settings.GITHUB_TOKEN
    pulls = list(_waiting(repository, with_closed=bool(token))[: _step_size(token)])
    if settings.DEMO or not pulls:
        return None
    if Job.objects.filter(name="mirror", key=source_name, due_at__isnull=False, error="").exists():
        return jobs.RunAgain(at=timezone.now() + WAIT_FOR_GIT, background=True)
    if waiting := pause(token):
        return waiting
    with connected(repository, token) as client:
        for pull in pulls:
            _store(pull, read_patches(client, repository.name, repository.github_id, pull.number))
    return jobs.RunAgain("Reading diffs from GitHub", background=True)


def _step_size(token: str) -> int:
    if not token:
        return 1 if Allowance.of(token).exceeds(RESERVE_WITHOUT_TOKEN) else 0
    recent = ApiDiff.objects.filter(asked_at__gt=timezone.now() - timedelta(hours=1))
    return MAX_STEP_PULLS if recent.count() < MAX_PULLS_PER_HOUR else 0


def _waiting(repository: Repository, with_closed: bool) -> QuerySet[Item]:
    """Return the pull requests without a diff that GitHub has not been asked about, open ones first."""
    lacking = repository.items.filter(kind="pull", gone="", analysis__lacked_git=True, analysis_due_at=None)
    wanted = lacking.open() | lacking.docs() if with_closed else lacking.open().docs()
    retry = Q(api_diff__tries_left__gt=0, api_diff__asked_at__lt=timezone.now() - RETRY_AFTER)
    unanswered = wanted.filter(Q(api_diff=None) | retry)
    return unanswered.select_related("facts", "repository").order_by("-state", "-number")


def _store(pull: Item, reading: PatchReading) -> None:
    patches = worth_keeping(reading.patches, pull.repository.source)
    with writing():
        earlier = ApiDiff.objects.filter(item=pull).first()
        retries = earlier.tries_left - 1 if earlier else MAX_RETRIES
        ApiDiff(
            item=pull,
            head_sha=pull.thread.head_sha,
            patches_json=FILE_PATCHES.dump_python(patches, mode="json"),
            error=reading.error,
            tries_left=retries if reading.may_pass else 0,
            asked_at=timezone.now(),
        ).save()
        if patches:
            make_due(Item.objects.filter(id=pull.id))
            jobs.request("analyze", pull.repository.source_name)
