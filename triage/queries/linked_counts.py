"""A number that carries the filter of the list that it counts, so that every figure can be a link."""

from dataclasses import dataclass
from typing import Any

from triage.queries.filters import ItemFilter

QUEUE = ItemFilter(state="open", snoozed=False, folded=False)
HISTORY = ItemFilter(state="all", folded=False)


@dataclass(frozen=True, slots=True)
class Tally:
    count: int
    where: ItemFilter

    def __str__(self) -> str:
        return f"{self.count:,}"


def narrow(where: ItemFilter, **fields: Any) -> ItemFilter:
    return where.model_copy(update=fields)
