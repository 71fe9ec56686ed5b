"""One function for each chapter of a digest, which yields the chapter's lists."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote, urlencode

from django.db.models import Case, F, QuerySet, When

from triage.digest import lines
from triage.digest.contents import MAX_LINES, DigestLine, DigestList
from triage.digest.lines import line, listing
from triage.digest.scope import DigestScope
from triage.digest.unreported_events import ItemEvent, News
from triage.drafts.outcomes import long_date
from triage.models import Item, User
from triage.models.items import ItemQuerySet
from triage.models.visibility import current_reader
from triage.queries.defects import IN_READING_ORDER, linted_repos, tip_defects
from triage.queries.filters import ItemFilter, under_any
from triage.queries.hotspots import hottest_sections
from triage.queries.linked_counts import HISTORY, QUEUE
from triage.queries.next_steps import ADVICE
from triage.queries.outcomes import actions_of, with_items
from triage.queries.queue import Queue
from triage.queries.releases import missing_backports
from triage.queries.subqueries import listed_keys
from triage.vocabulary import Category, NextStep, Priority, Status

MAX_WAIT_FOR_ANSWER = timedelta(days=14)
ASSIGNED, ISSUES_FIXED, MERGED = "Assigned to you", "Issues fixed", "Pull requests merged"
ACTIONS = "Your actions from calls"
REVIEW = "/replies/review"
NEW = {
    Category.SEMANTIC_ERROR: ("Semantic errors", "red"),
    Category.SYNTAX_ERROR: ("Syntax errors", "amber"),
    Category.CLARIFICATION: ("Clarifications", "blue"),
    Category.NEW_CONTENT: ("New content", "green"),
    Category.MAINTENANCE: ("Maintenance", "purple"),
}
BY_PRIORITY = Case(When(priority=Priority.URGENT, then=0), When(priority=Priority.HIGH, then=1), default=2)
APPROVED_FIRST = Case(When(status=Status.READY_TO_MERGE, then=0), default=1)


def queue_url(where: ItemFilter, **more: Any) -> str:
    return f"/queue?{Queue.of(where).but(**more).query_string()}".removesuffix("?")


def to_finish(scope: DigestScope) -> Iterator[DigestList]:
    """Yield what can be finished, each list with the step that does it."""
    yield _next_step(scope, NextStep.TO_CLOSE, "green", "Review the replies", REVIEW)
    yield _next_step(scope, NextStep.TO_REVIEW, "amber", "Start reviewing")
    yield from _agendas(scope)
    yield _next_step(scope, NextStep.TO_FIX, "blue", "Pick one")


def needs_you(scope: DigestScope) -> Iterator[DigestList]:
    if scope.user:
        yield _actions(scope, scope.user)
        yield _waiting(scope, ASSIGNED, "blue", scope.where(QUEUE, assignee=scope.user.handle))
    where = scope.where(QUEUE, status=[Status.NEEDS_TRIAGE], waiting_before=scope.until - MAX_WAIT_FOR_ANSWER)
    unanswered = _waiting(scope, "To answer", "amber", where)
    advice = f"No maintainer has answered for {MAX_WAIT_FOR_ANSWER.days} days. Each has a first reply drafted."
    yield _with_step(unanswered, advice, "Answer them", unanswered.url)
    yield _next_step(scope, NextStep.TO_REMIND, "", "Review the replies", REVIEW)


def _actions(scope: DigestScope, user: User) -> DigestList:
    """List what the reader took on in calls, oldest first, whatever the subscription is narrowed to."""
    actions = actions_of(user)
    first = with_items(actions[:MAX_LINES])
    shown = [
        DigestLine(
            title=lines.clipped(action.title, 140),
            url=action.items[0].get_absolute_url() if action.items else action.url,
            facts=[f"{lines.clipped(action.outcome.project, 60)} call of {long_date(action.ruling.day)}"],
            note=lines.clipped(f"{action.ruling.verdict} {action.ruling.sentence}", 200),
        )
        for action in first
    ]
    url = f"/agenda/{quote(first[0].outcome.project)}#actions" if shown else "/agenda"
    return DigestList(title=ACTIONS, total=_total(actions, shown), url=url, lines=shown, tone="blue")


def _next_step(scope: DigestScope, step: NextStep, tone: str, button: str, page: str = "/queue") -> DigestList:
    found = _waiting(scope, step.label, tone, scope.where(QUEUE, step=[step]))
    return _with_step(found, ADVICE[step], button, found.url.replace("/queue", page, 1))


def _with_step(found: DigestList, advice: str, button: str, url: str) -> DigestList:
    return found.model_copy(update={"advice": advice, "button": button, "button_url": url})


def _waiting(scope: DigestScope, title: str, tone: str, where: ItemFilter) -> DigestList:
    """List the latest to begin waiting first, or every week would show the same five."""

    def describe(item: Item) -> DigestLine:
        says_why = item.status in (Status.PROBABLY_FIXED, Status.CAN_CLOSE, Status.READY_TO_MERGE)
        status = "Has a likely fix" if NextStep.TO_CLOSE in where.step and not says_why else lines.status(item)
        return line(item, status, lines.waited(item, scope.until), note=item.status_reason if says_why else "")

    items = scope.items(where).order_by(BY_PRIORITY, APPROVED_FIRST, F("waiting_since").desc(nulls_last=True), "-id")
    return listing(scope, title, items, queue_url(where), describe, tone)


def _agendas(scope: DigestScope) -> Iterator[DigestList]:
    """Yield what is to discuss, by project, since each has an agenda of its own."""
    step = NextStep.TO_DISCUSS

    def describe(item: Item) -> DigestLine:
        return line(item, lines.waited(item, scope.until))

    for project in scope.projects:
        items = scope.items(scope.where(QUEUE, project=[project], step=[step])).order_by("waiting_since", "id")
        title, url = f"{step.label}: {lines.clipped(project, 60)}", f"/agenda/{quote(project)}"
        yield _with_step(
            listing(scope, title, items, url, describe, "blue", with_places=True), ADVICE[step], "Open the agenda", url
        )


def backports(scope: DigestScope) -> Iterator[DigestList]:
    def describe(item: Item) -> DigestLine:
        merged = f"merged {lines.duration(item.closed_at, scope.until)} ago" if item.closed_at else ""
        return line(item, Category(item.category).label if item.category else "", merged)

    missing: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    rows = missing_backports(*scope.projects).order_by("branch")
    for project, branch, key in rows.values_list("item__repository__project", "branch", "item"):
        missing[project][branch].append(key)
    for project in scope.projects:
        url = f"/backports?{urlencode({'project': project})}"
        for branch, keys in missing[project].items():
            items = scope.among(Item.objects.filter(id__in=listed_keys(keys)))
            title = f"Not yet on {lines.clipped(branch, 60)}"
            yield listing(scope, title, items.order_by("-closed_at"), url, describe, "amber")


def new(scope: DigestScope, news: News) -> Iterator[DigestList]:
    def describe(item: Item) -> DigestLine:
        late = f"opened {lines.duration(item.created_at, scope.until)} ago" if item.created_at < scope.since else ""
        return line(item, lines.kind_and_author(item), late, lines.status(item))

    def opened(title: str, tone: str, category: str, where: ItemFilter) -> DigestList:
        events = [event for event in news.opened if event.category == category]
        items = _items_of(events).order_by("-state", "kind", "-created_at")
        url = queue_url(where, opened_since=_earliest(scope, events))
        return listing(scope, title, items, url, describe, tone, with_places=True)

    for category, (title, tone) in NEW.items():
        yield opened(title, tone, category, scope.where(HISTORY, category=[category]))
    yield opened("No category yet", "", "", scope.where(HISTORY, analysis=["pending", "failed"]))


def defects(scope: DigestScope) -> Iterator[DigestList]:
    """Yield the defects that changes to the docs have brought since the last digest."""
    if scope.is_empty:
        return
    found = tip_defects(linted_repos(scope.projects)).filter(
        under_any(scope.paths), is_new=True, found_at__gte=scope.since
    )
    shown = [
        DigestLine(
            title=lines.clipped(defect.message, 140),
            url=f"/defects?{urlencode({'repo': defect.repo, 'path': defect.path})}",
            facts=[f"{lines.without_owner(defect.repo)}: {lines.passage(defect.path)}", f"line {defect.line}"],
        )
        for defect in found.order_by(*IN_READING_ORDER)[:MAX_LINES]
    ]
    yield DigestList(title="", total=_total(found, shown), url="/defects", lines=shown)


def fixed(scope: DigestScope, news: News) -> Iterator[DigestList]:
    def describe(item: Item) -> DigestLine:
        others = lines.in_words(map(lines.without_owner, item.fixed_by or item.fixes))
        relation = "fixed by" if item.fixed_by else "fixes"
        return line(item, f"{relation} {others}" if others else "")

    for title, status in ((ISSUES_FIXED, Status.FIXED), (MERGED, Status.MERGED)):
        events = [event for event in news.fixed if event.status == status]
        url = queue_url(scope.where(HISTORY, status=[status]), closed_since=_earliest(scope, events))
        yield listing(scope, title, _items_of(events).order_by("-closed_at"), url, describe, "purple", with_places=True)


def hottest(scope: DigestScope) -> Iterator[DigestList]:
    """Yield the sections with the most open issues, if they have two or more."""
    if scope.is_empty:
        return
    found = {
        (spot.repo, spot.path, spot.section): spot
        for path in scope.paths or [""]
        for spot in hottest_sections(scope.where(QUEUE, path=path), MAX_LINES)
        if spot.issue_count > 1 and current_reader().may_see_source(spot.repo)
    }
    shown = [
        DigestLine(
            title=lines.clipped(spot.title, 140),
            url=spot.get_absolute_url(),
            facts=[f"{spot.issue_count} open issues", f"{lines.without_owner(spot.repo)}: {lines.passage(spot.path)}"],
        )
        for spot in sorted(found.values(), key=lambda spot: -spot.issue_count)[:MAX_LINES]
    ]
    yield DigestList(title="", total=len(shown), url="/map", lines=shown)


def _total(rows: QuerySet[Any], shown: list[DigestLine]) -> int:
    return rows.count() if len(shown) == MAX_LINES else len(shown)


def _items_of(events: list[ItemEvent]) -> ItemQuerySet:
    return Item.objects.filter(id__in=[event.item_id for event in events])


def _earliest(scope: DigestScope, events: list[ItemEvent]) -> datetime:
    """Return the time from which a list of the queue must run to hold all of the events."""
    return min([scope.since, *(event.happened_at for event in events)])
