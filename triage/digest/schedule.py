"""When a subscription's digests fall due."""

from datetime import UTC, datetime, time, timedelta

from triage.models.digests import Subscription, Weekday

MORNING = time(7)
WEEK = timedelta(days=7)
SHORTEST_GAP = timedelta(days=5, hours=12)  # a new weekday or time zone brings no second digest in a week
FURTHEST_SETBACK = 4 * WEEK  # a digest from further ahead than this was written under a wrong clock


def latest_time(subscription: Subscription, now: datetime) -> datetime:
    """The last morning of the subscriber's weekday. Earlier ones that were missed are covered by it."""
    today = now.astimezone(subscription.zone).date()
    day = today - timedelta(days=(today.weekday() - list(Weekday).index(Weekday(subscription.weekday))) % 7)
    mornings = (datetime.combine(each, MORNING, subscription.zone).astimezone(UTC) for each in (day, day - WEEK))
    return next(morning for morning in mornings if morning <= now)


def is_owed(subscription: Subscription, due_at: datetime) -> bool:
    near = subscription.digests.filter(due_at__gt=due_at - SHORTEST_GAP, due_at__lt=due_at + FURTHEST_SETBACK)
    return due_at >= subscription.started_at and not near.exists()


def next_time(subscription: Subscription, now: datetime) -> datetime | None:
    """In the past, if the digest is late."""
    times = (latest_time(subscription, now + weeks * WEEK) for weeks in range(7))
    return next((due_at for due_at in times if is_owed(subscription, due_at)), None)
