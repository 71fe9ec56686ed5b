"""The job that analyses stored items, and what makes an item due for analysis again."""

import hashlib
import time
from datetime import timedelta
from functools import partial

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from triage import locate, status
from triage.classify import Classifier
from triage.models import Analysis, Item, Job, Repository
from triage.models.diffs import ApiDiff
from triage.models.sources import all_sources
from triage.records import NO_DATE, FilePatch
from triage.services import jobs
from triage.services.analysis.last_batch import after_last_batch
from triage.services.analysis.pipeline import diff_of
from triage.services.analysis.retraining import current_classifier
from triage.services.analysis.steps import analyze_item
from triage.services.database.locks import writing
from triage.services.docs import mirror_cache
from triage.services.items.recompute import recompute
from triage.sources import Source

MAX_STEP_ITEMS = 100
MAX_STEP_SECONDS = 5
MIN_SHARED_BACKLOG = 2 * MAX_STEP_ITEMS  # so that two workers seldom take the same items
QUICK_RETRIES = 2  # the job waits for these; later ones are left to its next runs
COLUMNS = [field.name for field in Analysis._meta.concrete_fields if not field.primary_key]


def analyze_due(source_name: str) -> jobs.RunAgain | None:
    """Analyse one batch of a source's due items, open ones first."""
    repository, classifier = Repository.objects.get(source_name=source_name), current_classifier()
    _make_due_if_rules_changed(repository, classifier)
    due = _due(repository)
    if not due.exists():
        _retry_failed(repository)
    # Open items are classified as they arrive. History waits for the mirror, or it would all be done twice.
    batch = _next_batch(due.filter(state="open"))
    if not batch and _history_must_queue(due, source_name):
        return jobs.RunAgain(f"{due.count():,} left to analyse", background=True)
    batch = batch or _next_history_batch(due, repository.source)
    if batch:
        _save(_analyze_batch(batch, repository.source, classifier))
        jobs.request("changes", source_name)
        jobs.request("lint", source_name)
    if left := due.count():
        if batch and left > MIN_SHARED_BACKLOG:
            jobs.request("backlog", source_name)
        pause = timedelta(seconds=0 if batch else 0.5)
        background = not due.filter(state="open").exists()
        return jobs.RunAgain(f"{left:,} left to analyse", timezone.now() + pause, background)
    jobs.request("match", source_name)  # also for news that needed no analysis, such as a merge's commit
    if batch:
        after_last_batch(repository)
    quick = _failed(repository).filter(failures__lte=QUICK_RETRIES)
    retry_at = quick.aggregate(first=Min("retry_at"))["first"]
    return jobs.RunAgain(at=retry_at, background=not quick.filter(item__state="open")) if retry_at else None


def share_backlog(source_name: str) -> jobs.RunAgain | None:
    """Analyse a batch from the far end of a long backlog, while another worker takes it from the start."""
    repository = Repository.objects.get(source_name=source_name)
    due = _due(repository)
    if due.count() <= MIN_SHARED_BACKLOG or not (batch := _next_history_batch(due.reverse(), repository.source)):
        mirror_cache.close_mirrors()
        return None
    _save(_analyze_batch(batch, repository.source, current_classifier()))
    if not due.exists():
        after_last_batch(repository)
    return jobs.RunAgain(background=True)


def _due(repository: Repository) -> QuerySet[Item]:
    """Pull requests come first, since an issue is analysed again when its fix gets a category."""
    return repository.items.filter(analysis_due_at__isnull=False).order_by("-kind", "id")


def _failed(repository: Repository) -> QuerySet[Analysis]:
    return Analysis.objects.filter(retry_at__isnull=False, item__repository=repository)


def _retry_failed(repository: Repository) -> None:
    """Make due the items whose pause is over. Past its quick retries an item gets one a run, so that every run ends."""
    job = Job.objects.filter(name="analyze", key=repository.source_name).first()
    last_run = (job and job.succeeded_at) or NO_DATE
    allowed = Q(failures__lte=QUICK_RETRIES) | Q(analyzed_at__lte=last_run)
    ready = _failed(repository).filter(allowed, retry_at__lte=timezone.now())
    if ready.exists():
        make_due(Item.objects.filter(id__in=ready.values("item")))


def mirror_updated(source: Source, docs_changed: bool, rewritten: bool = False) -> None:
    """Make due what the mirror can now tell more about. Closed issues keep their places unless history is rewritten."""
    dependents = [other.repo for other in all_sources().values() if source in all_sources().docs_for(other)]
    items = Item.objects.filter(repository__source_name__in=dependents)
    make_due(items.filter(analysis_due_at__isnull=False))  # some may be in the midst of an analysis without it
    if docs_changed:
        make_due(items.filter(analysis__retry_at__isnull=False))  # the mirror may have been mended
        issues = items.filter(kind="issue")
        make_due(issues if rewritten else issues.open().docs() | issues.filter(analysis__lacked_git=True))
    make_due(_pulls_with_new_commits(source))
    for dependent in dependents:
        jobs.request("analyze", dependent)


def _pulls_with_new_commits(source: Source) -> QuerySet[Item]:
    waiting = Item.objects.filter(kind="pull", repository__source_name=source.repo, analysis__lacked_git=True)
    mirror, pulls = mirror_cache.mirror_of(source), waiting.select_related("facts", "repository").iterator()
    return Item.objects.filter(id__in=[pull.id for pull in pulls if mirror.has_pull(pull.thread)])


def make_due(items: QuerySet[Item]) -> None:
    with writing():
        items.update(analysis_due_at=timezone.now())


def _make_due_if_rules_changed(repository: Repository, classifier: Classifier) -> None:
    """Make all of the repository's items due if the model, locator, status rules or configuration have changed."""
    homes = [
        home.model_dump_json(exclude={"write_back", "commit_prefix", "sign_off", "contributor_agreement"})
        for home in (repository.source, *all_sources().docs_for(repository.source))
    ]
    rules = (classifier.version, locate.VERSION, status.VERSION, homes)
    stamp = hashlib.sha256(repr(rules).encode()).hexdigest()
    if stamp != repository.analysis_stamp:
        with writing():
            make_due(repository.items.all())
            Repository.objects.filter(id=repository.id).update(analysis_stamp=stamp)


def _history_must_queue(due: QuerySet[Item], source_name: str) -> bool:
    """Return whether the step should do nothing but move the job to the background, behind other sources' history.

    Each page of closed threads that is collected makes the job urgent. Workers would turn from source to source.
    """
    analyses = Job.objects.filter(name="analyze", due_at__isnull=False)
    is_ahead = analyses.filter(key=source_name, background=False).exists()
    return is_ahead and analyses.exclude(key=source_name).exists() and due.exists()


def _next_history_batch(due: QuerySet[Item], source: Source) -> list[Item]:
    """Return due items that need not wait for git. A shallow mirror fetches a pull request only once it is stored."""
    if not _mirrors_tried(source):
        return []
    mirror = Job.objects.filter(name="mirror", key=source.repo, error="").first()
    if not (source.shallow and source.docs and mirror and mirror.tried_at):
        return _next_batch(due)
    unfetched = due.filter(kind="pull", analysis=None, analysis_due_at__gt=mirror.tried_at)
    batch = _next_batch(due.exclude(id__in=unfetched))
    if not batch and not mirror.due_at and unfetched.exists():
        jobs.request("mirror", source.repo)
    return batch


def _mirrors_tried(source: Source) -> bool:
    """Return whether each mirror that the source needs has had its first try at a download."""
    homes = [home.repo for home in all_sources().docs_for(source)]
    return not Job.objects.filter(name="mirror", key__in=homes, tried_at=None).exists()


def _next_batch(due: QuerySet[Item]) -> list[Item]:
    keys = list(due.values_list("id", flat=True)[:MAX_STEP_ITEMS])
    items = Item.objects.filter(id__in=keys).select_related("facts", "repository", "analysis")
    return list(items.prefetch_related("decisions").order_by("id"))


def _analyze_batch(batch: list[Item], source: Source, classifier: Classifier) -> list[Analysis]:
    """Analyse as much of the batch as fits into one step of the job."""
    docs, deadline, done = mirror_cache.docs_for(source), time.monotonic() + MAX_STEP_SECONDS, []
    patches = _api_patches(batch)
    mirror_cache.close_mirrors(but_for=docs)
    for item in batch:
        get_diff = partial(diff_of, item.thread, source, docs, patches.get(item.id, ()))
        done.append(analyze_item(item, get_diff, docs, classifier))
        if time.monotonic() > deadline:
            break
    return done


def _api_patches(batch: list[Item]) -> dict[int, list[FilePatch]]:
    """Return the patches that the API gave, by item. Those of an earlier push are deleted, to be fetched again."""
    heads, stored = {item.id: item.thread.head_sha for item in batch}, ApiDiff.objects.filter(item__in=batch)
    if outdated := [diff.item_id for diff in stored if diff.head_sha != heads[diff.item_id]]:
        ApiDiff.objects.filter(item__in=outdated).delete()
    return {diff.item_id: diff.patches for diff in stored if diff.item_id not in outdated}


def _save(analyses: list[Analysis]) -> None:
    """Store the analyses. An item that became due again while it was being analysed stays due.

    One that another worker has finished meanwhile keeps that result, which may be of a later state.
    """
    began = {analysis.item_id: analysis.item.analysis_due_at for analysis in analyses}
    with writing():
        due = dict(
            Item.objects.filter(id__in=began, analysis_due_at__isnull=False).values_list("id", "analysis_due_at")
        )
        analyses = [analysis for analysis in analyses if analysis.item_id in due]
        Analysis.objects.bulk_create(analyses, update_conflicts=True, unique_fields=["item"], update_fields=COLUMNS)
        Item.objects.filter(id__in=[key for key, at in due.items() if at == began[key]]).update(analysis_due_at=None)
        recompute(due)
        for repo in {place["repo"] for analysis in analyses for place in analysis.locations_json}:
            jobs.request("passages", repo)
            jobs.request("patches", repo)
