"""An item's comments and reviews, as its page shows them."""

from typing import Any, NamedTuple

from django.http import HttpRequest

from triage.models import Item
from triage.records import Post
from triage.status.conversation import is_bot, is_maintainer

LATEST_POSTS = 20
VERDICTS = {"APPROVED": "Approved", "CHANGES_REQUESTED": "Requested changes", "DISMISSED": "Review dismissed"}


class ShownPost(NamedTuple):
    post: Post
    role: str
    verdict: str


def conversation_context(request: HttpRequest, item: Item) -> dict[str, Any]:
    posts = _conversation(item)
    shown = posts if "whole" in request.GET else posts[-LATEST_POSTS:]
    return {"posts": shown, "earlier": len(posts) - len(shown)}


def _conversation(item: Item) -> list[ShownPost]:
    posts = sorted(item.thread.comments + item.thread.reviews, key=lambda post: post.created_at)
    shown = [ShownPost(post, _role(item, post), VERDICTS.get(post.verdict, "")) for post in posts]
    return [one for one in shown if one.post.body.strip() or one.verdict]


def _role(item: Item, post: Post) -> str:
    source = item.repository.source
    if is_bot(post.author, source):
        return "Bot"
    if post.author and post.author == item.author:
        return "Author"
    return "Maintainer" if is_maintainer(post.author, post.association, source) else ""
