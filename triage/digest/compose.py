"""Gather one subscriber's digest."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db.models import Count, Q

from triage.digest import chapters
from triage.digest.contents import MOST_GROUPS, Change, Chapter, Contents, Listing
from triage.digest.lines import clipped, in_words, span
from triage.digest.scope import Scope
from triage.models import Decision
from triage.queries.health import SourceHealth
from triage.queries.tally import HISTORY, QUEUE
from triage.vocabulary import Category, Status

BLIND_AFTER = timedelta(days=1)  # with a source so far behind, a week may only look quiet
CALLS_FOR_ACTION = [Status.READY_TO_MERGE, Status.PROBABLY_FIXED, Status.CAN_CLOSE, Status.FOR_DISCUSSION]
CHAPTERS: dict[str, Callable[[Scope], Iterator[Listing]]] = {
    "Needs you": chapters.needs_you,
    "On the coming agenda": chapters.agendas,
    "Missing backports": chapters.backports,
    "New": chapters.new,
    "Fixed": chapters.fixed,
    "Hottest sections": chapters.hottest,
}


def compose(scope: Scope) -> Contents:
    lists = {title: [each for each in gather(scope) if each.total] for title, gather in CHAPTERS.items()}
    zone = scope.subscription.zone
    blind = any(not source.current_at or scope.until - source.current_at > BLIND_AFTER for source in scope.sources)
    return Contents(
        scope=in_words(scope.projects) or "No project’s",
        narrowed_to=_narrowed_to(scope),
        since=scope.since.astimezone(zone).date(),
        until=scope.until.astimezone(zone).date(),
        figures=_figures(lists),
        quiet=not (blind or lists["New"] or lists["Fixed"] or _has_new_work(scope)),
        warnings=_warnings(scope),
        chapters=[Chapter(title=title, listings=some[:MOST_GROUPS]) for title, some in lists.items() if some],
        changes=_changes(scope),
    )


def _has_new_work(scope: Scope) -> bool:
    """A backlog that has not moved is no news."""
    waiting = scope.items(scope.where(QUEUE))
    moved = scope.recent("waiting_since") | scope.recent("updated_at")
    if waiting.filter(moved, status__in=CALLS_FOR_ACTION).exists():
        return True
    given = Q(id__in=Decision.objects.filter(field="owner", created_at__gte=scope.since).values("item"))
    return scope.reader is not None and waiting.assigned_to(scope.reader.handle).filter(moved | given).exists()


def _figures(lists: dict[str, list[Listing]]) -> dict[str, int]:
    """What is new is always among them, so that a reader sees when nothing is."""
    totals = {each.title: each.total for each in lists["Needs you"] + lists["Fixed"]}
    figures = {
        "assigned to you": totals.get(chapters.ASSIGNED, 0),
        "ready to merge": totals.get(chapters.READY, 0),
        "to close": totals.get(chapters.CLOSABLE, 0),
        "new": sum(each.total for each in lists["New"]),
        "fixed": totals.get(chapters.ISSUES_FIXED, 0),
        "merged": totals.get(chapters.MERGED, 0),
    }
    return {words: count for words, count in figures.items() if count or words == "new"}


def _narrowed_to(scope: Scope) -> str:
    chosen = scope.subscription
    categories = in_words(Category(category).label.lower() for category in chosen.categories)
    return " ".join(filter(None, [categories, chosen.paths and f"in {in_words(chosen.paths)}"]))


def _warnings(scope: Scope) -> list[str]:
    def warning(source: SourceHealth) -> str:
        age = f"was last read {span(source.current_at, scope.until)} ago" if source.current_at else "has not been read"
        return f"{source.source.repo} {age}."

    behind = [warning(source) for source in scope.sources if source.out_of_date]
    return behind[:MOST_GROUPS] + [f"And {len(behind) - MOST_GROUPS} more."] * (len(behind) > MOST_GROUPS)


def _changes(scope: Scope) -> list[Change]:
    """Snoozed items count as open here, or the figures would not add up."""
    is_open, opened, closed = Q(state="open"), scope.recent("created_at"), Q(state="closed") & scope.recent("closed_at")
    rows = scope.items(scope.where(HISTORY)).filter(is_open | closed).values_list("repository__project")
    counted = rows.annotate(
        open=Count("id", filter=is_open), opened=Count("id", filter=opened), closed=Count("id", filter=closed)
    )
    return [
        Change(
            project=clipped(project, 60),
            url=chapters.queue_url(scope.where(HISTORY, project=[project], state="open")),
            open=open_now,
            opened=came,
            closed=went,
        )
        for project, open_now, came, went in counted.order_by("-open", "repository__project")[:MOST_GROUPS]
    ]
