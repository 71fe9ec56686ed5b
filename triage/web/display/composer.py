"""The box in which a reply is read, edited and sent: what it starts with, and how its form is read."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.http import QueryDict
from django.utils import timezone

from triage.drafts.reply import CloseReason, Draft, ReplyAction, keys_in
from triage.models import Item, User
from triage.models.replies import Reply
from triage.queries.drafts import Drafts, drafts_of
from triage.records import Post
from triage.services.replies import outbox
from triage.status import Conversation
from triage.vocabulary import Status

MAX_NEWS = 3
UNDONE_IS_KEPT_FOR = timedelta(hours=1)
# What a reply does besides commenting, as one choice of a form.
ISSUE_ENDINGS = {
    "comment": "Leave it open",
    CloseReason.COMPLETED.value: "Close as completed",
    CloseReason.NOT_PLANNED.value: "Close as not planned",
    CloseReason.DUPLICATE.value: "Close as a duplicate",
}
PULL_ENDINGS = {"comment": "Leave it open", "close": "Close it"}


@dataclass(frozen=True)
class Composer:
    item: Item
    drafts: Drafts
    waiting: list[Reply]
    earlier: Reply | None  # one that was held, refused or undone, and whose text comes back
    why_not: str  # it cannot be posted from here

    @cached_property
    def draft(self) -> Draft:
        if reply := self.earlier:
            action = ReplyAction(reply.action) if self.item.state == "open" else ReplyAction.COMMENT
            reason = CloseReason(reply.close_reason) if reply.close_reason else None
            return Draft("" if reply.url else reply.body, action, reason)
        return self.drafts.chosen or Draft("")

    @property
    def news(self) -> list[Post]:
        """The latest of what others have said since a reply that was held."""
        if not self.earlier or self.earlier.state != Reply.State.HELD:
            return []
        posts = Conversation(self.item.thread, self.item.repository.source).after(self.earlier.seen_at)
        return [post for post in posts if post.body and self.earlier.key not in keys_in(post.body)][-MAX_NEWS:]

    @cached_property
    def ending(self) -> str:
        return ending_of(self.draft)

    @property
    def endings(self) -> dict[str, str]:
        if self.item.state != "open":
            return {"comment": "Only comment"}
        return PULL_ENDINGS if self.item.kind == "pull" else ISSUE_ENDINGS

    @property
    def templates(self) -> list[tuple[str, str, str]]:
        return [(title, draft.body, ending_of(draft)) for title, draft in self.drafts.by_title.items()]

    @property
    def is_next_step(self) -> bool:
        """Whether replying is what the item waits for, so that the box starts open."""
        asks_or_closes = self.ending != "comment" or self.item.status == Status.NEEDS_INFO
        return bool(self.earlier or (self.drafts.chosen and asks_or_closes))

    @property
    def needs_checking(self) -> bool:
        """Whether it names a fix that nobody has linked or accepted."""
        return self.ending != "comment" and any(not fix.certain for fix in self.drafts.evidence.fixes)

    @property
    def dry_run(self) -> bool:
        return self.item.repository.source.write_back.mode == "dry_run"


def composer_for(item: Item, user: User) -> Composer:
    return composers_for([item], user)[0]


def composers_for(items: list[Item], user: User) -> list[Composer]:
    return [_composer(item, drafts, user) for item, drafts in zip(items, drafts_of(items, user), strict=True)]


def _composer(item: Item, drafts: Drafts, user: User) -> Composer:
    replies = list(item.replies.all())
    waiting = [reply for reply in replies if reply.state == Reply.State.WAITING]
    earlier = next((reply for reply in reversed(replies) if reply.is_stuck), None)
    if not earlier and replies and _was_just_undone(replies[-1], user):
        earlier = replies[-1]
    return Composer(item, drafts, waiting, earlier, outbox.why_not(item.repository))


def signing(user: User) -> dict[str, str]:
    """Return what a page with a composer says of the name under which replies appear."""
    return {"signature": outbox.signature_of(user), "token_owner": outbox.token_owner()}


def ending_of(draft: Draft) -> str:
    return "comment" if draft.action == ReplyAction.COMMENT else draft.close_reason or "close"


def draft_in(form: QueryDict, suffix: str = "") -> Draft:
    """Read the fields `body` and `ending`, each with this suffix. Raise a ReplyError for an unknown ending."""
    body, ending = form.get(f"body{suffix}", ""), form.get(f"ending{suffix}", "")
    if ending not in ISSUE_ENDINGS | PULL_ENDINGS:
        raise outbox.ReplyError("Choose whether the reply closes the thread.")
    if ending in PULL_ENDINGS:
        return Draft(body, ReplyAction(ending))
    return Draft(body, ReplyAction.CLOSE, CloseReason(ending))


def _was_just_undone(reply: Reply, user: User) -> bool:
    """One that was discarded after being held has an error."""
    undone = reply.state == Reply.State.CANCELLED and not reply.error
    return undone and reply.user_id == user.id and timezone.now() - reply.created_at < UNDONE_IS_KEPT_FOR
