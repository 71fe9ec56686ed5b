"""GitHub's pace for new content: 500 requests an hour, and a second between them, which keeps to 80 a minute."""

from datetime import datetime, timedelta

from django.utils import timezone

from triage.github.rate_limit import BETWEEN_WRITES
from triage.models.replies import ContentRequest

MAX_PER_HOUR = 450  # the rest is for the token's owner, whose own comments count too
HOUR = timedelta(hours=1)


def next_turn() -> datetime | None:
    """Return when the next request may be made, or None if that is now."""
    times = list(ContentRequest.objects.order_by("-at").values_list("at", flat=True)[:MAX_PER_HOUR])
    if not times:
        return None
    turn = max(times[0] + BETWEEN_WRITES, times[-1] + HOUR) if len(times) == MAX_PER_HOUR else times[0] + BETWEEN_WRITES
    return turn if turn > timezone.now() else None


def take_turn() -> None:
    """Count a request that is about to be made."""
    ContentRequest.objects.filter(at__lt=timezone.now() - HOUR).delete()
    ContentRequest.objects.create()
