"""Record what maintainers decide. The dashboard and the API both come through here."""

import re
import uuid
from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

from django.db.models import Q
from django.utils import timezone

from triage.models import Decision, Item, Place, Repository, User
from triage.models.sources import all_sources
from triage.queries.likely_fixes import REVIEWS
from triage.queries.named_items import named_items
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.items import derived_columns
from triage.services.items.decision_fields import FIELDS, MAX_NOTE_LENGTH, PLACE_FIELDS, Changes
from triage.services.items.duplicates import DuplicateMarks
from triage.services.items.recompute import recompute
from triage.vocabulary import OPEN_STATUSES, Status

__all__ = ["MAX_ITEMS", "MAX_NOTE_LENGTH", "Changes", "DecisionError", "decide", "undo"]

MAX_ITEMS = 500
COMMIT_NAME = re.compile(r"(?:[\w.-]+/[\w.-]+@)?(?P<commit>[0-9a-f]{7,64})", re.IGNORECASE)
MAX_SNOOZE = date(3000, 1, 1)


class DecisionError(ValueError):
    """Why a decision cannot be recorded, in words for the person who made it."""


def decide(user: User, items: Sequence[Item], changes: Changes, in_call: bool = False) -> uuid.UUID:
    """Record the changes on all of the items, or raise a DecisionError and record none. Return the batch's id."""
    given = changes.model_dump(mode="json", include=changes.model_fields_set)
    if not given or not items:
        raise DecisionError("There is nothing to decide.")
    if len(items) > MAX_ITEMS:
        raise DecisionError(f"Decide on {MAX_ITEMS} items at most at a time.")
    batch = uuid.uuid4()
    with writing():
        current = Item.objects.filter(id__in=[item.id for item in items]).select_related("repository", "analysis")
        lines = [_new_decision(user, item, field, value, batch) for item in current for field, value in given.items()]
        for line in lines:
            line.in_call = in_call
        _record(lines)
    return batch


def undo(user: User, decisions: Sequence[Decision]) -> int:
    """Undo those of the decisions that are in force, and return how many. Later decisions are left alone."""
    batch = uuid.uuid4()
    with writing():
        log = Decision.objects.filter(item__in={decision.item_id for decision in decisions})
        in_force_ids = set(log.in_force().values_list("id", flat=True))
        lines = [
            Decision(item=line.item, user=user, field="undo", undoes=line, batch=batch)
            for line in decisions
            if line.id in in_force_ids
        ]
        if not lines:
            raise DecisionError("There is nothing left to undo.")
        _record(lines)
    return len(lines)


def _record(lines: list[Decision]) -> None:
    """Append to the log, update the items, and ask for the jobs that follow. Call it inside `writing`."""
    marked = {line.item for line in lines if (line.undoes or line).field == "duplicate_of"}
    before = DuplicateMarks(marked)
    Decision.objects.bulk_create(lines)
    _refuse_new_rings(marked, before)
    recompute({line.item_id for line in lines})
    for repository in {line.item.repository for line in lines}:
        if repository.source.write_back.mode != "off":
            jobs.request("write_back", repository.source_name)
    for repository in {line.item.repository for line in lines if (line.undoes or line).field in ("status", "priority")}:
        jobs.request("topics", repository.source_name)
    with_new_places = {line.item_id for line in lines if (line.undoes or line).field in PLACE_FIELDS}
    for repo in set(Place.objects.filter(item__in=with_new_places).values_list("repo", flat=True)):
        jobs.request("passages", repo)
        jobs.request("patches", repo)
    for repository in {line.item.repository for line in lines if (line.undoes or line).field in REVIEWS}:
        jobs.request("match", repository.source_name)
        for home in all_sources().docs_for(repository.source):
            jobs.request("releases", home.repo)


def _refuse_new_rings(items: Collection[Item], before: DuplicateMarks) -> None:
    """Raise if an item has a new original that leads back to it. An undo can bring back such a mark, too."""
    after = DuplicateMarks(Item.objects.filter(id__in=[item.id for item in items]).prefetch_related("decisions"))
    for item in items:
        mark = after.of(item)
        if mark and mark != before.of(item) and after.in_ring(item):
            through = f", through {mark.original}" if mark.original != item else ""
            raise DecisionError(f"That would make {item} a duplicate of itself{through}.")


def _new_decision(user: User, item: Item, field: str, value: Any, batch: uuid.UUID) -> Decision:
    analysis = derived_columns.analysis_of(item)
    label = analysis.label if analysis else None
    return Decision(
        item=item,
        user=user,
        field=field,
        value=_validated(item, field, value),
        was=getattr(item, field) or None if FIELDS[field].records_old_value else None,
        model_category=label.category if label else "",
        batch=batch,
    )


def _validated(item: Item, field: str, value: Any) -> Any:
    """Return the value as the log stores it, or raise a DecisionError if it does not suit the item."""
    match field, value:
        case "note", None | "":
            raise DecisionError("A note needs some text. To take one back, undo it.")
        case _ if field in PLACE_FIELDS:
            return _validated_place(value)
        case _ if field in REVIEWS:
            return _validated_fix(item, value)
        case _, None:
            return None
        case "status" | "snooze", _ if item.state != "open":
            raise DecisionError(f"{item} is closed on GitHub, so it cannot be snoozed or given a status.")
        case "status", _ if value not in OPEN_STATUSES[item.kind]:
            possible = ", ".join(f"“{status.label}”" for status in OPEN_STATUSES[item.kind])
            raise DecisionError(f"{item} can be {possible}, but not “{Status(value).label}”.")
        case "snooze", _ if value != "activity" and not timezone.now().date() < date.fromisoformat(value) < MAX_SNOOZE:
            raise DecisionError("Snooze until a day after today.")
        case "owner", _:
            return _validated_owner(value)
        case "duplicate_of", _:
            return str(_named_item(item, value))
    return value


def _validated_owner(name: str) -> str:
    if user := User.objects.filter(username__iexact=name.strip().removeprefix("@"), is_active=True).first():
        return user.username
    raise DecisionError(f"No maintainer is called {name}.")


def _named_item(item: Item, reference: str) -> Item:
    try:
        return named_items([reference], Item.objects.all(), home=Q(id=item.repository_id))[0]
    except ValueError as error:
        raise DecisionError(str(error)) from None


def _validated_fix(issue: Item, name: str | None) -> str:
    """Return OWNER/NAME#NUMBER or OWNER/NAME@COMMIT."""
    if name is None:
        raise DecisionError("Name the fix. To take back a decision on a fix, undo it.")
    if issue.kind != "issue":
        raise DecisionError(f"{issue} is a pull request. Only an issue has a fix.")
    if named := COMMIT_NAME.fullmatch(name.strip()):
        if fix := issue.likely_fixes.filter(commit__startswith=named["commit"].lower()).first():
            return str(fix)
        if not name.strip().isdigit():
            raise DecisionError(f"{name} is not among the likely fixes of {issue}.")
    pull = _named_item(issue, name)
    if pull.kind != "pull":
        raise DecisionError(f"{pull} is an issue, not a pull request.")
    return str(pull)


def _validated_place(place: dict[str, Any] | None) -> dict[str, Any]:
    if place is None:
        raise DecisionError("Name the place. To take back a choice of place, undo it.")
    repository = Repository.objects.named(place["repo"])
    if not repository or repository.source_name not in all_sources():
        raise DecisionError(f"{place['repo']} is not a source.")
    start, end = place.get("start_line"), place.get("end_line")
    if (start is None) != (end is None) or (start and end and end < start):
        raise DecisionError("Give both the start line and the end line, in that order, or neither.")
    return place | {"repo": repository.source_name}
