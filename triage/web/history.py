"""An item's history in words: decisions, what was written back, and what GitHub did."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from triage.models import Decision, Item
from triage.models.github import Write
from triage.web.tags import label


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
    """Newest first. An undo is shown on the line that it struck out."""
    undoings = {line.undoes_id: line for line in log}
    events = [
        Event(
            at=line.created_at,
            who=line.user.username,
            words=described(line.field, line.value, line.was),
            note=line.value if line.field == "note" else "",
            decision=line,
            undoing=undoings.get(line.id),
        )
        for line in log
        if not line.undoes_id and (with_notes or line.field != "note")
    ]
    events += [
        Event(at=write.created_at, words=write.summary, failed=write.outcome == Write.Outcome.FAILED)
        for write in item.writes.all()
    ]
    github = {
        "Opened on GitHub": item.created_at,
        "Seen to be reopened on GitHub": item.reopened_at,
        f"{'Merged' if item.thread.state == 'merged' else 'Closed'} on GitHub": item.closed_at,
    }
    events += [Event(at=at, words=words) for words, at in github.items() if at]
    return sorted(events, key=lambda event: event.at)[::-1]


def described(field: str, value: Any, was: Any = None) -> str:
    """What somebody did, to follow their name."""
    match field, value:
        case "owner", None:
            return "removed the owner"
        case "duplicate_of", None:
            return "withdrew the mark of a duplicate"
        case "snooze", None:
            return "ended the snooze"
        case "skip_backport", _:
            return "dismissed the backport" if value else "restored the backport"
        case _, None:
            return f"withdrew the {field}"
        case "category" | "status" | "priority", _ if was == value:
            return f"confirmed the {field} {label(value)}"
        case "category" | "status" | "priority", _ if was:
            return f"changed the {field} from {label(was)} to {label(value)}"
        case "category" | "status" | "priority", _:
            return f"set the {field} to {label(value)}"
        case "owner", _:
            return f"made {value} the owner"
        case "duplicate_of", _:
            return f"marked it as a duplicate of {value}"
        case "snooze", _:
            return f"snoozed until {'new activity' if value == 'activity' else value}"
        case "add_place" | "remove_place", _:
            where = (value.get("section") or "").rpartition(" > ")[2] or value["path"]
            return f"{'chose' if field == 'add_place' else 'removed'} the place “{where}”"
    return "left a note"
