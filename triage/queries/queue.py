"""A list of the queue: a filter and an order, and how a query string spells them."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, Self, cast
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import QueryDict
from pydantic import Field

from triage.models.items import Item, ItemQuerySet
from triage.queries.filters import MAX_SORTED, ItemFilter, with_keys
from triage.queries.ordering import ITEM_ORDERS, Sort

ANY = "any"  # lifts a default that is true or false


class Queue(ItemFilter):
    """An item filter with an order and a page.

    By default it has what is open, not snoozed and not a finished backport.
    """

    state: Literal["open", "closed", "all"] = "open"
    snoozed: bool | None = False
    folded: bool | None = False
    sort: Sort = "newest"
    page: int = Field(1, ge=1, le=1_000_000)

    @classmethod
    def parse(cls, query: QueryDict) -> Self:
        """Read a query string, skipping empty values. Raise a ValidationError that names the parameter at fault."""
        given: dict[str, Any] = {}
        for name, field in cls.model_fields.items():
            if values := [value for value in query.getlist(name) if value.strip()]:
                lifted = field.annotation == bool | None and values[-1] == ANY
                given[name] = list(dict.fromkeys(values)) if field.default == [] else None if lifted else values[-1]
        return cls.model_validate(given)

    @classmethod
    def of(cls, wanted: ItemFilter) -> "Queue":
        return cls.model_construct(**vars(wanted))

    def but(self, **changes: Any) -> Self:
        """Return a copy with these changes, at its first page."""
        return self.model_copy(update={"page": 1} | changes)

    def query_string(self) -> str:
        return query_string(parameters(self))

    def ordered(self, by_facets: bool = True) -> ItemQuerySet:
        return cast(ItemQuerySet, ITEM_ORDERS[self.sort].sort(self.items(by_facets)))

    def keys_in_order(self, total: int, known: list[int] | None = None) -> "QuerySet[Item, int]":
        """Take the quickest way, given how many items the list has and perhaps their keys."""
        if known is None:
            return self.ordered(by_facets=total <= MAX_SORTED).values_list("id", flat=True)
        return ITEM_ORDERS[self.sort].sort(with_keys(known)).values_list("id", flat=True)


DEFAULTS = {name: field.default for name, field in Queue.model_fields.items()}


def parameters(wanted: ItemFilter) -> dict[str, Any]:
    """Return the filter's values that differ from the queue's defaults."""
    return {name: ANY if value is None else value for name, value in vars(wanted).items() if value != DEFAULTS[name]}


def pairs(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, _spelled(one))
        for name, value in values.items()
        for one in (value if isinstance(value, list | tuple) else [value])
        if one is not None and one != ""
    ]


def query_string(values: Mapping[str, Any]) -> str:
    return "&".join(map(_encoded, pairs(values)))


@lru_cache(4096)
def _encoded(pair: tuple[str, str]) -> str:
    """A page has a hundred links to lists, and most of their pairs are the same."""
    return urlencode([pair], safe="/:")


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, datetime) else str(value)
