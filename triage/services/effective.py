"""How decisions outrank analysis, for one item. Nothing here touches the database."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from triage.models import Analysis, Decision, Item
from triage.models.decisions import latest
from triage.models.items import UNTIL_ACTIVITY
from triage.records import Standing, TextFix
from triage.status import Conversation, Fix, first_response, judge
from triage.vocabulary import OPEN_STATUSES, TURNS, Response, Status

RESPONSE_DAYS = {Response.DAY: 1, Response.WEEK: 7, Response.MONTH: 30}
log = logging.getLogger(__name__)


def analysis_of(item: Item) -> Analysis | None:
    return getattr(item, "analysis", None)


def standing(item: Item, fixes: Sequence[Fix] = ()) -> tuple[Standing, str]:
    """The status, and whether it comes from a "person" or the "rules"."""
    decided = latest(item.decisions.all())
    if not item.duplicate_of_id:
        decided.pop("duplicate_of", None)  # the one mark of a ring that does not count
    lines = [decided[field] for field in ("status", "duplicate_of") if field in decided]
    line = max(lines, key=lambda line: line.created_at, default=None)
    if not line or not _still_holds(line, item):
        return _judged(item, fixes), "rules"
    if line.field == "status":
        return _standing(Status(line.value), f"Set by {line.user}.", line.created_at), "person"
    reason = f"{line.user} marked it as a duplicate of {line.value}."
    return _standing(Status.CAN_CLOSE, reason, line.created_at), "person"


def apply(item: Item, fixes: Sequence[Fix]) -> None:
    """Set the effective columns that depend on no other row."""
    decided, analysis = latest(item.decisions.all()), analysis_of(item)
    label = analysis.label if analysis else None
    item.analysis_state = "pending" if not analysis else "failed" if analysis.error else "done"
    item.confidence = label.confidence if label else None
    if "category" in decided:
        item.category, item.category_source, item.doubtful = decided["category"].value, "person", False
    else:
        item.category, item.category_source = label.category if label else "", "model"
        item.doubtful = label.doubtful if label else item.analysis_state == "failed"
    now, item.status_source = standing(item, fixes)
    item.status, item.status_reason, item.turn, item.waiting_since = now.status, now.reason, now.turn, now.waiting_since
    item.first_response_at = first_response(item.thread, item.repository.source)
    item.response = _response(item)
    item.assignees = list(item.thread.assignees)
    item.priority = decided["priority"].value if "priority" in decided else ""
    item.snoozed_until = _wakes_at(decided["snooze"], item) if "snooze" in decided else None


def _standing(status: Status, reason: str, since: datetime | None) -> Standing:
    return Standing(status=status, reason=reason, turn=TURNS[status], waiting_since=since)


def _judged(item: Item, fixes: Sequence[Fix]) -> Standing:
    """A thread that breaks the rules must not stop the page of threads that it is stored with."""
    try:
        return judge(item.thread, item.repository.source, fixes, _text_fix(item))
    except Exception:
        log.exception("The status of %s could not be judged", item)
        reason = "Its conversation could not be read. The log has the details."
        if item.state == "open":
            return _standing(OPEN_STATUSES[item.kind][0], reason, item.created_at)
        return _standing(Status(item.thread.state), reason, None)


def _text_fix(item: Item) -> TextFix | None:
    """Return the commit that changed the quoted text, unless the issue was reopened in spite of it."""
    analysis = analysis_of(item)
    fix = analysis.text_fix if analysis else None
    return None if fix and item.reopened_at and item.reopened_at > fix.committed_at else fix


def _response(item: Item) -> Response:
    if {"comments", "reviews"} & set(item.thread.unread):
        return Response.UNKNOWN
    if not item.first_response_at:
        return Response.NONE
    took = item.first_response_at - item.created_at
    return next((name for name, days in RESPONSE_DAYS.items() if took <= timedelta(days=days)), Response.LATER)


def _still_holds(line: Decision, item: Item) -> bool:
    return item.state == "open" and not (item.reopened_at and item.reopened_at > line.created_at)


def _wakes_at(line: Decision, item: Item) -> datetime | None:
    """None once a person has written or pushed since the snooze, or the item has been closed."""
    thread, source = item.thread, item.repository.source
    activity = [post.created_at for post in Conversation(thread, source).posts]
    if not _still_holds(line, item) or any(at and at > line.created_at for at in (*activity, thread.pushed_at)):
        return None
    return UNTIL_ACTIVITY if line.value == "activity" else datetime.fromisoformat(line.value).replace(tzinfo=UTC)
