"""The log of decisions, deciding in bulk, and undoing."""

from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field, model_validator

from triage.api.access import maintainer_of, user_of
from triage.api.item_lookup import ITEM, ItemPath, Key, referred_to
from triage.api.item_schemas import ItemOut, listed
from triage.api.paging import Paged, Paging, paginate
from triage.models import Decision, Item
from triage.queries.filters import Moment, Words
from triage.queries.ordering import Order
from triage.queries.redaction import visible_decisions
from triage.services.items import decide
from triage.services.items.decision_fields import PRIVATE_FIELDS, Changes

router = Router(tags=["Decisions"])
OLDEST_FIRST = Order("created_at")


class DecisionOut(BaseModel):
    id: int
    item: str
    user: str
    field: str = Field(description="A key of `Changes`, or `undo`")
    value: Any = Field(description="Null withdraws an earlier decision")
    was: Any = Field(description="The category, status or priority that the person saw")
    batch: UUID = Field(description="Shared by all that one request or gesture decided")
    undoes: int | None
    undone: bool
    created_at: datetime


class DecisionPage(Paged):
    items: list[DecisionOut]


class DecisionFilter(BaseModel):
    user: Words = Field("", description="A maintainer's user name")
    batch: UUID | None = None
    since: Moment | None = None

    def condition(self) -> Q:
        given = {"user__username__iexact": self.user, "batch": self.batch, "created_at__gte": self.since}
        return Q(**{column: value for column, value in given.items() if value})


class Bulk(BaseModel, extra="forbid"):
    items: list[Words] = Field(
        min_length=1, max_length=decide.MAX_ITEMS, description="OWNER/NAME#NUMBER, or URLs", examples=[["ROCm/hip#1"]]
    )
    changes: Changes


class Decided(BaseModel):
    batch: UUID = Field(description="For undoing it")
    items: list[ItemOut]


class Undo(BaseModel, extra="forbid"):
    batch: UUID | None = None
    decisions: Annotated[list[Key], Field(min_length=1, max_length=decide.MAX_ITEMS)] | None = None

    @model_validator(mode="after")
    def _batch_or_decisions(self) -> Self:
        if (self.batch is None) == (self.decisions is None):
            raise ValueError("Give either batch or decisions.")
        return self


class Undone(BaseModel):
    undone: int = Field(description="How many decisions were still standing")
    items: list[ItemOut]


@router.get(f"{ITEM}/decisions", response=DecisionPage)
def item_history(request: HttpRequest, address: Path[ItemPath], paging: Query[Paging]) -> DecisionPage:
    """List an item's decisions, oldest first, even if GitHub has deleted it. Only a maintainer is shown notes."""
    return _page(request, address.ever_seen().decisions.all(), paging)


@router.get("/decisions", response=DecisionPage)
def list_decisions(request: HttpRequest, filters: Query[DecisionFilter], paging: Query[Paging]) -> DecisionPage:
    """List the decisions on all items, oldest first. Only a maintainer is shown notes."""
    return _page(request, Decision.objects.filter(filters.condition()), paging)


@router.post("/decisions", response=Decided)
def decide_in_bulk(request: HttpRequest, bulk: Bulk) -> Decided:
    """Records the changes on all of the items or, if one refuses them, on none."""
    items = referred_to(bulk.items, "items")
    batch = decide.decide(maintainer_of(request), items, bulk.changes)
    return Decided(batch=batch, items=_reloaded({item.id for item in items}))


@router.post("/decisions/undo", response=Undone)
def undo_decisions(request: HttpRequest, undo: Undo) -> Undone:
    """Strikes out a batch, or decisions by their ids. What anybody has decided since stands."""
    wanted = Q(batch=undo.batch) if undo.batch else Q(id__in=undo.decisions)
    lines = list(Decision.objects.filter(wanted).select_related("item__repository"))
    if unknown := set(undo.decisions or ()) - {line.id for line in lines}:
        raise HttpError(404, f"There is no decision {min(unknown)}.")
    if not lines:
        raise HttpError(404, f"There is no batch {undo.batch}.")
    undone = decide.undo(maintainer_of(request), lines)
    return Undone(undone=undone, items=_reloaded({line.item_id for line in lines}))


def _reloaded(keys: set[int]) -> list[ItemOut]:
    return listed(Item.objects.filter(id__in=keys).order_by("repository", "number"))


def _page(request: HttpRequest, lines: QuerySet[Decision], paging: Paging) -> DecisionPage:
    lines = visible_decisions(lines)
    if not user_of(request):
        lines = lines.exclude(field__in=PRIVATE_FIELDS).exclude(undoes__field__in=PRIVATE_FIELDS)
    page = paginate(request, lines.select_related("user", "item__repository", "undone_by"), paging, OLDEST_FIRST)
    return DecisionPage(count=page.count, next=page.next, items=[_decision_out(line) for line in page.rows])


def _decision_out(line: Decision) -> DecisionOut:
    named = {"item": str(line.item), "user": line.user.username}
    return DecisionOut.model_validate(
        vars(line) | named | {"undoes": line.undoes_id, "undone": hasattr(line, "undone_by")}
    )
