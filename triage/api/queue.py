"""What the queue has beside its items: the counts of its filters, saved views, and the search for a place."""

from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import PRIVATE, maintainer_of
from triage.api.item_lookup import Key
from triage.api.limits import MAX_PAGE_SIZE
from triage.input_text import Storable
from triage.models.sources import all_sources
from triage.models.views import SavedView
from triage.queries.facets import facets
from triage.queries.filters import ItemFilter, SourceName, Words
from triage.queries.sections import search_sections
from triage.services.people.saved_views import MAX_NAME_LENGTH, ViewError, save_view

router = Router(tags=["Queue"])


class Counts(BaseModel):
    count: int
    counts: dict[str, dict[str, int]] = Field(description="By filter and value, with all the other filters applied")


class SectionSearch(BaseModel):
    q: Words = Field(min_length=1, description="Words of a heading, a path or an anchor")
    repo: list[SourceName] = []
    limit: int = Field(20, ge=1, le=MAX_PAGE_SIZE)


class FoundSection(BaseModel):
    """A section, in the form that `add_place` takes."""

    repo: str
    commit: str
    path: str
    section: str
    anchor: str | None
    start_line: int
    end_line: int


class FoundSections(BaseModel):
    items: list[FoundSection]


class NewView(BaseModel, extra="forbid"):
    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    query: Storable = Field(
        max_length=4000, description="As in the queue's address", examples=["project=HIP&kind=pull"]
    )


class ViewOut(BaseModel, from_attributes=True):
    id: int
    name: str
    query: str


class Views(BaseModel):
    items: list[ViewOut]


@router.get("/counts", response=Counts)
def count_items(request: HttpRequest, filters: Query[ItemFilter]) -> Counts:
    """How many items each value of a filter would give."""
    found = facets(filters)
    counts = {
        name: {
            str(value).lower() if isinstance(value, bool) else value or "none": size for value, size in sizes.items()
        }
        for name, sizes in found.counts.items()
    }
    return Counts(count=found.total, counts=counts)


@router.get("/sections", response=FoundSections)
def find_sections(request: HttpRequest, search: Query[SectionSearch]) -> FoundSections:
    """Sections of the docs as they are today, best first."""
    found = search_sections(search.q, search.repo or list(all_sources()))[: search.limit]
    places = [vars(each) | {"section": each.heading, "anchor": each.anchor or None} for each in found]
    return FoundSections(items=[FoundSection.model_validate(place) for place in places])


@router.get("/views", response=Views, auth=PRIVATE)
def list_views(request: HttpRequest) -> Views:
    """Your saved views of the queue."""
    return Views(items=[ViewOut.model_validate(view) for view in maintainer_of(request).views.all()])


@router.post("/views", response=ViewOut)
def save_a_view(request: HttpRequest, view: NewView) -> SavedView:
    """It replaces one of the same name."""
    try:
        return save_view(maintainer_of(request), view.name, view.query)
    except ViewError as error:
        raise HttpError(422, str(error)) from None


@router.delete("/views/{key}", response={204: None})
def delete_view(request: HttpRequest, key: Path[Key]) -> None:
    if not maintainer_of(request).views.filter(id=key).delete()[0]:
        raise HttpError(404, f"You have no view {key}.")
