"""Keyset paging: a cursor names the last row that was given, so rows that come or go shift no page."""

from dataclasses import dataclass
from typing import Annotated, Generic

from django.db.models import Count, QuerySet, Value, Window
from django.http import HttpRequest
from pydantic import BaseModel, Field

from triage.api.errors import Invalid
from triage.api.limits import MAX_PAGE_SIZE
from triage.queries.ordering import CURSOR_PATTERN, Order, Row

Cursor = Annotated[str, Field(pattern=CURSOR_PATTERN)]


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=MAX_PAGE_SIZE)
    cursor: Cursor | None = Field(None, description="As it stands in `next`")


class Paged(BaseModel):
    count: int = Field(description="On all pages")
    next: str | None = Field(description="The URL of the next page, or null on the last")


@dataclass(frozen=True)
class ResultPage(Generic[Row]):
    count: int
    next: str | None
    rows: list[Row]


def paginate(
    request: HttpRequest,
    rows: QuerySet[Row],
    paging: Paging,
    order: Order,
    costly_filter: bool = False,
    load_from: QuerySet[Row] | None = None,
    known_count: int | None = None,
) -> ResultPage[Row]:
    """Return one page of the rows.

    Keys are selected first, since an index can sort them without the rows. A costly filter is counted in that same
    query, and `load_from`, a queryset without the filter, spares running it again for the page's rows.
    """
    total = Window(Count("*")) if costly_filter and not (paging.cursor or known_count) else Value(0)
    rest = order.sort(_after_cursor(rows, paging, order))
    found = list(rest.values_list(*order.cursor_columns(), total)[: paging.limit + 1])
    keys = [key for key, *_ in found[: paging.limit]]
    loaded = (rows if load_from is None else load_from).order_by().in_bulk(keys)
    shown = [loaded[key] for key in keys if key in loaded]
    if len(found) <= paging.limit:
        return ResultPage((known_count or rows.count()) if paging.cursor else len(shown), None, shown)
    key, moment, rank, count = found[paging.limit - 1]
    return ResultPage(
        known_count or count or rows.count(), _with_cursor(request, order.cursor(key, moment, rank)), shown
    )


def _after_cursor(rows: QuerySet[Row], paging: Paging, order: Order) -> QuerySet[Row]:
    try:
        return order.after(rows, paging.cursor) if paging.cursor else rows
    except ValueError as error:
        raise Invalid({"cursor": str(error)}) from None


def _with_cursor(request: HttpRequest, cursor: str) -> str:
    query = request.GET.copy()
    query["cursor"] = cursor
    return request.build_absolute_uri(f"?{query.urlencode()}")
