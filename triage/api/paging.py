"""Keyset paging: a cursor names the last row that was given, so rows that come or go shift no page."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Generic, TypeVar

from django.db.models import Count, F, Model, Q, QuerySet, Value, Window
from django.http import HttpRequest
from pydantic import BaseModel, Field

from triage.api.limits import MAX_PAGE_SIZE

Row = TypeVar("Row", bound=Model)
EPOCH, TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
Cursor = Annotated[str, Field(pattern=r"^(-?[0-9]{1,16})?_[0-9]{1,18}$")]


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=MAX_PAGE_SIZE)
    cursor: Cursor | None = Field(None, description="As it stands in `next`")


class Paged(BaseModel):
    count: int = Field(description="On all pages")
    next: str | None = Field(description="The URL of the next page, or null on the last")


@dataclass(frozen=True)
class Order:
    """By a column of dates, with nulls last, and then by key."""

    column: str
    descending: bool = False
    nullable: bool = False

    def sort(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        direction = F.desc if self.descending else F.asc
        return rows.order_by(direction(F(self.column), nulls_last=self.nullable or None), direction(F("pk")))

    def cursor(self, moment: datetime | None, key: int) -> str:
        return f"{(moment - EPOCH) // TICK if moment else ''}_{key}"

    def after(self, cursor: str) -> Q:
        ticks, key = cursor.split("_")
        beyond = "lt" if self.descending else "gt"
        later_key, undated = Q(**{f"pk__{beyond}": int(key)}), Q(**{self.column: None})
        if not ticks:
            return undated & later_key
        moment = EPOCH + int(ticks) * TICK
        dated = Q(**{f"{self.column}__{beyond}e": moment}) & (Q(**{f"{self.column}__{beyond}": moment}) | later_key)
        return dated | undated if self.nullable else dated


@dataclass(frozen=True)
class ResultPage(Generic[Row]):
    count: int
    next: str | None
    rows: list[Row]


def paginate(
    request: HttpRequest, rows: QuerySet[Row], paging: Paging, order: Order, costly_filter: bool = False
) -> ResultPage[Row]:
    """Keys come first, since an index can sort them without the rows. A costly filter is counted in that same query."""
    rest = order.sort(rows.filter(order.after(paging.cursor)) if paging.cursor else rows)
    total = Window(Count("*")) if costly_filter and not paging.cursor else Value(0)
    found = list(rest.values_list("pk", order.column, total)[: paging.limit + 1])
    shown = _load(rows, [key for key, _, _ in found[: paging.limit]])
    if len(found) <= paging.limit:
        return ResultPage(rows.count() if paging.cursor else len(shown), None, shown)
    key, moment, count = found[paging.limit - 1]
    return ResultPage(count or rows.count(), _with_cursor(request, order.cursor(moment, key)), shown)


def _load(rows: QuerySet[Row], keys: list[int]) -> list[Row]:
    unfiltered = rows.order_by()
    unfiltered.query.clear_where()
    loaded = unfiltered.in_bulk(keys)
    return [loaded[key] for key in keys if key in loaded]


def _with_cursor(request: HttpRequest, cursor: str) -> str:
    query = request.GET.copy()
    query["cursor"] = cursor
    return request.build_absolute_uri(f"?{query.urlencode()}")
