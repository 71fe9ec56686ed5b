"""The job that compares pull requests and tries their merges: open ones first, and only after their analysis."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.models import Item, Place, Repository
from triage.models.changes import PullChanges
from triage.services import jobs
from triage.services.changes.comparing import VERSION, store_changes
from triage.services.changes.merge_checks import MergeChecker
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import reading
from triage.vocabulary import Category

MAX_STEP_SECONDS = 5


def compare_pulls(source_name: str) -> jobs.RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    mirror = mirror_of(repository.source)
    if not mirror.exists:
        return None
    deadline = time.monotonic() + MAX_STEP_SECONDS
    with reading(mirror):
        for left, task in _tasks(repository, mirror):
            if time.monotonic() > deadline:
                return jobs.RunAgain(f"{left:,} pull requests left to compare", background=True)
            task()
    return None


def _tasks(repository: Repository, mirror: Mirror) -> Iterator[tuple[int, Callable[[], None]]]:
    """What is to do, each with how many of its kind are left. The analysis asks for this job as it gets on."""
    docs = Docs(mirror.source, mirror)  # the shared one belongs to the analysis lane
    waiting = repository.items.filter(analysis_due_at__isnull=False)
    pulls = repository.items.filter(kind="pull", gone="", analysis_due_at=None)

    def comparisons(some: QuerySet[Item]) -> Iterator[tuple[int, Callable[[], None]]]:
        keys = _to_compare(some, mirror)
        return ((len(keys) - done, partial(store_changes, key, docs, mirror)) for done, key in enumerate(keys))

    if waiting.filter(state="open").exists():
        return
    yield from comparisons(pulls.filter(state="open"))
    checker = MergeChecker(repository, docs, mirror)
    due = checker.due()
    yield from ((len(due) - done, partial(checker.check, changes)) for done, changes in enumerate(due))
    if not waiting.exists():
        touches_docs = Exists(Place.objects.filter(item=OuterRef("id")))
        yield from comparisons(pulls.filter(~Q(category=Category.NOT_DOCS) | touches_docs, state="closed"))


def _to_compare(pulls: QuerySet[Item], mirror: Mirror) -> list[int]:
    """A push, a merge or a new base has an item analysed again, so that only those need a look. Newest first."""
    current = Q(changes__version=VERSION, changes__checked_at__gte=F("analysis__analyzed_at"))
    unchecked = pulls.filter(analysis__isnull=False).exclude(id__in=pulls.filter(current).values("id"))
    lacking = pulls.filter(current, changes__state=PullChanges.State.NO_COMMITS)
    commits = lacking.values_list("id", "changes__base_sha", "changes__head_sha")
    arrived = [key for key, base, head in commits if mirror.resolve(head) and mirror.resolve(base)]
    return [*arrived, *unchecked.order_by("-number").values_list("id", flat=True)]
