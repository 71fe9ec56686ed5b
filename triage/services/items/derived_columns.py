"""Work out one item's effective columns, in which decisions outrank analysis. Nothing here writes."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from triage.models import Analysis, Decision, Item
from triage.models.decisions import latest
from triage.models.items import UNTIL_ACTIVITY
from triage.queries.likely_fixes import FixReviews, fixing_commit
from triage.records import Standing, TextFix
from triage.status import Conversation, Fix, first_response, judge
from triage.status.follow_up import has_moved_on
from triage.vocabulary import OPEN_STATUSES, TURNS, Category, Response, Status

RESPONSE_DAYS = {Response.DAY: 1, Response.WEEK: 7, Response.MONTH: 30}
log = logging.getLogger(__name__)


def analysis_of(item: Item) -> Analysis | None:
    return getattr(item, "analysis", None)


def status_of(item: Item, fixes: Sequence[Fix] = ()) -> tuple[Standing, str]:
    """Return the status, and whether it comes from a "person" or the "rules"."""
    decided = latest(item.decisions.all())
    if not item.duplicate_of_id:
        decided.pop("duplicate_of", None)  # the one mark of a ring that does not count
    if "status" in decided and FixReviews(item).accepted_since(decided["status"]):
        del decided["status"]
    candidates = [decided[field] for field in ("status", "duplicate_of") if field in decided]
    decision = max(candidates, key=lambda decision: decision.created_at, default=None)
    if not decision or not _still_holds(decision, item) or _is_overtaken(decision, item, fixes):
        return _past_triage(_status_by_rules(item, fixes), decided.get("category")), "rules"
    if decision.field == "status":
        reason = (
            f"Decided in a call, and recorded by {decision.user}." if decision.in_call else f"Set by {decision.user}."
        )
        return _standing(Status(decision.value), reason, decision.created_at), "person"
    reason = f"{decision.user} marked it as a duplicate of {decision.value}."
    return _standing(Status.CAN_CLOSE, reason, decision.created_at), "person"


def set_columns(item: Item, fixes: Sequence[Fix]) -> None:
    """Set the effective columns that depend on no other row."""
    decided, analysis = latest(item.decisions.all()), analysis_of(item)
    label = analysis.label if analysis else None
    item.analysis_state = _analysis_state(analysis)
    item.confidence = label.confidence if label else None
    if "category" in decided:
        item.category, item.category_source, item.doubtful = decided["category"].value, "person", False
    else:
        item.category, item.category_source = label.category if label else "", "model"
        item.doubtful = label.doubtful if label else item.analysis_state == "failed"
    standing, item.status_source = status_of(item, fixes)
    item.status, item.status_reason = standing.status, standing.reason
    item.turn, item.waiting_since = standing.turn, standing.waiting_since
    item.first_response_at = first_response(item.thread, item.repository.source)
    item.response = _response_time(item)
    item.assignees = list(item.thread.assignees)
    item.priority = decided["priority"].value if "priority" in decided else ""
    item.snoozed_until = _snoozed_until(decided["snooze"], item) if "snooze" in decided else None


def _analysis_state(analysis: Analysis | None) -> str:
    if not analysis:
        return "pending"
    return "failed" if analysis.error else "done"


def _standing(status: Status, reason: str, since: datetime | None) -> Standing:
    return Standing(status=status, reason=reason, turn=TURNS[status], waiting_since=since)


def _past_triage(standing: Standing, category: Decision | None) -> Standing:
    """Confirming or choosing the category is triage. Unlike a decided status, it lets the rules go on."""
    if standing.status != Status.NEEDS_TRIAGE or not category or category.value == Category.NOT_DOCS:
        return standing
    return _standing(
        Status.CONFIRMED, f"{category.user} decided its category. {standing.reason}", standing.waiting_since
    )


def _status_by_rules(item: Item, fixes: Sequence[Fix]) -> Standing:
    """Return the status that the rules give. An error in them must not stop other threads from being stored."""
    try:
        return judge(item.thread, item.repository.source, fixes, _text_fix(item))
    except Exception:
        log.exception("The status of %s could not be judged", item)
        reason = "Its conversation could not be read. The log has the details."
        if item.state == "open":
            return _standing(OPEN_STATUSES[item.kind][0], reason, item.created_at)
        return _standing(Status(item.thread.state), reason, None)


def _text_fix(item: Item) -> TextFix | None:
    """Return the commit that fixed the issue, unless the issue was reopened in spite of it."""
    fix = fixing_commit(item)
    return None if fix and item.reopened_at and item.reopened_at > fix.committed_at else fix


def _response_time(item: Item) -> Response:
    if {"comments", "reviews"} & set(item.thread.unread):
        return Response.UNKNOWN
    if not item.first_response_at:
        return Response.NONE
    took = item.first_response_at - item.created_at
    return next((name for name, days in RESPONSE_DAYS.items() if took <= timedelta(days=days)), Response.LATER)


def _still_holds(decision: Decision, item: Item) -> bool:
    """Return whether the item has stayed open since the decision."""
    return item.state == "open" and not (item.reopened_at and item.reopened_at > decision.created_at)


def _is_overtaken(decision: Decision, item: Item, fixes: Sequence[Fix]) -> bool:
    """A call's status says what must happen next, so it ends once that has happened."""
    conversation = Conversation(item.thread, item.repository.source)
    return decision.in_call and has_moved_on(conversation, fixes, Status(decision.value), decision.created_at)


def _snoozed_until(decision: Decision, item: Item) -> datetime | None:
    """Return when the snooze ends, or None if a person has written or pushed since, or the item was closed."""
    thread, source = item.thread, item.repository.source
    activity = [post.created_at for post in Conversation(thread, source).posts]
    if not _still_holds(decision, item) or any(at and at > decision.created_at for at in (*activity, thread.pushed_at)):
        return None
    if decision.value == "activity":
        return UNTIL_ACTIVITY
    return datetime.fromisoformat(decision.value).replace(tzinfo=UTC)
