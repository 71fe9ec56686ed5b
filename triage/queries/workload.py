"""What there is to do now: the queue counted by project, task, category and status, from one query."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Q, Value
from django.utils import timezone

from triage.models import Item, Repository
from triage.queries.filters import NEW_FOR, ItemFilter
from triage.queries.tally import QUEUE, Tally, narrow
from triage.vocabulary import OPEN_STATUSES, Category, Status

STATUS_TASKS = {
    "needs_triage": ("Needs triage", [Status.NEEDS_TRIAGE]),
    "needs_review": ("Needs review", [Status.NEEDS_REVIEW]),
    "ready_to_merge": ("Ready to merge", [Status.READY_TO_MERGE]),
    "can_be_closed": ("Can be closed", [Status.PROBABLY_FIXED, Status.CAN_CLOSE]),
}
CATEGORIES = [category for category in Category if category != Category.NOT_DOCS]
STATUSES = [status for status in Status if any(status in statuses for statuses in OPEN_STATUSES.values())]


@dataclass(frozen=True)
class Task:
    key: str
    label: str
    new: Tally
    backlog: Tally


@dataclass(frozen=True)
class Workload:
    """Of one project, or of all of them when `project` is empty."""

    project: str
    open: Tally
    new: Tally
    pending: Tally  # not analysed yet
    failed: Tally
    tasks: list[Task]
    categories: dict[Category, Tally]
    statuses: dict[Status, Tally]


class _Group(NamedTuple):
    category: str
    status: str
    repository: int
    doubtful: bool
    analysis_state: str
    new: bool
    size: int


def workloads(handle: str = "") -> tuple[Workload, list[Workload]]:
    """The whole, and each project's part. With a person's handle, what is theirs is a task too."""
    projects = dict(Repository.objects.values_list("id", "project"))
    groups = _groups(narrow(QUEUE, category=["all"]))
    mine = _groups(narrow(QUEUE, assignee=handle)) if handle else []
    parts = [
        _workload(
            narrow(QUEUE, project=[project]),
            [group for group in groups if projects[group.repository] == project],
            [group for group in mine if projects[group.repository] == project],
            handle,
        )
        for project in settings.SOURCES.projects
    ]
    return _workload(QUEUE, groups, mine, handle), parts


def newest(where: ItemFilter, limit: int) -> list[Item]:
    return list(where.items().prefetch_related("repository").order_by("-created_at", "-id")[:limit])


def _groups(where: ItemFilter) -> list[_Group]:
    items = where.items().annotate(new=Q(created_at__gte=Value(timezone.now() - NEW_FOR)))
    return [_Group(*row) for row in items.values_list(*_Group._fields[:-1]).annotate(size=Count("*"))]


def _workload(where: ItemFilter, groups: list[_Group], mine: list[_Group], handle: str) -> Workload:
    docs = [group for group in groups if group.category != Category.NOT_DOCS]
    tasks = [
        _task(key, label, narrow(where, status=statuses), (group for group in docs if group.status in statuses))
        for key, (label, statuses) in STATUS_TASKS.items()
    ]
    doubtful = (group for group in groups if group.doubtful)
    tasks.append(_task("labels_to_check", "Labels to check", narrow(where, doubtful=True), doubtful))
    if handle:
        tasks.append(_task("mine", "Mine", narrow(where, assignee=handle), mine))
    categories, statuses, states = (_sizes(docs, column) for column in ("category", "status", "analysis_state"))
    return Workload(
        project="".join(where.project),
        open=Tally(states.total(), where),
        new=Tally(_sizes(docs, "new")[True], narrow(where, new=True)),
        pending=Tally(states["pending"], narrow(where, analysis=["pending"])),
        failed=Tally(states["failed"], narrow(where, analysis=["failed"])),
        tasks=tasks,
        categories={each: Tally(categories[each], narrow(where, category=[each])) for each in CATEGORIES},
        statuses={each: Tally(statuses[each], narrow(where, status=[each])) for each in STATUSES},
    )


def _task(key: str, label: str, where: ItemFilter, groups: Iterable[_Group]) -> Task:
    sizes = _sizes(groups, "new")
    return Task(key, label, *(Tally(sizes[new], narrow(where, new=new)) for new in (True, False)))


def _sizes(groups: Iterable[_Group], column: str) -> Counter[object]:
    sizes: Counter[object] = Counter()
    for group in groups:
        sizes[getattr(group, column)] += group.size
    return sizes
