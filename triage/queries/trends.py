"""How the work is going: opened against closed, the backlog's age, and the time to a first response."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any, TypeVar

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from triage.models.counts import ClosedCount, OpenedCount
from triage.models.visibility import absent_repositories
from triage.queries.filters import ItemFilter
from triage.queries.linked_counts import HISTORY, QUEUE, Tally, narrow
from triage.vocabulary import Response, Status

Daily = TypeVar("Daily", OpenedCount, ClosedCount)
WEEK = timedelta(weeks=1)
WEEKS = 26
RESPONSES_FOR = timedelta(days=365)
AGES = {"Under a month": 30, "1 to 3 months": 91, "3 to 12 months": 365, "1 to 3 years": 1096, "Over 3 years": None}
UNREAD = "Comments not read"
RESPONSES: dict[str, dict[str, Any]] = {
    "Within a day": {"response": [Response.DAY]},
    "Within a week": {"response": [Response.WEEK]},
    "Within a month": {"response": [Response.MONTH]},
    "Later": {"response": [Response.LATER]},
    "Still unanswered": {"response": [Response.NONE], "state": "open"},
    "Closed unanswered": {"response": [Response.NONE], "status": [Status.FIXED, Status.CLOSED]},
    "Merged unanswered": {"response": [Response.NONE], "status": [Status.MERGED]},
    UNREAD: {"response": [Response.UNKNOWN]},
}


@dataclass(frozen=True)
class Week:
    monday: date
    opened: Tally
    closed: Tally


@dataclass(frozen=True)
class Trends:
    opened: Tally  # in all of the weeks
    closed: Tally
    weeks: list[Week]
    ages: dict[str, Tally]
    responses: dict[str, Tally]


def trends(projects: list[str]) -> Trends:
    """Count the figures of Home's charts. Days begin at midnight UTC, and weeks on Monday."""
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    history = narrow(HISTORY, project=projects)
    since = today - timedelta(days=today.weekday()) - (WEEKS - 1) * WEEK
    opened, closed = narrow(history, opened_since=since), narrow(history, closed_since=since)
    openings, closings = _by_monday(_days(OpenedCount, history, since)), _by_monday(_days(ClosedCount, history, since))
    weeks = [
        Week(
            start.date(),
            Tally(openings[start.date()], narrow(history, opened_since=start, opened_before=end)),
            Tally(closings[start.date()], narrow(history, closed_since=start, closed_before=end)),
        )
        for start, end in pairwise(since + index * WEEK for index in range(WEEKS + 1))
    ]
    return Trends(
        opened=Tally(openings.total(), opened),
        closed=Tally(closings.total(), closed),
        weeks=weeks,
        ages=_ages(narrow(QUEUE, project=projects), today),
        responses=_responses(history, today - RESPONSES_FOR),
    )


def _days(counts: type[Daily], where: ItemFilter, since: datetime) -> QuerySet[Daily]:
    left_out = absent_repositories() + where.other_repositories()
    return counts.objects.filter(day__gte=since.date()).exclude(repository__in=left_out)


def _by_monday(days: QuerySet[Daily]) -> Counter[date]:
    sizes: Counter[date] = Counter()
    for day, size in days.values_list("day").annotate(Sum("size")):
        sizes[day - timedelta(days=day.weekday())] += size
    return sizes


def _ages(where: ItemFilter, today: datetime) -> dict[str, Tally]:
    bounds = [today - timedelta(days=days) if days else None for days in AGES.values()]
    younger = {f"n{n}": Count("id", filter=Q(created_at__gte=at) if at else None) for n, at in enumerate(bounds)}
    sizes = [0, *where.items().aggregate(**younger).values()]
    return {
        label: Tally(size - fewer, narrow(where, opened_before=before, opened_since=since))
        for label, (fewer, size), (before, since) in zip(AGES, pairwise(sizes), pairwise([None, *bounds]), strict=True)
    }


def _responses(where: ItemFilter, since: datetime) -> dict[str, Tally]:
    groups = _days(OpenedCount, where, since).values_list("response", "state", "status").annotate(Sum("size"))

    def tally(row: ItemFilter) -> Tally:
        sizes = (
            size
            for response, state, status, size in groups
            if response in row.response and row.state in (state, "all") and (status in row.status or not row.status)
        )
        return Tally(sum(sizes), row)

    return {label: tally(narrow(where, opened_since=since, **fields)) for label, fields in RESPONSES.items()}
