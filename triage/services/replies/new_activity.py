"""What somebody else has done to a thread since a reply's sender looked at it. Labels and bots do not count."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from triage.drafts.reply import keys_in
from triage.github.replying import LivePost
from triage.models import Item
from triage.models.replies import Reply
from triage.records import Post, Thread
from triage.status.conversation import names
from triage.vocabulary import is_bot

PUSHED, REOPENED = "Its author has pushed", "It has been reopened"


def seen_posts(thread: Thread, seen_at: datetime) -> list[int] | None:
    """Return what `Reply.seen_posts` holds. Times alone tell posts apart, and survive edits and renamed accounts."""
    if {"comments", "reviews"} & set(thread.unread):
        return None
    posts, saw_all = (*thread.comments, *thread.reviews), seen_at >= thread.updated_at
    return [_second(post.created_at) for post in posts if saw_all or post.created_at <= seen_at]


def stored_news(reply: Reply, item: Item) -> str:
    """Return the news that has been collected already, as the start of a sentence, or nothing."""
    if not item.turned_at or item.turned_at <= reply.seen_at:
        return _comments(reply, [*item.thread.comments, *item.thread.reviews])
    if item.state != "open":
        return _ended(item.thread)
    return REOPENED if item.reopened_at and item.reopened_at > reply.seen_at else PUSHED


def live_news(reply: Reply, thread: Thread, posts: Sequence[LivePost], head: str, reopened: bool) -> str:
    """Return the news that GitHub shows at this moment, as the start of a sentence, or nothing."""
    is_open = thread.state == "open"
    if reply.seen_open and not is_open:
        return _ended(thread)
    if reopened or is_open != reply.seen_open:
        return REOPENED
    if reply.seen_head and head != reply.seen_head:
        return PUSHED
    return _comments(reply, posts)


def _ended(thread: Thread) -> str:
    return f"It has been {thread.state}"


def _comments(reply: Reply, posts: Iterable[Post | LivePost]) -> str:
    """The sender's own comments are no news, unless one says what this reply would say again."""
    own = Reply.objects.filter(item=reply.item, user=reply.user).exclude(body=reply.body)
    own_keys = {reply.key, *own.values_list("key", flat=True)}
    authors = []
    for post in _unseen(reply, posts):
        keys = keys_in(post.body)
        by_sender = keys & own_keys if keys else (post.author or "").lower() == reply.user.handle
        if not (by_sender or post.hidden or is_bot(post.author, reply.item.repository.source)):
            authors.append(post.author)
    return f"{names(authors)} commented" if authors else ""


def _unseen(reply: Reply, posts: Iterable[Post | LivePost]) -> Iterator[Post | LivePost]:
    seen = Counter(reply.seen_posts or ())
    for post in posts:
        seen[_second(post.created_at)] -= 1
        if post.created_at > reply.seen_at if reply.seen_posts is None else seen[_second(post.created_at)] < 0:
            yield post


def _second(moment: datetime) -> int:
    return int(moment.timestamp())
