"""What a project's next call should look at."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import prefetch_related_objects
from django.utils import timezone

from triage.models import Item, Passage, Place
from triage.models.calls import Call
from triage.models.items import ItemQuerySet
from triage.models.visibility import visible_places, visible_sources
from triage.queries.filters import NEW_FOR
from triage.queries.places import source_url
from triage.queries.queue import Queue
from triage.queries.redaction import redact
from triage.records import Post
from triage.status import is_bot, last_resolution
from triage.vocabulary import Status

MAX_ENTRIES = 50
EXCERPT_LINES = 6


class AgendaExcerpt(NamedTuple):
    start_line: int
    text: str


@dataclass(frozen=True)
class AgendaItem:
    item: Item
    place: Place | None
    passage: Passage | None
    since: datetime

    @cached_property
    def resolution(self) -> Post | None:
        return last_resolution(self.item.thread, self.item.repository.source)

    @property
    def source_url(self) -> str:
        return source_url(self.item, self.place) if self.place else ""

    @cached_property
    def excerpt(self) -> AgendaExcerpt | None:
        """Return a few lines, from the first that the item quotes or changes. A guessed place gives none."""
        if not self.place or not self.passage or self.place.weak:
            return None
        text = self.passage.text
        skipped = text.count("\n", 0, min((text.find(q) for q in self.place.quotes if q in text), default=0))
        lines = text.split("\n")[skipped : skipped + EXCERPT_LINES]
        return AgendaExcerpt((self.place.start_line or 1) + skipped, "\n".join(lines).rstrip())

    @cached_property
    def change(self) -> str:
        """Say what has happened to the item since the last call, if anything."""
        item, thread = self.item, self.item.thread
        if item.closed_at and item.closed_at >= self.since and item.state == "closed":
            return Status(item.status).label
        if item.created_at >= self.since:
            return "Opened"
        if item.reopened_at and item.reopened_at >= self.since:
            return "Reopened"
        posts = [post for post in thread.comments + thread.reviews if post.created_at >= self.since]
        if count := sum(not is_bot(post.author, item.repository.source) for post in posts):
            return f"{count} new {'reply' if count == 1 else 'replies'}"
        return "Updated" if item.updated_at >= self.since else ""


@dataclass(frozen=True)
class AgendaList:
    title: str
    total: int
    entries: list[AgendaItem]  # the first MAX_ENTRIES
    query: Queue  # a list of the queue that holds them all
    brief: bool = False  # for information, so without excerpts

    @property
    def more(self) -> int:
        return self.total - len(self.entries)


@dataclass(frozen=True)
class Agenda:
    project: str
    last_call: Call | None
    since: datetime
    for_discussion: AgendaList
    awaiting_consent: AgendaList
    new_reports: AgendaList
    changed: AgendaList
    older_reports: AgendaList  # never listed, only counted, so that a held call hides no report

    @property
    def parts(self) -> list[AgendaList]:
        return [self.for_discussion, self.awaiting_consent, self.new_reports, self.changed]


def to_settle(project: str) -> tuple[Queue, Queue]:
    """Return the items for discussion, and those ready to merge in the working group's sources, if there are any."""
    sources = visible_sources().values()
    groups = [source.repo for source in sources if source.project == project and source.working_group]
    waiting = Queue(project=[project], sort="waiting")
    # Somebody put these on the agenda, so they stay there whatever the classifier thinks of them.
    discussion = waiting.but(status=[Status.FOR_DISCUSSION], category=["all"])
    return discussion, waiting.but(status=[Status.READY_TO_MERGE], repo=groups)


def agenda(project: str) -> Agenda:
    """Build a project's agenda. An item appears once, in the first part that it fits."""
    call = Call.objects.last_held(project)
    since = call.held_at if call else (timezone.now() - NEW_FOR).replace(hour=0, minute=0, second=0, microsecond=0)

    def listing(**filters: Any) -> Queue:
        return Queue(project=[project], **{"sort": "waiting"} | filters)

    discussion, consent = to_settle(project)
    reports = listing(status=[Status.NEEDS_TRIAGE], opened_since=since)
    older = listing(status=[Status.NEEDS_TRIAGE], opened_before=since)
    active = listing(state="all", sort="active")
    changed = active.ordered().filter(updated_at__gte=since)
    for shown in (discussion, consent, reports):
        changed = changed.exclude(id__in=shown.items().values("id"))
    changed_title = "Changed since the last call" if call else "Changed lately"
    return Agenda(
        project=project,
        last_call=call,
        since=since,
        for_discussion=_part("For discussion", discussion, since),
        awaiting_consent=_part("Waiting for the group’s consent" if consent.repo else "Ready to merge", consent, since),
        new_reports=_part("New outside reports", reports, since),
        changed=AgendaList(changed_title, changed.count(), _entries(changed, since), active, brief=True),
        older_reports=AgendaList("Older reports that need triage", older.items().count(), [], older),
    )


def _part(title: str, query: Queue, since: datetime) -> AgendaList:
    return AgendaList(title, query.items().count(), _entries(query.ordered(), since), query)


def _entries(ordered: ItemQuerySet, since: datetime) -> list[AgendaItem]:
    items = redact(ordered[:MAX_ENTRIES])
    prefetch_related_objects(items, "repository", "facts")
    places = {place.item_id: place for place in Place.objects.filter(visible_places(), item__in=items, rank=0)}
    passages = Passage.objects.in_bulk({place.passage_key for place in places.values()})
    passage_of = {key: passages.get(place.passage_key) for key, place in places.items()}
    return [AgendaItem(item, places.get(item.id), passage_of.get(item.id), since) for item in items]
