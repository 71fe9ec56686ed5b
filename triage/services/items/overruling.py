"""Find what colleagues have decided since a page was loaded, so that nobody overrules it unawares.

A page knows the id of the last decision that there was when it was made. Ids rise in the order of commits, because
decisions are written under one lock.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Max

from triage.models import Decision, User
from triage.services.items.decision_fields import FIELDS, PLACE_FIELDS

# The fields of a group settle one question, so a decision on one can overrule a decision on another.
STATUS_FIELDS = ("status", "duplicate_of", "accept_fix")
GROUPS = (STATUS_FIELDS, ("accept_fix", "reject_fix"), PLACE_FIELDS)
CUMULATIVE = {name for name, field in FIELDS.items() if field.cumulative}


def last_decision_id() -> int:
    """Call it before reading what the page shows."""
    return Decision.objects.aggregate(last=Max("id"))["last"] or 0


def overruled_by(new: Sequence[Decision], last_seen: int) -> list[Decision]:
    """Return the unseen lines that these, which one person has just recorded, go against."""
    if not new:
        return []
    fields = {rival for line in new for rival in _rivals(line.field)}
    log = _log_since(last_seen, {line.item_id for line in new}, fields)
    unseen = _standing([line for line in log if line not in new], new[0].user)
    agreed = defaultdict(list)
    for line in new:
        agreed[line.item_id].append((line.field, line.value))
    return [line for line in unseen if (line.field, line.value) not in agreed[line.item_id]]


def decided_since(user: User, item_ids: Collection[int], fields: Collection[str], last_seen: int) -> list[Decision]:
    """Return the colleagues' decisions and undos on these fields that the person has not seen."""
    return _standing(_log_since(last_seen, item_ids, fields), user)


def standing_over(line: Decision) -> Decision | None:
    """Return the last decision in force that came after this one, and settles the same question."""
    return line.item.decisions.in_force().filter(id__gt=line.id, field__in=_rivals(line.field)).last()


def _rivals(field: str) -> set[str]:
    return {field}.union(*(group for group in GROUPS if field in group))


def _log_since(last_seen: int, item_ids: Collection[int], fields: Collection[str]) -> list[Decision]:
    """Return the later lines, without those that were made and undone in that time."""
    later = Decision.objects.filter(id__gt=last_seen, item__in=item_ids, undone_by=None)
    later = later.exclude(undoes__gt=last_seen).select_related("user", "undoes", "item__repository").order_by("id")
    return [line for line in later if (line.undoes or line).field in fields]


def _standing(log: list[Decision], user: User) -> list[Decision]:
    """Return the colleagues' lines that no later one replaces, and that the person has not answered with their own."""
    by_item: dict[int, list[Decision]] = defaultdict(list)
    for line in log:
        is_own, settled = line.user_id == user.id, set[str]()
        if not line.undoes:
            settled = _rivals(line.field) if is_own else {line.field} - CUMULATIVE
        kept = [earlier for earlier in by_item[line.item_id] if (earlier.undoes or earlier).field not in settled]
        by_item[line.item_id] = kept if is_own else [*kept, line]
    return [line for lines in by_item.values() for line in lines]
