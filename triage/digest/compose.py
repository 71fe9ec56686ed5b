"""Gather one subscriber's digest."""

from collections import Counter
from datetime import timedelta

from django.db.models import Count, Q

from triage.digest import chapters
from triage.digest.contents import MAX_GROUPS, Chapter, Contents, DigestList, ProjectChange
from triage.digest.lines import clipped, duration, in_words
from triage.digest.scope import DigestScope
from triage.digest.unreported_events import News
from triage.models import Decision, Repository
from triage.models.visibility import reading_as
from triage.queries.health import SourceHealth
from triage.queries.linked_counts import HISTORY, QUEUE
from triage.queries.outcomes import actions_of
from triage.vocabulary import Category, NextStep, Status

MAX_LAG_FOR_QUIET = timedelta(days=1)  # with a source so far behind, a week may only look quiet
CALLS_FOR_ACTION = [Status.READY_TO_MERGE, Status.PROBABLY_FIXED, Status.CAN_CLOSE, Status.FOR_DISCUSSION]
LIST_NOTICE = (
    "This list follows a project or folder that is not in the public docs. "
    "An admin can see which on the Digest page, under Mailing lists."
)


def compose(scope: DigestScope, news: News | None = None) -> Contents:
    """Return the digest, with only what its recipient may see. Pass `news` to mark it as reported afterwards."""
    with reading_as(scope.subscription.reader):
        return _compose(scope, news or News.of(scope))


def _compose(scope: DigestScope, news: News) -> Contents:
    gathered = {
        "To finish": chapters.to_finish(scope),
        "Needs you": chapters.needs_you(scope),
        "Missing backports": chapters.backports(scope),
        "New": chapters.new(scope, news),
        "New defects": chapters.defects(scope),
        "Fixed": chapters.fixed(scope, news),
        "Hottest sections": chapters.hottest(scope),
    }
    lists = {title: [each for each in listings if each.total] for title, listings in gathered.items()}
    notices = _notices(scope)
    already_told = scope.previous.contents.get("notices", []) if scope.previous and scope.previous.contents else []
    has_new_notice = not set(notices) <= set(already_told)
    zone = scope.subscription.zone
    read_times = [source.current_at for source in scope.sources]
    far_behind = any(not time or scope.until - time > MAX_LAG_FOR_QUIET for time in read_times)
    return Contents(
        scope=in_words(scope.projects) or "No project’s",
        narrowed_to=_narrowed_to(scope),
        since=scope.since.astimezone(zone).date(),
        until=scope.until.astimezone(zone).date(),
        figures=_figures(lists),
        quiet=not (far_behind or has_new_notice or lists["New"] or lists["Fixed"] or _has_new_work(scope)),
        warnings=_warnings(scope),
        chapters=[Chapter(title=title, listings=some[:MAX_GROUPS]) for title, some in lists.items() if some],
        changes=_changes(scope, news),
        notices=notices,
    )


def _has_new_work(scope: DigestScope) -> bool:
    """Return whether an item that calls for action, or that is assigned to the reader, has changed."""
    waiting = scope.items(scope.where(QUEUE))
    moved = scope.recent("waiting_since") | scope.recent("updated_at")
    if waiting.filter(moved, status__in=CALLS_FOR_ACTION).exists():
        return True
    if scope.user and actions_of(scope.user).filter(created_at__gte=scope.since).exists():
        return True
    given = Q(id__in=Decision.objects.filter(field="owner", created_at__gte=scope.since).values("item"))
    return scope.user is not None and waiting.assigned_to(scope.user.handle).filter(moved | given).exists()


def _figures(lists: dict[str, list[DigestList]]) -> dict[str, int]:
    """Return the headline figures that are not zero, and always the number of new items."""
    totals: Counter[str] = Counter()
    for each in lists["To finish"] + lists["Needs you"] + lists["Fixed"]:
        totals[each.title.partition(":")[0]] += each.total
    figures = {
        **{step.label.lower(): totals[step.label] for step in NextStep if step != NextStep.TO_REMIND},
        "assigned to you": totals[chapters.ASSIGNED],
        "new": sum(each.total for each in lists["New"]),
        "fixed": totals[chapters.ISSUES_FIXED],
        "merged": totals[chapters.MERGED],
    }
    return {words: count for words, count in figures.items() if count or words == "new"}


def _narrowed_to(scope: DigestScope) -> str:
    categories = in_words(Category(category).label.lower() for category in scope.subscription.categories)
    paths = f"in {in_words(scope.paths)}" if scope.paths else ""
    return f"{categories} {paths}".strip()


def _warnings(scope: DigestScope) -> list[str]:
    def warning(source: SourceHealth) -> str:
        if not source.current_at:
            return f"{source.source.repo} has not been read."
        return f"{source.source.repo} was last read {duration(source.current_at, scope.until)} ago."

    behind = [warning(source) for source in scope.sources if source.out_of_date]
    if len(behind) > MAX_GROUPS:
        return [*behind[:MAX_GROUPS], f"And {len(behind) - MAX_GROUPS} more."]
    return behind


def _notices(scope: DigestScope) -> list[str]:
    """Return what is wrong with the subscription. A list is not told which choice, since it may be a private one."""
    if scope.user:
        return [clipped(problem, 300) for problem in scope.choices.problems.values()][:MAX_GROUPS]
    visibility_is_known = not Repository.objects.active().filter(private=None).exists()
    return [LIST_NOTICE] if scope.choices.problems and visibility_is_known else []


def _changes(scope: DigestScope, news: News) -> list[ProjectChange]:
    """Return each project's figures. Snoozed items count as open here, or they would not add up."""
    rows = scope.items(scope.where(HISTORY, state="open")).values_list("repository__project")
    open_now = Counter(dict(rows.annotate(Count("id"))))
    opened, closed = Counter(each.project for each in news.opened), Counter(each.project for each in news.closed)
    projects = sorted({*open_now, *opened, *closed}, key=lambda project: (-open_now[project], project))
    return [
        ProjectChange(
            project=clipped(project, 60),
            url=chapters.queue_url(scope.where(HISTORY, project=[project], state="open")),
            open=open_now[project],
            opened=opened[project],
            closed=closed[project],
        )
        for project in projects[:MAX_GROUPS]
    ]
