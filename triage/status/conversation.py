"""Who spoke in a thread, and in which role."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from triage.records import Post, Standing, Thread
from triage.sentences import gist
from triage.sources import Source
from triage.sources.maintainers import is_maintainer
from triage.status import phrases, speech_acts
from triage.vocabulary import OPEN_STATUSES, TURNS, Status, is_bot

MAX_REPLY_DELAY = timedelta(days=90)  # a later question revives the thread, and is for its author

_MAX_QUOTE_LENGTH = 160
# The agenda page looks for minutes in every thread that it lists, and anybody can write Markdown that is slow to parse.
MAX_POSTS_SEARCHED_FOR_MINUTES = 100
MAX_CHARACTERS_PARSED_FOR_MINUTES = 10_000


def first_response(thread: Thread, source: Source) -> datetime | None:
    """Return when a person other than the author first commented or reviewed."""
    conversation = Conversation(thread, source)
    return next((post.created_at for post in conversation.posts if not conversation.by_author(post)), None)


def last_resolution(thread: Thread, source: Source) -> Post | None:
    """Return the latest post with a call's minutes, whoever wrote it: a secretary need not be a member."""
    parsed = 0
    for post in reversed(Conversation(thread, source).posts[-MAX_POSTS_SEARCHED_FOR_MINUTES:]):
        if not phrases.may_be_minutes(post.body):
            continue
        if phrases.is_minutes(post.body):
            return post
        parsed += len(post.body)
        if parsed > MAX_CHARACTERS_PARSED_FOR_MINUTES:
            break
    return None


class Conversation:
    def __init__(self, thread: Thread, source: Source) -> None:
        self.thread = thread
        self.source = source

    @cached_property
    def visible_comments(self) -> list[Post]:
        """The comments that are not hidden on GitHub, including those of bots."""
        return [post for post in self.thread.comments if not post.hidden]

    @cached_property
    def posts(self) -> list[Post]:
        """People's comments and reviews that are not hidden on GitHub, oldest first."""
        posts = (*self.thread.comments, *self.thread.reviews)
        counted = [post for post in posts if not post.hidden and not self.by_bot(post)]
        return sorted(counted, key=lambda post: post.created_at)

    @property
    def from_maintainer(self) -> bool:
        return is_maintainer(self.thread.author, self.thread.association, self.source)

    @property
    def waiting_since(self) -> datetime:
        """A maintainer's last post, or the first one after it. Further pings do not restart the clock."""
        answers = [post.created_at for post in self.posts if self.by_maintainer(post)]
        if not answers:
            return self.thread.created_at
        return next((post.created_at for post in self.after(answers[-1])), answers[-1])

    @property
    def reopened(self) -> bool:
        return self.thread.state_reason.lower() == "reopened"

    @property
    def unread(self) -> str:
        """A sentence for the reason if the comments or reviews have not been read, or else nothing."""
        parts = [part for part in ("comments", "reviews") if part in self.thread.unread]
        return f"Its {' and '.join(parts)} have not been read." if parts else ""

    @property
    def deferred(self) -> Standing | None:
        return self.labelled(Status.FOR_DISCUSSION, Status.PARKED)

    def by_bot(self, post: Post) -> bool:
        return is_bot(post.author, self.source)

    def by_author(self, post: Post) -> bool:
        return (post.author or "").casefold() == (self.thread.author or "").casefold()

    def by_maintainer(self, post: Post) -> bool:
        """Return whether the post is by a maintainer of the repository, or by an assignee other than the author."""
        assigned = post.author in self.thread.assignees and not self.by_author(post)
        return assigned or is_maintainer(post.author, post.association, self.source)

    def after(self, moment: datetime) -> list[Post]:
        return [post for post in self.posts if post.created_at > moment]

    def replied_to(self, post: Post) -> Post | None:
        """Return the latest post before this one that somebody else wrote."""
        others = (p for p in reversed(self.posts) if p.created_at < post.created_at and p.author != post.author)
        return next(others, None)

    def request_in(self, post: Post) -> str | None:
        """Return the sentence in which a maintainer's post asks the thread's author for something."""
        if self.by_author(post) or not self.by_maintainer(post):
            return None
        if self.thread.kind == "pull":
            return phrases.change_request(post.body, self.thread.author)
        previous = self.replied_to(post)
        to_author = not previous or self.by_author(previous) or post.created_at - previous.created_at > MAX_REPLY_DELAY
        return speech_acts.request(post.body, self.thread.author, to_author)

    def labelled(self, *among: Status) -> Standing | None:
        """Return the status that a workflow label gives. Of several, the first in the sources file wins."""
        labels = {label.casefold(): label for label in self.thread.labels}
        for label, status in self.source.status_labels.items():
            if label in labels and status in (among or OPEN_STATUSES[self.thread.kind]):
                return standing(status, f"Labelled “{labels[label]}”.", since=self.waiting_since)
        return None


def standing(status: Status, *reason: str, since: datetime | None = None) -> Standing:
    return Standing(status=status, reason=" ".join(filter(None, reason)), turn=TURNS[status], waiting_since=since)


def with_remarks(found: Standing, *remarks: str) -> Standing:
    """Return the standing with these sentences after its reason. Empty ones are skipped."""
    return replace(found, reason=" ".join(filter(None, (found.reason, *remarks))))


def who(login: str | None, first: bool = False) -> str:
    return f"@{login}" if login else "A deleted user" if first else "a deleted user"


def names(logins: Iterable[str | None]) -> str:
    *rest, last = dict.fromkeys(map(who, logins))
    if len(rest) > 2:
        rest, last = rest[:2], f"{len(rest) - 1} others"
    return f"{', '.join(rest)} and {last}" if rest else last


def quote(words: str) -> str:
    if len(words) > _MAX_QUOTE_LENGTH:
        words = words[:_MAX_QUOTE_LENGTH].rsplit(" ", 1)[0] + "…"
    return f"“{words}”"


def says(post: Post, verb: str, words: str = "", first: bool = True) -> str:
    """Return "@login verb: “words”". Without words, the start of the post is quoted."""
    words = words or gist(post.body)
    return f"{who(post.author, first)} {verb}{f': {quote(words)}' if words else '.'}"
