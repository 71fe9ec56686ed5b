"""The job that compares pull requests and tries their merges: open ones first, and only after their analysis."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from triage.git.mirror import Mirror
from triage.models import Item, Place, Repository
from triage.models.changes import PullChanges
from triage.services import jobs
from triage.services.changes.comparing import VERSION, store_changes
from triage.services.changes.merge_checks import MergeChecker
from triage.services.docs.mirror_cache import docs_of, mirror_of
from triage.services.docs.mirror_updates import reading
from triage.vocabulary import Category

MAX_STEP_SECONDS = 5


class _Task(NamedTuple):
    run: Callable[[], None]
    left: int  # of its kind
    is_open: bool


def compare_pulls(source_name: str) -> jobs.RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    mirror = mirror_of(repository.source)
    if not mirror.exists:
        return None
    deadline = time.monotonic() + MAX_STEP_SECONDS
    with reading(mirror):
        for task in _tasks(repository, mirror):
            if time.monotonic() > deadline:
                return jobs.RunAgain(f"{task.left:,} pull requests left to compare", background=not task.is_open)
            task.run()
    return None


def _tasks(repository: Repository, mirror: Mirror) -> Iterator[_Task]:
    """What is to do. The analysis asks for this job as it gets on."""
    docs = docs_of(mirror.source)
    waiting = repository.items.filter(analysis_due_at__isnull=False)
    pulls = repository.items.filter(kind="pull", gone="", analysis_due_at=None)

    def comparisons(some: QuerySet[Item], is_open: bool) -> Iterator[_Task]:
        keys = _to_compare(some, mirror)
        for done, key in enumerate(keys):
            yield _Task(partial(store_changes, key, docs, mirror), len(keys) - done, is_open)

    if waiting.filter(state="open").exists():
        return
    yield from comparisons(pulls.filter(state="open"), is_open=True)
    checker = MergeChecker(repository, docs, mirror)
    due = checker.due()
    yield from (_Task(partial(checker.check, changes), len(due) - done, True) for done, changes in enumerate(due))
    if not waiting.exists():
        touches_docs = Exists(Place.objects.filter(item=OuterRef("id")))
        yield from comparisons(
            pulls.filter(~Q(category=Category.NOT_DOCS) | touches_docs, state="closed"), is_open=False
        )


def _to_compare(pulls: QuerySet[Item], mirror: Mirror) -> list[int]:
    """A push, a merge or a new base has an item analysed again, so that only those need a look. Newest first."""
    current = Q(changes__version=VERSION, changes__checked_at__gte=F("analysis__analyzed_at"))
    unchecked = pulls.filter(analysis__isnull=False).exclude(id__in=pulls.filter(current).values("id"))
    lacking = pulls.filter(current, changes__state=PullChanges.State.NO_COMMITS)
    commits = lacking.values_list("id", "changes__base_sha", "changes__head_sha")
    arrived = [key for key, base, head in commits if mirror.resolve(head) and mirror.resolve(base)]
    return [*arrived, *unchecked.order_by("-number").values_list("id", flat=True)]
