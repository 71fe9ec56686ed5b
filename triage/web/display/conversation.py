"""An item's comments and reviews, as many at a time as a page can show quickly."""

from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from django.http import HttpRequest

from triage.models import Item
from triage.records import Post
from triage.sources.maintainers import is_maintainer
from triage.vocabulary import is_bot
from triage.web.display.markdown import render_markdown

LATEST_POSTS = 20
# A page ends with the post that reaches one of these limits, and links to the posts before it.
MAX_PAGE_POSTS = 200
MAX_PAGE_STEPS = 15_000  # of the Markdown parser
MAX_PAGE_BYTES = 500_000
REVIEW_BADGES = {"APPROVED": "Approved", "CHANGES_REQUESTED": "Requested changes", "DISMISSED": "Review dismissed"}


class ShownPost(NamedTuple):
    post: Post
    role: str
    review_badge: str
    html: str  # empty for a post that is hidden on GitHub


def conversation_context(request: HttpRequest, item: Item) -> dict[str, Any]:
    """Return the latest posts. `?whole` asks for as many as fit, and `?before=N` for the latest of the first N."""
    posts = _posts(item)
    wanted = posts[: _before(request)]
    limit = MAX_PAGE_POSTS if "whole" in request.GET else LATEST_POSTS
    shown = _latest_that_fit(item, wanted[-limit:])
    earlier = len(wanted) - len(shown)
    # The usual thread fits on one page, so its link keeps the latest posts in sight.
    more_would_fit = len(shown) == LATEST_POSTS and "whole" not in request.GET
    return {
        "posts": shown,
        "earlier": earlier,
        "earlier_query": "whole" if more_would_fit else f"whole&before={earlier}",
        "later": len(posts) - len(wanted),
    }


def _before(request: HttpRequest) -> int | None:
    if "before" not in request.GET:
        return None
    try:
        return max(int(request.GET["before"]), 1)
    except ValueError:
        raise BadRequest("`before` must be a number of comments.") from None


def _posts(item: Item) -> list[Post]:
    """Return the posts that have something to show, oldest first."""
    posts = sorted(item.thread.comments + item.thread.reviews, key=lambda post: post.created_at)
    return [post for post in posts if post.hidden or post.verdict in REVIEW_BADGES or post.body.strip()]


def _latest_that_fit(item: Item, posts: list[Post]) -> list[ShownPost]:
    shown, steps, size = [], 0, 0
    for post in reversed(posts):
        rendered = render_markdown("" if post.hidden else post.body)
        shown.append(ShownPost(post, _role(item, post), REVIEW_BADGES.get(post.verdict, ""), rendered.html))
        steps += rendered.steps
        size += len(rendered.html.encode())
        if steps >= MAX_PAGE_STEPS or size >= MAX_PAGE_BYTES:
            break
    return shown[::-1]


def _role(item: Item, post: Post) -> str:
    source = item.repository.source
    if is_bot(post.author, source):
        return "Bot"
    if post.author and post.author == item.author:
        return "Author"
    return "Maintainer" if is_maintainer(post.author, post.association, source) else ""
