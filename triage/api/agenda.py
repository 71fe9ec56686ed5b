"""A project's agenda, and its calls."""

from datetime import datetime

from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import maintainer_of
from triage.api.item_lookup import Key
from triage.api.item_schemas import ItemOut, listed
from triage.api.paging import Paged, Paging, paginate
from triage.models.calls import Call
from triage.queries.agenda import MAX_ENTRIES, AgendaList, agenda
from triage.queries.agenda_markdown import agenda_markdown
from triage.queries.filters import ProjectName
from triage.queries.ordering import Order
from triage.records import Post
from triage.services.calls.mark_held import hold_call, undo_call

router = Router(tags=["Agenda"])


class AgendaPath(BaseModel):
    project: ProjectName = Field(examples=["OpenCL"])


class CallOut(BaseModel):
    id: int
    project: str
    user: str
    held_at: datetime
    undone_at: datetime | None


class CallPage(Paged):
    items: list[CallOut]


class AgendaEntry(BaseModel):
    item: ItemOut
    excerpt: str | None = Field(description="A few lines of its first place, unless that is a guess")
    resolution: Post | None = Field(description="The latest comment that records what a call made of it")
    change: str | None = Field(description="What happened since the last call")
    flagged_again: str | None = Field(description="The label for discussion, if it came after the decided status")
    note: str | None = Field(description="Its latest note. Only a maintainer gets it")


class AgendaPart(BaseModel):
    title: str
    count: int
    entries: list[AgendaEntry] = Field(description=f"The first {MAX_ENTRIES}")


class AgendaOut(BaseModel):
    project: str
    last_call: CallOut | None
    since: datetime
    for_discussion: AgendaPart
    awaiting_consent: AgendaPart
    new_reports: AgendaPart
    changed: AgendaPart
    older_reports: int = Field(description="How many reports from before `since` still need triage")
    gaps: list[str] = Field(description="Why the lists may be incomplete")
    markdown: str = Field(description="The same, for the minutes")


@router.get("/agenda/{project}", response=AgendaOut)
def get_agenda(request: HttpRequest, address: Path[AgendaPath]) -> AgendaOut:
    """What the project's next call should look at. An item appears in one part only."""
    found = agenda(address.project)
    return AgendaOut(
        project=found.project,
        last_call=found.last_call and _call(found.last_call),
        since=found.since,
        for_discussion=_part(found.for_discussion),
        awaiting_consent=_part(found.awaiting_consent),
        new_reports=_part(found.new_reports),
        changed=_part(found.changed),
        older_reports=found.older_reports.total,
        gaps=found.gaps,
        markdown=agenda_markdown(found),
    )


@router.get("/agenda/{project}/calls", response=CallPage)
def list_calls(request: HttpRequest, address: Path[AgendaPath], paging: Query[Paging]) -> CallPage:
    """Newest first, with those that were taken back."""
    calls = Call.objects.filter(project=address.project).select_related("user")
    page = paginate(request, calls, paging, Order("held_at", descending=True))
    return CallPage(count=page.count, next=page.next, items=[_call(call) for call in page.rows])


@router.post("/agenda/{project}/calls", response=CallOut)
def mark_call_held(request: HttpRequest, address: Path[AgendaPath]) -> CallOut:
    """The next agenda starts from now. Within an hour of the last call, this gives that call."""
    return _call(hold_call(maintainer_of(request), address.project)[0])


@router.post("/calls/{call}/undo", response=CallOut)
def take_back_call(request: HttpRequest, call: Path[Key]) -> CallOut:
    """The agenda goes back to the call before."""
    if not (found := Call.objects.filter(id=call).first()):
        raise HttpError(404, f"There is no call {call}.")
    undo_call(found)
    return _call(found)


def _call(call: Call) -> CallOut:
    return CallOut.model_validate(vars(call) | {"user": call.user.username})


def _part(part: AgendaList) -> AgendaPart:
    entries = [
        AgendaEntry(
            item=item,
            excerpt=entry.excerpt.text if entry.excerpt else None,
            resolution=entry.resolution,
            change=entry.change or None,
            flagged_again=entry.flagged_again or None,
            note=entry.note.value if entry.note else None,
        )
        for entry, item in zip(part.entries, listed(entry.item for entry in part.entries), strict=True)
    ]
    return AgendaPart(title=part.title, count=part.total, entries=entries)
