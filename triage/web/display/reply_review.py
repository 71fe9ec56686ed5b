"""One draft among many, with just enough evidence to judge it by."""

from dataclasses import dataclass
from textwrap import shorten

from triage.records import Post
from triage.sentences import gist
from triage.status import Conversation
from triage.status.speech_acts import carries_on
from triage.vocabulary import Status
from triage.web.display.composer import Composer
from triage.web.display.likely_fixes import fixes_context
from triage.web.display.passages import PassageView

MAX_EXCERPT_LENGTH = 280


@dataclass(frozen=True)
class ReviewCard:
    composer: Composer
    report: str
    last_post: Post | None
    last_words: str
    change: tuple[PassageView, PassageView] | None  # what a fix that nobody has linked did to the passage

    @property
    def carried_on(self) -> bool:
        """Whether the last word came after the fix, and asks, objects or takes on work."""
        item, post = self.composer.item, self.last_post
        if not (post and item.waiting_since and item.status == Status.PROBABLY_FIXED):
            return False
        return post.created_at > item.waiting_since and carries_on(post.body)

    @property
    def ticked(self) -> bool:
        """A fix that only the wording suggests, a thread that goes on and a held reply take a person's tick."""
        composer = self.composer
        in_doubt = composer.needs_checking or self.carried_on or composer.earlier
        return bool(composer.drafts.chosen) and not (in_doubt or composer.why_not)


def review_card(composer: Composer) -> ReviewCard:
    thread = composer.item.thread
    posts = [post for post in Conversation(thread, composer.item.repository.source).posts if post.body.strip()]
    last = posts[-1] if posts else None
    return ReviewCard(composer, _excerpt(thread.body), last, _excerpt(last.body) if last else "", _change(composer))


def _change(composer: Composer) -> tuple[PassageView, PassageView] | None:
    if not composer.needs_checking:
        return None
    shown = fixes_context(composer.item)
    changes = [shown["change"], *(each.change for each in shown["likely_fixes"][:1])]
    return next(filter(None, changes), None)


def _excerpt(markdown: str) -> str:
    return shorten(gist(markdown), MAX_EXCERPT_LENGTH, placeholder="…")
