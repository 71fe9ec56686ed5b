"""What there is to do now: the queue counted by project, task, category and status, from one query."""

from collections import Counter
from dataclasses import dataclass, fields

from django.db.models import Case, Count, Q, Value, When
from django.utils import timezone

from triage.models import Item, Repository
from triage.models.items import FACETS
from triage.models.visibility import visible_sources
from triage.queries.filters import NEW_FOR, ItemFilter
from triage.queries.linked_counts import QUEUE, Tally, narrow
from triage.queries.next_steps import ADVICE, waiting_for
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


@dataclass(frozen=True)
class _Group:
    repository: int
    category: str
    status: str
    doubtful: bool
    step: str
    size: int
    new: int
    pending: int
    failed: int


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
        for project in visible_sources().projects
    ]
    return _workload(QUEUE, groups, mine, handle), parts


def newest(where: ItemFilter, limit: int) -> list[Item]:
    keys = where.items().order_by("-created_at", "-id").values("id")[:limit]
    return list(Item.objects.filter(id__in=keys).select_related("repository").order_by("-created_at", "-id"))


def _groups(where: ItemFilter) -> list[_Group]:
    step = Case(*(When(waiting_for(each), then=Value(each.value)) for each in NextStep), default=Value(""))
    rows = (
        where.items()
        .values(*FACETS, step=step)
        .annotate(
            size=Count("*"),
            new=Count("id", filter=Q(created_at__gte=timezone.now() - NEW_FOR)),
            pending=Count("id", filter=Q(analysis_state="pending")),
            failed=Count("id", filter=Q(analysis_state="failed")),
        )
    )
    return [_Group(*(row[field.name] for field in fields(_Group))) for row in rows]


def _workload(where: ItemFilter, groups: list[_Group], mine: list[_Group], handle: str) -> Workload:
    docs = [group for group in groups if group.category != Category.NOT_DOCS]
    steps = [
        _task(step, step.label, narrow(where, step=[step]), [g for g in docs if g.step == step], ADVICE[step])
        for step in NextStep
    ]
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
    return Workload(
        project="".join(where.project),
        open=Tally(sum(group.size for group in docs), where),
        new=Tally(sum(group.new for group in docs), narrow(where, new=True)),
        pending=Tally(sum(group.pending for group in docs), narrow(where, analysis=["pending"])),
        failed=Tally(sum(group.failed for group in docs), narrow(where, analysis=["failed"])),
        steps=steps,
        triage=triage,
        by_status=by_status,
        categories={each: Tally(sizes[each], narrow(where, category=[each])) for each in CATEGORIES},
        statuses={each: Tally(sizes[each], narrow(where, status=[each])) for each in STATUSES},
    )


def _task(key: str, label: str, where: ItemFilter, groups: list[_Group], advice: str = "") -> Task:
    size, new = sum(group.size for group in groups), sum(group.new for group in groups)
    parts = Tally(new, narrow(where, new=True)), Tally(size - new, narrow(where, new=False))
    return Task(key, label, Tally(size, where), *parts, advice)
