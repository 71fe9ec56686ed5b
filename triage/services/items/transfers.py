"""Move decisions to the new home of an issue that GitHub has transferred.

It is the same issue under another name, so each line of the log keeps its id, author, time and batch, and can be undone
as before. Only the name changes: the item that the line is about, or the original that it calls a duplicate.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from triage.models import Decision, Item, Repository
from triage.models.github import Write, WrittenUpTo
from triage.models.items import ItemQuerySet
from triage.records import Ref
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.items.recompute import recompute

TRACE_AGAIN_AFTER = timedelta(days=7)  # an issue that went elsewhere may have come on to a source since


def follow_transfers() -> None:
    """Move the decisions of every transferred issue whose new home has been collected."""
    for old in _left_behind().select_related("sighting", "repository"):
        if new := _new_home(old):
            with writing():
                _move(old, new)


def untraced(repository: Repository) -> ItemQuerySet:
    """Return the transferred issues for which GitHub should be asked where they are. A backup does not say."""
    asked_lately = Q(sighting__read_at__gt=timezone.now() - TRACE_AGAIN_AFTER)
    return _left_behind().filter(repository=repository).exclude(asked_lately)


def _left_behind() -> ItemQuerySet:
    """Return the transferred issues that decisions still speak of."""
    decided = Decision.objects.filter(item__gone="transferred").values_list("item", flat=True)
    originals = Item.objects.filter(duplicate_of__gone="transferred").values_list("duplicate_of", flat=True)
    return Item.objects.filter(id__in={*decided, *originals})


def _new_home(old: Item) -> Item | None:
    """Return the item that the issue has become, after however many transfers, if it is in a source."""
    item, seen = old, set()
    while item.gone == "transferred" and item.id not in seen:
        seen.add(item.id)
        sighting = getattr(item, "sighting", None)
        home = Item.objects.find(*Ref.parse(sighting.moved_to)) if sighting and sighting.moved_to else None
        if not home:
            return None
        item = home
    return item if item.repository.active and not item.gone else None


def _move(old: Item, new: Item) -> None:
    WrittenUpTo.objects.filter(item__in=[old, new]).delete()
    _drop_copies(old, new)
    old.decisions.update(item=new)
    old.writes.update(item=new)  # so that write-back knows which labels are ours, and which a person has removed
    duplicates = _rename_original(old, new)
    if old.reopened_at:
        Item.objects.filter(id=new.id, reopened_at=None).update(reopened_at=old.reopened_at)
    recompute({old.id, new.id, *duplicates})
    if new.repository.source.write_back.mode != "off":
        jobs.request("write_back", new.repository.source_name)


def _drop_copies(old: Item, new: Item) -> None:
    """Delete the old item's copy of each line that the new one has too, as after a backup is restored."""
    lines = {(line.batch, line.field, line.undoes_id): line.id for line in new.decisions.all()}
    kept: dict[int | None, int] = {}  # the id of the new item's line, by that of its copy
    for line in old.decisions.order_by("id"):  # an undo comes after the line that it strikes out
        if twin := lines.get((line.batch, line.field, kept.get(line.undoes_id))):
            kept[line.id] = twin
        elif line.undoes_id in kept:
            _pass_on_undo(line, kept)
    for copy, twin in reversed(kept.items()):
        _pass_on_writes(Write.objects.filter(decision=copy), twin)
        Decision.objects.filter(id__in=[copy]).delete()


def _pass_on_undo(undo: Decision, kept: dict[int | None, int]) -> None:
    """Point an undo at the line that stays, or count it as a copy if that has been undone already."""
    struck_out = kept[undo.undoes_id]
    if other := Decision.objects.filter(undoes=struck_out).first():
        kept[undo.id] = other.id
    else:
        Decision.objects.filter(id=undo.id).update(undoes=struck_out)


def _pass_on_writes(writes: Iterable[Write], decision_id: int) -> None:
    for write in writes:
        same = {name: getattr(write, name) for name in ("target", "value", "adds", "created_at")}
        if Write.objects.filter(decision=decision_id, **same).exists():
            write.delete()
        else:
            write.decision_id = decision_id
            write.save()


def _rename_original(old: Item, new: Item) -> set[int]:
    """Have the lines that call something a duplicate of the old item name the new one. Return their items' ids."""
    marks = Decision.objects.filter(field="duplicate_of", value__icontains=f"#{old.number}")
    naming_old = [mark for mark in marks if Item.objects.find(*Ref.parse(mark.value)) == old]
    Decision.objects.filter(id__in=[mark.id for mark in naming_old]).update(value=str(new))
    return {mark.item_id for mark in naming_old}
