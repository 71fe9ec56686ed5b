"""When a subscription's digests fall due."""

from datetime import UTC, datetime, time, timedelta

from triage.models.digests import Subscription, Weekday

MORNING = time(7)
WEEK = timedelta(days=7)
MIN_GAP = timedelta(days=5, hours=12)  # a new weekday or time zone brings no second digest in a week
MAX_CLOCK_SETBACK = 4 * WEEK  # a digest from further ahead than this was written under a wrong clock


def latest_time(subscription: Subscription, now: datetime) -> datetime:
    """Return the last morning of the subscriber's weekday. Its digest also covers any that were missed."""
    today = now.astimezone(subscription.zone).date()
    weekday = list(Weekday).index(Weekday(subscription.weekday))
    day = today - timedelta(days=(today.weekday() - weekday) % 7)
    mornings = (datetime.combine(each, MORNING, subscription.zone).astimezone(UTC) for each in (day, day - WEEK))
    return next(morning for morning in mornings if morning <= now)


def is_due(subscription: Subscription, due_at: datetime) -> bool:
    near = subscription.digests.filter(due_at__gt=due_at - MIN_GAP, due_at__lt=due_at + MAX_CLOCK_SETBACK)
    return due_at >= subscription.started_at and not near.exists()


def next_time(subscription: Subscription, now: datetime) -> datetime | None:
    """Return when the next digest is due, which is in the past if it is late."""
    times = (latest_time(subscription, now + weeks * WEEK) for weeks in range(7))
    return next((due_at for due_at in times if is_due(subscription, due_at)), None)
