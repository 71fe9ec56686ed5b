"""Follow duplicate marks from item to item, and find rings among them."""

from collections.abc import Iterable
from typing import NamedTuple

from triage.models import Decision, Item
from triage.models.decisions import latest
from triage.records import Ref


class DuplicateMark(NamedTuple):
    decision: Decision
    original: Item


class DuplicateMarks:
    """The marks as the log of decisions has them. Each is read once, so make a new one after writing."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        """Pass items whose decisions are prefetched, to save a query for each."""
        self._marks = {item.id: _read_mark(item) for item in items}

    def of(self, item: Item) -> DuplicateMark | None:
        if item.id not in self._marks:
            self._marks[item.id] = _read_mark(item)
        return self._marks[item.id]

    def chain(self, item: Item) -> list[Item]:
        """Return the item's original, that one's original and so on, each once. In a ring it ends with the item."""
        chain: dict[int, Item] = {}
        while (mark := self.of(item)) and mark.original.id not in chain:
            item = chain[mark.original.id] = mark.original
        return list(chain.values())

    def in_ring(self, item: Item) -> bool:
        return item in self.chain(item)

    def original_of(self, item: Item) -> Item | None:
        """Return the item that this one duplicates. The oldest mark of a ring does not count, so one item stays."""
        mark = self.of(item)
        if mark and self.in_ring(item):
            ring = [each.decision for member in self.chain(item) if (each := self.of(member))]
            if mark.decision == min(ring, key=lambda decision: (decision.created_at, decision.id)):
                return None
        return mark.original if mark else None


def _read_mark(item: Item) -> DuplicateMark | None:
    decision = latest(item.decisions.all()).get("duplicate_of")
    original = Item.objects.find(*Ref.parse(decision.value)) if decision else None
    return DuplicateMark(decision, original) if decision and original else None
