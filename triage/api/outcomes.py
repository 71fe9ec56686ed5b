"""What calls decided: outcomes, the actions that they leave, minutes, and what items still wait for."""

from datetime import date, datetime
from uuid import UUID

from django.http import HttpRequest
from ninja import Body, Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.agenda import AgendaPath
from triage.api.item_lookup import ITEM, ItemPath, Key
from triage.api.paging import Paged, Paging, paginate
from triage.models.blockers import Blocker
from triage.queries import outcomes as queries
from triage.queries.blockers import blocked_items
from triage.queries.filters import Words
from triage.queries.minutes import Minutes, held_calls, search_outcomes
from triage.queries.ordering import Order
from triage.services.calls.outcomes import set_done
from triage.vocabulary import BlockerKind, OutcomeKind

router = Router(tags=["Agenda"])


class CallOutcomeOut(BaseModel):
    id: int
    batch: UUID = Field(description="For POST /topics/undo")
    topic: int
    title: str
    items: list[str]
    kind: OutcomeKind
    verdict: str = Field(description="The kind, owner and deferral in words")
    sentence: str
    owner: str | None
    until_date: date | None
    until_version: str | None
    user: str
    created_at: datetime
    done_at: datetime | None = Field(description="When somebody said that its action is done")


class CallOutcomePage(Paged):
    items: list[CallOutcomeOut]


class CallOutcomeList(BaseModel):
    items: list[CallOutcomeOut]


class OutcomeQuery(Paging):
    q: Words = Field("", description="Words, a name or `#12`. A maintainer also finds words of the notes")
    kind: list[OutcomeKind] = []
    open: bool = Field(False, description="Only the actions that are still open")


class ActionPatch(BaseModel):
    done: bool


class MinutesOut(BaseModel):
    project: str
    day: date
    outcomes: list[CallOutcomeOut]
    unanswered: list[str] = Field(description="The items whose `draft_reply` still has to tell them of the call")
    markdown: str


class BlockerOut(BaseModel):
    kind: BlockerKind
    label: str | None
    link: str | None
    state: Blocker.Progress
    ended_at: datetime | None


class BlockedItemOut(BaseModel):
    item: str
    title: str
    landed_at: datetime | None = Field(description="When all that it waited for had landed")
    blockers: list[BlockerOut]


class BlockedItemList(BaseModel):
    items: list[BlockedItemOut]


@router.get("/agenda/{project}/outcomes", response=CallOutcomePage)
def list_outcomes(request: HttpRequest, address: Path[AgendaPath], query: Query[OutcomeQuery]) -> CallOutcomePage:
    """What the project's calls decided, newest first."""
    found = search_outcomes(address.project, query.q)
    found = found.filter(kind__in=query.kind) if query.kind else found
    page = paginate(request, found.open_actions() if query.open else found, query, Order("created_at", descending=True))
    return CallOutcomePage(
        count=page.count, next=page.next, items=list(map(outcome_out, queries.with_items(page.rows)))
    )


@router.get(f"{ITEM}/outcomes", response=CallOutcomeList)
def list_outcomes_of_item(request: HttpRequest, address: Path[ItemPath]) -> CallOutcomeList:
    """What calls decided on it, or on other items about its passage, newest first."""
    return CallOutcomeList(items=list(map(outcome_out, queries.decided_about([address.item()]))))


@router.patch("/outcomes/{outcome}", response=CallOutcomeOut)
def finish_action(request: HttpRequest, outcome: Path[Key], patch: Body[ActionPatch]) -> CallOutcomeOut:
    """Says that its action is done, or open again."""
    if not (found := queries.outcomes().filter(id=outcome).first()):
        raise HttpError(404, f"There is no outcome {outcome}.")
    set_done(found, patch.done)
    return outcome_out(queries.with_items([found])[0])


@router.get("/calls/{call}/minutes", response=MinutesOut)
def get_minutes(request: HttpRequest, call: Path[Key]) -> MinutesOut:
    """The outcomes that were recorded between the call before and this one's being marked as held."""
    if not (found := held_calls().filter(id=call).first()):
        raise HttpError(404, f"There is no call {call}.")
    minutes = Minutes(found.project, found)
    return MinutesOut(
        project=found.project,
        day=minutes.day,
        outcomes=list(map(outcome_out, minutes.outcomes)),
        unanswered=[str(item) for item in queries.unanswered(minutes.outcomes)],
        markdown=minutes.markdown,
    )


@router.get("/agenda/{project}/blockers", response=BlockedItemList)
def list_blockers(request: HttpRequest, address: Path[AgendaPath]) -> BlockedItemList:
    """Open items that wait for a conformance test, an implementation or ratification. Those that can go on lead."""
    return BlockedItemList(
        items=[
            BlockedItemOut(
                item=str(each.item),
                title=each.item.title,
                landed_at=each.landed_at,
                blockers=[
                    BlockerOut.model_validate(vars(one) | {"label": one.label or None, "link": one.link or None})
                    for one in each.blockers
                ],
            )
            for each in blocked_items(address.project)
        ]
    )


def outcome_out(shown: queries.ShownOutcome) -> CallOutcomeOut:
    outcome = shown.outcome
    named = {
        "batch": outcome.key,
        "topic": outcome.topic_id,
        "title": shown.title,
        "items": [str(item) for item in shown.items],
        "verdict": shown.ruling.verdict,
        "owner": outcome.owner_name or None,
        "until_version": outcome.until_version or None,
        "user": outcome.user.username,
    }
    return CallOutcomeOut.model_validate(vars(outcome) | named)
