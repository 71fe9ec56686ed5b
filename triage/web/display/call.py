"""One topic as a shared screen shows it: each item's question, its passage or its change, and little else."""

from dataclasses import dataclass
from textwrap import shorten

from triage.models import Item
from triage.models.blockers import Blocker
from triage.queries.agenda import AgendaItem, entries_for, period_of
from triage.queries.changes import changes_of, why_not_compared
from triage.queries.hotspots import SEPARATOR
from triage.records import Post
from triage.sentences import gist
from triage.status import Conversation
from triage.web.display.changes import ChangesPart, ShownChange
from triage.web.display.passages import PassageView, place_view

MAX_SHOWN_CHANGES = 3
MAX_WORDS_LENGTH = 400
MAX_QUESTION_LENGTH = 6000


@dataclass(frozen=True)
class CallItem:
    entry: AgendaItem
    blockers: list[Blocker]
    passage: PassageView | None
    changes: ChangesPart | None
    not_compared: str

    @property
    def item(self) -> Item:
        return self.entry.item

    @property
    def heading(self) -> str:
        place = self.entry.place
        return (place.section or place.path).rpartition(SEPARATOR)[2] if place else ""

    @property
    def question(self) -> str:
        body = self.item.thread.body
        return body if len(body) <= MAX_QUESTION_LENGTH else f"{body[:MAX_QUESTION_LENGTH]}…"

    @property
    def last_words(self) -> list[tuple[str, Post, str]]:
        """The last resolution in the thread, and the last post if that is another."""
        posts = [
            post for post in Conversation(self.item.thread, self.item.repository.source).posts if post.body.strip()
        ]
        shown = {self.entry.resolution: "Last resolution"} if self.entry.resolution else {}
        if posts:
            shown.setdefault(posts[-1], "Last word")
        return [
            (role, post, shorten(gist(post.body), MAX_WORDS_LENGTH, placeholder="…")) for post, role in shown.items()
        ]

    @property
    def shown_changes(self) -> list[ShownChange]:
        return self.changes.shown[:MAX_SHOWN_CHANGES] if self.changes else []

    @property
    def more_changes(self) -> int:
        return self.changes.changes.passage_count - len(self.shown_changes) if self.changes else 0


def call_items(project: str, items: list[Item]) -> list[CallItem]:
    blockers = list(Blocker.objects.visible().filter(item__in=items))
    return [
        _call_item(entry, [blocker for blocker in blockers if blocker.item_id == entry.item.id])
        for entry in entries_for(items, period_of(project))
    ]


def _call_item(entry: AgendaItem, blockers: list[Blocker]) -> CallItem:
    item, place, passage = entry.item, entry.place, entry.passage
    changes = changes_of(item)
    if changes and not changes.reason and changes.passage_count:
        return CallItem(entry, blockers, None, ChangesPart(item, changes, None, 0, True), "")
    view = place_view(place, passage) if place and passage and passage.text and not place.weak else None
    return CallItem(entry, blockers, view, None, why_not_compared(item, changes) if item.kind == "pull" else "")
