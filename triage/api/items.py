from datetime import datetime
from typing import Literal

from django.http import HttpRequest, HttpResponse
from ninja import Path, Query, Router
from pydantic import BaseModel, Field

from triage.api.access import maintainer_of, user_of
from triage.api.item_detail import ItemDetail, detailed
from triage.api.item_lookup import ITEM, ItemPath
from triage.api.item_schemas import ItemOut, listed
from triage.api.paging import Paged, Paging, paginate
from triage.models import Item
from triage.queries.facets import facets, has_kept_counts
from triage.queries.filters import MAX_SORTED, ItemFilter, with_keys
from triage.queries.ordering import ITEM_ORDERS, Sort
from triage.queries.removed_items import new_home, removed_since
from triage.services.items.decide import Changes, decide

router = Router(tags=["Items"])


class ItemPaging(Paging):
    sort: Sort = Field("newest", description="Under all but the first two, an item that changes during a walk moves")


class RemovedItem(BaseModel):
    item: str
    repo: str
    number: int
    reason: Literal["deleted", "transferred", "source_removed"]
    moved_to: str | None = Field(description="The transferred item's new name, if it is known")
    changed_at: datetime


class ItemPage(Paged):
    items: list[ItemOut]
    removed: list[RemovedItem] = Field(description="With `changed_since`, on the first page: what has left every list")


@router.get("/items", response=ItemPage)
def list_items(request: HttpRequest, filters: Query[ItemFilter], paging: Query[ItemPaging]) -> HttpResponse:
    """List items. Filters combine with AND. Repeat one for OR: `status=fixed&status=merged`."""
    # To find a few open items by their words or places, PostgreSQL would walk the order's index through all history.
    found = facets(filters) if has_kept_counts(filters) or (filters.is_costly and filters.state == "open") else None
    count = found.total if found else None
    if found and found.keys is not None:
        items = with_keys(found.keys)
    else:
        items = filters.items(by_facets=(count or 0) <= MAX_SORTED)
    page = paginate(request, items, paging, ITEM_ORDERS[paging.sort], filters.is_costly, Item.objects.all(), count)
    removed = [] if paging.cursor else [_removed(item) for item in removed_since(filters)]
    body = ItemPage(count=page.count, next=page.next, items=listed(page.rows), removed=removed)
    return HttpResponse(body.model_dump_json(), content_type="application/json")  # Ninja would copy it all first


@router.get(ITEM, response=ItemDetail)
def get_item(request: HttpRequest, address: Path[ItemPath]) -> ItemDetail:
    """The item with its conversation and passages. One that has left GitHub or the sources is a 410."""
    return detailed(address.item(), user_of(request))


@router.patch(ITEM, response=ItemDetail)
def decide_on_item(request: HttpRequest, address: Path[ItemPath], changes: Changes) -> ItemDetail:
    """Record a decision. Only the keys that are given count, and null withdraws an earlier decision."""
    user = maintainer_of(request)
    decide(user, [address.item()], changes)
    return detailed(address.item(), user)


def _removed(item: Item) -> RemovedItem:
    home = new_home(item)
    names = {"item": str(item), "repo": item.repository.name, "moved_to": str(home) if home else None}
    return RemovedItem.model_validate(vars(item) | names | {"reason": item.gone or "source_removed"})
