"""Sending replies, following them, and cancelling them."""

from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Path, Query, Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel, Field, model_validator

from triage.api.access import PRIVATE, maintainer_of, user_of
from triage.api.item_lookup import ITEM, ItemPath, Key, referred_to
from triage.api.paging import Paged, Paging, paginate
from triage.drafts.reply import MAX_BODY_LENGTH, CloseReason, Draft, ReplyAction
from triage.models.replies import Reply
from triage.models.visibility import present_items
from triage.queries.filters import Moment, Words
from triage.queries.ordering import Order
from triage.services.replies import outbox

router = Router(tags=["Replies"])
OLDEST_FIRST = Order("created_at")


class DraftIn(BaseModel, extra="forbid"):
    body: Annotated[str, Field(max_length=MAX_BODY_LENGTH, description="Markdown. It may be empty if it closes")]
    action: ReplyAction = ReplyAction.COMMENT
    close_reason: CloseReason | None = Field(None, description="Of an issue, by default `completed`")

    @model_validator(mode="after")
    def _reason_only_for_closing(self) -> Self:
        if self.close_reason and self.action != ReplyAction.CLOSE:
            raise ValueError("close_reason needs the action close.")
        return self

    @property
    def draft(self) -> Draft:
        return Draft(self.body, self.action, self.close_reason)


class ReplyIn(DraftIn):
    seen: Moment | None = Field(None, description="The item's `updated_at` when you read it; by default that of now")


class AddressedReply(ReplyIn):
    item: Words = Field(description="OWNER/NAME#NUMBER, or a URL", examples=["ROCm/hip#1"])


class RepliesIn(BaseModel, extra="forbid"):
    replies: list[AddressedReply] = Field(min_length=1, max_length=outbox.MAX_REPLIES)


class ReplyOut(BaseModel):
    id: int
    item: str
    user: str
    body: str
    signature: str = Field(description="The line under the body that names the sender, unless the token is theirs")
    action: ReplyAction
    close_reason: CloseReason | None
    state: Reply.State
    url: str | None = Field(description="Of the comment, as soon as it is on GitHub")
    error: str | None = Field(description="Why it is held, has failed or is late")
    batch: UUID
    created_at: datetime


class ReplyPage(Paged):
    items: list[ReplyOut]


class SentReplies(BaseModel):
    items: list[ReplyOut]


class ReplyPath(ItemPath):
    id: Key


class ReplyFilter(BaseModel):
    state: list[Reply.State] = []


@router.post(f"{ITEM}/replies", response={202: ReplyOut})
def send_reply(request: HttpRequest, address: Path[ItemPath], reply: ReplyIn) -> Status[ReplyOut]:
    """It waits ten seconds, and is then posted once. 403 without the opt-in, and 409 if there is news since `seen`."""
    [sent] = outbox.send(maintainer_of(request), [outbox.Outgoing(address.item(), reply.draft, reply.seen)])
    return Status(202, _reply_out(sent))


@router.get(f"{ITEM}/replies", response=ReplyPage)
def item_replies(request: HttpRequest, address: Path[ItemPath], paging: Query[Paging]) -> ReplyPage:
    """Oldest first. Only a maintainer is shown those that have not been posted, or whose item is gone."""
    if user_of(request):
        return _page(request, address.ever_seen().replies.all(), paging)
    return _page(request, address.item().replies.filter(state=Reply.State.POSTED), paging)


@router.delete(f"{ITEM}/replies/{{id}}", response=ReplyOut)
def cancel_reply(request: HttpRequest, address: Path[ReplyPath]) -> ReplyOut:
    """Cancels one that is waiting, held or failed. One that has gone to GitHub is a 409."""
    if not (reply := address.ever_seen().replies.filter(id=address.id).first()):
        raise HttpError(404, f"This item has no reply {address.id}.")
    return _reply_out(outbox.cancel([reply])[0])


@router.post("/replies", response={202: SentReplies})
def send_replies(request: HttpRequest, sent: RepliesIn) -> Status[SentReplies]:
    """Sends all of the replies or, if one is refused, none."""
    outgoing = [outbox.Outgoing(referred_to([each.item], "replies")[0], each.draft, each.seen) for each in sent.replies]
    return Status(202, SentReplies(items=list(map(_reply_out, outbox.send(maintainer_of(request), outgoing)))))


@router.get("/replies", response=ReplyPage, auth=PRIVATE)
def list_replies(request: HttpRequest, filters: Query[ReplyFilter], paging: Query[Paging]) -> ReplyPage:
    """The outbox, oldest first."""
    replies = Reply.objects.filter(present_items())
    return _page(request, replies.filter(state__in=filters.state) if filters.state else replies, paging)


def _page(request: HttpRequest, replies: QuerySet[Reply], paging: Paging) -> ReplyPage:
    page = paginate(request, replies.select_related("user", "item__repository"), paging, OLDEST_FIRST)
    return ReplyPage(count=page.count, next=page.next, items=list(map(_reply_out, page.rows)))


def _reply_out(reply: Reply) -> ReplyOut:
    optional = {name: getattr(reply, name) or None for name in ("close_reason", "url", "error")}
    return ReplyOut.model_validate(vars(reply) | optional | {"item": str(reply.item), "user": reply.user.username})
