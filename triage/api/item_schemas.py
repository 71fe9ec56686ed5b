"""An item as every route lists it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import prefetch_related_objects
from pydantic import BaseModel, Field, SkipValidation

from triage.models import Analysis, Item, Place
from triage.models.items import UNTIL_ACTIVITY, with_repositories
from triage.models.visibility import visible_places
from triage.queries.redaction import redact
from triage.records import Kind, places_note
from triage.vocabulary import Category, Priority, Status, Turn


@dataclass
class PlaceOut:
    """Commit, section and lines are null when only the file is known. A pull request's lines are before its change."""

    repo: str
    commit: str | None
    path: str
    section: str | None
    anchor: str | None
    start_line: int | None
    end_line: int | None
    reason: str
    weak: Annotated[bool, Field(description="A guess, on little evidence")]
    source: Literal["model", "person"]


class ItemOut(BaseModel):
    project: str
    repo: str
    number: int
    kind: Kind
    title: str
    url: str = Field(description="On GitHub")
    author: str | None
    state: Literal["open", "closed"] = Field(description="A merged pull request is closed")
    analysis: Literal["done", "pending", "failed"] = Field(description="Unless it is done, the category may be null")
    category: Category | None
    category_source: Literal["model", "person"]
    confidence: float | None = Field(description="The model's, in its own label")
    reasons: list[str] = Field(description="For the model's label")
    model_category: Category | None = Field(description="The model's label, whatever a person has decided")
    doubtful: bool
    status: Status
    status_source: Literal["rules", "person"]
    status_reason: str
    turn: Turn
    waiting_since: datetime | None
    stale: bool
    priority: Priority | None
    owner: str | None = Field(description="The maintainer who took it")
    assignees: list[str] = Field(description="On GitHub")
    duplicate_of: str | None
    backport_of: str | None
    snooze: str | None = Field(description="A date or `activity`, while it is snoozed")
    places: SkipValidation[list[PlaceOut]] = Field(description="Best first")  # a pull request can have thousands
    places_note: str | None = Field(description="Says that no passage was found, when every place is a guess")
    fixes: list[str]
    fixed_by: list[str] = Field(description="Open and merged pull requests")
    created_at: datetime
    updated_at: datetime = Field(description="On GitHub")
    closed_at: datetime | None
    changed_at: datetime = Field(description="Here, by GitHub, the analysis or a decision")


def listed(items: Iterable[Item]) -> list[ItemOut]:
    """Turn items into their API form, in a number of queries that does not grow with them."""
    rows = redact(with_repositories(items))
    prefetch_related_objects(rows, "owner", "duplicate_of__repository", "original__repository")
    labels = dict(Analysis.objects.filter(item__in=rows).values_list("item", "label_json"))
    places = defaultdict(list)
    keys = [field.name for field in fields(PlaceOut)]
    visible = Place.objects.filter(visible_places(), item__in=rows)
    for row in visible.order_by("item", "rank").values_list("item", *keys):
        places[row[0]].append(PlaceOut(*row[1:]))
    return [ItemOut.model_validate(_fields(item, labels.get(item.id) or {}, places[item.id])) for item in rows]


def _fields(item: Item, label: dict[str, Any], places: list[PlaceOut]) -> dict[str, Any]:
    return vars(item) | {
        "project": item.repository.project,
        "repo": item.repository.name,
        "url": item.url,
        "author": item.author or None,
        "analysis": item.analysis_state,
        "category": item.category or None,
        "reasons": label.get("reasons", []),
        "model_category": label.get("category"),
        "stale": item.stale,
        "priority": item.priority or None,
        "owner": item.owner and item.owner.username,
        "duplicate_of": item.duplicate_of and str(item.duplicate_of),
        "backport_of": item.original and str(item.original),
        "snooze": _snooze(item),
        "places": places,
        "places_note": places_note(place.weak for place in places) if item.category else None,
    }


def _snooze(item: Item) -> str | None:
    if not item.snoozed_until or not item.snoozed:
        return None
    return "activity" if item.snoozed_until == UNTIL_ACTIVITY else item.snoozed_until.date().isoformat()
