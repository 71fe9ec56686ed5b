"""What there is to do now: the queue counted by project, task, category and status, from one query."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q, Value
from django.utils import timezone

from triage.models import Item
from triage.models.repositories import all_repositories
from triage.models.visibility import visible_sources
from triage.queries.filters import NEW_FOR, ItemFilter, is_assigned_to
from triage.queries.linked_counts import QUEUE, Tally, narrow
from triage.queries.next_steps import ADVICE, has_merged_match, has_waited_long, step_of
from triage.vocabulary import OPEN_STATUSES, Category, NextStep, Status

# Parts of the next steps, which the API counts too.
STATUS_TASKS = {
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
    total: Tally
    new: Tally
    backlog: Tally
    advice: str = ""  # what to do about a next step


@dataclass(frozen=True)
class Workload:
    """Of one project, or of all of them when `project` is empty."""

    project: str
    open: Tally
    new: Tally
    pending: Tally  # not analysed yet
    failed: Tally
    steps: list[Task]
    triage: list[Task]
    by_status: list[Task]
    categories: dict[Category, Tally]
    statuses: dict[Status, Tally]

    @property
    def tasks(self) -> list[Task]:
        """The rows of the home page."""
        return [*self.steps, *self.triage]


class _Group(NamedTuple):
    """Open items that are alike in all that the home page tells apart."""

    repository: int
    category: str
    status: Status
    doubtful: bool
    analysis_state: str
    is_new: bool
    is_mine: bool
    merged_match: bool
    waited_long: bool
    size: int

    @property
    def step(self) -> NextStep | None:
        return step_of(self.status, self.merged_match, self.waited_long)


def workloads(handle: str = "") -> tuple[Workload, list[Workload]]:
    """The whole, and each project's part. With a person's handle, what is theirs is a task too."""
    groups, projects = _groups(handle), {each.id: each.project for each in all_repositories()}
    parts = [
        _workload(narrow(QUEUE, project=[name]), [g for g in groups if projects.get(g.repository) == name], handle)
        for name in visible_sources().projects
    ]
    return _workload(QUEUE, groups, handle), parts


def newest(where: ItemFilter, limit: int) -> list[Item]:
    keys = where.items().order_by("-created_at", "-id").values("id")[:limit]
    return list(Item.objects.filter(id__in=keys).select_related("repository").order_by("-created_at", "-id"))


def _groups(handle: str) -> list[_Group]:
    flags = {
        "is_new": Q(created_at__gte=timezone.now() - NEW_FOR),
        "is_mine": is_assigned_to(handle) if handle else Value(False),
        "merged_match": has_merged_match(),
        "waited_long": has_waited_long(),
    }
    items = narrow(QUEUE, category=["all"]).items().annotate(**flags)
    return list(map(_Group._make, items.values_list(*_Group._fields[:-1]).annotate(size=Count("*"))))


def _workload(where: ItemFilter, groups: list[_Group], handle: str) -> Workload:
    docs = [group for group in groups if group.category != Category.NOT_DOCS]
    by_step = defaultdict(list)
    for group in docs:
        by_step[group.step].append(group)
    steps = [_task(step, step.label, narrow(where, step=[step]), by_step[step], ADVICE[step]) for step in NextStep]
    mine = [group for group in docs if group.is_mine]
    untriaged = [group for group in docs if group.status == Status.NEEDS_TRIAGE]
    triage = [
        _task("needs_triage", "Needs triage", narrow(where, status=[Status.NEEDS_TRIAGE]), untriaged),
        _task("category_to_check", "Check these", narrow(where, doubtful=True), [g for g in groups if g.doubtful]),
        *([_task("mine", "Mine", narrow(where, assignee=handle), mine)] if handle else []),
    ]
    by_status = [
        _task(key, label, narrow(where, status=statuses), [group for group in docs if group.status in statuses])
        for key, (label, statuses) in STATUS_TASKS.items()
    ]
    sizes: Counter[str] = Counter()
    for group in docs:
        sizes[group.category] += group.size
        sizes[group.status] += group.size
        sizes[group.analysis_state] += group.size
    return Workload(
        project="".join(where.project),
        open=Tally(sum(group.size for group in docs), where),
        new=Tally(sum(group.size for group in docs if group.is_new), narrow(where, new=True)),
        pending=Tally(sizes["pending"], narrow(where, analysis=["pending"])),
        failed=Tally(sizes["failed"], narrow(where, analysis=["failed"])),
        steps=steps,
        triage=triage,
        by_status=by_status,
        categories={each: Tally(sizes[each], narrow(where, category=[each])) for each in CATEGORIES},
        statuses={each: Tally(sizes[each], narrow(where, status=[each])) for each in STATUSES},
    )


def _task(key: str, label: str, where: ItemFilter, groups: list[_Group], advice: str = "") -> Task:
    size, new = sum(group.size for group in groups), sum(group.size for group in groups if group.is_new)
    parts = Tally(new, narrow(where, new=True)), Tally(size - new, narrow(where, new=False))
    return Task(key, label, Tally(size, where), *parts, advice)
