"""Put replies in the outbox, and take them out again. The dashboard and the API both come through here.

    replies = outbox.send(user, [Outgoing(item, Draft("Thanks!", ReplyAction.CLOSE), seen=updated_at_as_shown)])
    outbox.cancel(replies)

Whoever calls `send` must have shown the person the whole text, with `signature_of(user)` under it.
"""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from triage.drafts.markdown import ends_cleanly
from triage.drafts.reply import MAX_BODY_LENGTH, CloseReason, Draft, ReplyAction, signature, tidy
from triage.models import Item, Repository, User
from triage.models.github import token_holder
from triage.models.replies import SETTLING_TIME, UNDO_TIME, Reply, TokenOwner
from triage.models.request_memory import once_a_request
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.replies import new_activity

MAX_REPLIES = 100
REPEAT_WINDOW = timedelta(minutes=10)  # the same reply within it is a repeated request, not a second reply
State = Reply.State


class ReplyError(ValueError):
    """Why a reply cannot be sent or cancelled, in words for the person who tried."""


class NotOptedIn(ReplyError):
    pass


class ThreadChanged(ReplyError):
    """Something has happened that the person has not seen."""


@dataclass(frozen=True)
class Outgoing:
    item: Item
    draft: Draft
    seen: datetime | None = None  # the item's `updated_at` when the person read it; by default the one stored now


def why_not(repository: Repository) -> str:
    """Return why no reply can be sent to this repository, or nothing if one can."""
    config = repository.source.write_back
    if not config.replies or config.mode == "off":
        return f'Replies are off for {repository}. They need mode = "on" and replies = true under its write_back.'
    if config.mode == "on" and not (settings.GITHUB_TOKEN or settings.DEMO):
        return "Posting a reply needs a token. Set GITHUB_TOKEN and restart."
    return ""


@once_a_request
def token_owner() -> str:
    """Return the login under which replies appear, or nothing if it is not known."""
    return TokenOwner.objects.filter(holder=token_holder()).values_list("login", flat=True).first() or ""


def signature_of(user: User) -> str:
    """Return the line under this person's replies, which is empty if the token is their own."""
    if not user.has_trusted_handle:
        return signature("", user.username)
    return "" if token_owner().lower() == user.handle else signature(user.github_login, user.username)


def send(user: User, outgoing: Sequence[Outgoing]) -> list[Reply]:
    """Put all of the replies in the outbox, or raise a ReplyError and put none. They wait for Undo there."""
    if not 0 < len(outgoing) <= MAX_REPLIES:
        raise ReplyError(f"Send at least one reply, and {MAX_REPLIES} at most at a time.")
    batch = uuid.uuid4()
    with writing():
        replies = [_add(_new_reply(user, each, batch)) for each in outgoing]
        jobs.request("replies")
    return replies


def cancel(replies: Sequence[Reply]) -> list[Reply]:
    """Cancel those that have not gone yet, and return them. Raise an Overtaken if there is none."""
    with writing():
        current = list(Reply.objects.filter(id__in=[reply.id for reply in replies]).select_related("item__repository"))
        cancelled = [reply for reply in current if _cancel(reply)]
    if cancelled:
        return cancelled
    if any(reply.url or reply.in_flight or reply.state == State.POSTED for reply in current):
        raise ThreadChanged("It is too late: that has gone to GitHub.")
    raise ThreadChanged("There is no reply left to cancel.")


def held_for_restore(state: str) -> dict[str, object]:
    """Return the columns that keep a restored reply from being posted. The claim has the job look whether it was."""
    if State(state) != State.WAITING:
        return {}
    why = "It was still waiting when the backup was made, and a restore posts nothing."
    return {"state": State.HELD, "error": why, "claimed_at": timezone.now() - SETTLING_TIME}


def _cancel(reply: Reply) -> bool:
    if not (reply.is_stuck or (reply.state == State.WAITING and not reply.in_flight)):
        return False
    if reply.url:
        return reply.change(state=State.POSTED, error="The comment was posted, and the closing was cancelled.")
    return reply.change(state=State.CANCELLED, error=reply.error if reply.is_stuck else "")


def _new_reply(user: User, outgoing: Outgoing, batch: uuid.UUID) -> Reply:
    item = Item.objects.select_related("repository", "facts").get(id=outgoing.item.id)
    if reason := why_not(item.repository):
        raise NotOptedIn(reason)
    draft, body = outgoing.draft, _checked_body(outgoing.draft, item)
    closes_issue = draft.action == ReplyAction.CLOSE and item.kind == "issue"
    seen_at = min(outgoing.seen or item.updated_at, item.updated_at)
    return Reply(
        item=item,
        user=user,
        batch=batch,
        body=body,
        signature=signature_of(user) if body else "",
        action=draft.action,
        close_reason=(draft.close_reason or CloseReason.COMPLETED) if closes_issue else "",
        state=State.DRY_RUN if item.repository.source.write_back.mode == "dry_run" else State.WAITING,
        due_at=timezone.now() + UNDO_TIME,
        seen_at=seen_at,
        seen_open=item.state == "open",
        seen_head=item.thread.head_sha,
        seen_posts=new_activity.seen_posts(item.thread, seen_at),
    )


def _checked_body(draft: Draft, item: Item) -> str:
    body = tidy(draft.body)
    if not body and draft.action != ReplyAction.CLOSE:
        raise ReplyError(f"The reply to {item} is empty.")
    if len(body) > MAX_BODY_LENGTH:
        raise ReplyError(f"The reply to {item} is longer than {MAX_BODY_LENGTH:,} characters.")
    if not ends_cleanly(body):
        raise ReplyError(f"The reply to {item} has a code block or an HTML comment that is never closed.")
    return body


def _add(reply: Reply) -> Reply:
    """Store the reply, or return the same one that a double click or a repeated request has stored."""
    item = reply.item
    if same := _repeated(reply):
        return same
    if item.gone or not item.repository.active:
        raise ThreadChanged(f"{item} is no longer on GitHub, or among the sources.")
    if other := item.replies.waiting().exclude(user=reply.user).first():
        raise ThreadChanged(f"{other.user} has just sent a reply to {item}.")
    if happened := new_activity.stored_news(reply, item):
        raise ThreadChanged(f"{item}: {happened} since you looked.")
    if reply.closes and (item.state != "open" or item.replies.waiting().filter(action=reply.action).exists()):
        raise ThreadChanged(f"{item} is closed already, or about to be.")
    reply.save()
    return reply


def _repeated(reply: Reply) -> Reply | None:
    same = reply.item.replies.filter(
        user=reply.user, body=reply.body, action=reply.action, close_reason=reply.close_reason
    )
    since = max(filter(None, [timezone.now() - REPEAT_WINDOW, reply.item.reopened_at]))
    return same.waiting().first() or same.filter(state=State.POSTED, error="", created_at__gt=since).first()
