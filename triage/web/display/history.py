"""An item's history in words: decisions, what was written back, and what GitHub did."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import prefetch_related_objects

from triage.models import Decision, Item
from triage.models.github import Write
from triage.models.replies import Reply
from triage.services.items.decision_fields import PRIVATE_FIELDS, describe


@dataclass(frozen=True, kw_only=True)
class Event:
    at: datetime
    words: str
    who: str = ""
    note: str = ""
    failed: bool = False
    decision: Decision | None = None
    undoing: Decision | None = None


def history(item: Item, log: list[Decision], with_notes: bool) -> list[Event]:
    """Return the item's events, newest first. An undo is shown on the decision that it undid."""
    undoings = {line.undoes_id: line for line in log}
    events = [
        Event(
            at=line.created_at,
            who=line.user.username,
            words=describe(line.field, line.value, line.was),
            note=line.value if line.field == "note" else "",
            decision=line,
            undoing=undoings.get(line.id),
        )
        for line in log
        if not line.undoes_id and (with_notes or line.field not in PRIVATE_FIELDS)
    ]
    events += [
        Event(at=write.created_at, words=write.summary, failed=write.outcome == Write.Outcome.FAILED)
        for write in item.writes.all()
    ]
    replies = [reply for reply in item.replies.all() if with_notes or reply.state == Reply.State.POSTED]
    prefetch_related_objects(replies, "user")
    events += [
        Event(
            at=reply.created_at, who=reply.user.username, words=reply.summary, failed=reply.state == Reply.State.FAILED
        )
        for reply in replies
    ]
    github = {
        "Opened on GitHub": item.created_at,
        "Seen to be reopened on GitHub": item.reopened_at,
        f"{'Merged' if item.thread.state == 'merged' else 'Closed'} on GitHub": item.closed_at,
    }
    events += [Event(at=at, words=words) for words, at in github.items() if at]
    return sorted(events, key=lambda event: event.at)[::-1]
