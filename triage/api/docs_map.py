"""The docs map. Its counts are of open items that are not snoozed, and leave out weak guesses."""

from django.http import HttpRequest
from ninja import Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.limits import MAX_PAGE_SIZE
from triage.api.stats import Figure, figure
from triage.queries import docs_map, hotspots
from triage.queries.filters import ProjectName, SourceName, Words
from triage.queries.hotspots import Hotspot
from triage.queries.linked_counts import QUEUE, narrow

router = Router(tags=["Docs map"])


class MapAddress(BaseModel):
    repo: SourceName = Field(examples=["ROCm/hip"])
    path: Words = Field("", description="A file or folder; by default, all of the source's docs")


class HottestFilter(BaseModel):
    project: list[ProjectName] = []
    limit: int = Field(10, ge=1, le=MAX_PAGE_SIZE)


class SpotOut(BaseModel):
    repo: str
    path: str
    section: str | None = Field(description="A heading path, or null for a file or folder")
    issues: Figure
    pulls: Figure | None = Field(description="Null among the hottest sections, which issues alone decide")


class EntryOut(SpotOut):
    folder: bool
    files: int = Field(description="At the tip: 0 for what has gone or is yet to be added, and without a mirror")
    lines: int


class PartOut(SpotOut):
    lines: list[tuple[int, int]] = Field(description="First and last, for each time that the heading is at the tip")


class MapOut(SpotOut):
    folder: bool
    mirrored: bool = Field(description="If not, only what open items point at is known")
    items: Figure = Field(description="The issues and the pull requests")
    entries: list[EntryOut] = Field(description="A folder's folders and files")
    sections: list[PartOut] = Field(description="A file's sections, in order")


class Hottest(BaseModel):
    sections: list[SpotOut]


@router.get("/map", response=MapOut)
def get_map(request: HttpRequest, address: Query[MapAddress]) -> MapOut:
    """A folder or file of the docs, with what is in it. Counts leave out snoozed items and weak guesses."""
    found = docs_map.look_up(address.repo, address.path.strip("/"), only_counts=True)
    if not found:
        raise HttpError(404, "The docs have no such file or folder, and no item points at one.")
    entries = found.entries if isinstance(found, docs_map.Folder) else []
    parts = found.parts if isinstance(found, docs_map.File) else []
    return MapOut(
        **vars(_spot(request, found.spot)),
        folder=isinstance(found, docs_map.Folder),
        mirrored=found.mirrored,
        items=figure(request, found.spot.items),
        entries=[
            EntryOut(**vars(_spot(request, each.spot)), folder=each.is_folder, files=each.files, lines=each.lines)
            for each in entries
        ],
        sections=[PartOut(**vars(_spot(request, part.spot)), lines=part.spans) for part in parts],
    )


@router.get("/map/hottest", response=Hottest)
def get_hottest_sections(request: HttpRequest, filters: Query[HottestFilter]) -> Hottest:
    """The sections with the most open issues."""
    spots = hotspots.hottest_sections(narrow(QUEUE, project=filters.project), filters.limit)
    return Hottest(sections=[_spot(request, spot) for spot in spots])


def _spot(request: HttpRequest, spot: Hotspot) -> SpotOut:
    issues, pulls = figure(request, spot.issues), figure(request, tally) if (tally := spot.pulls) else None
    return SpotOut(repo=spot.repo, path=spot.path, section=spot.section or None, issues=issues, pulls=pulls)
