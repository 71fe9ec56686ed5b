"""What a project's next call should look at."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from django.db.models import F, Q, prefetch_related_objects
from django.utils import timezone

from triage.models import Decision, Item, Passage, Place, Repository
from triage.models.calls import Call, last_call
from triage.models.decisions import DecisionQuerySet
from triage.models.items import with_repositories
from triage.models.visibility import current_reader, visible_places, visible_repositories, visible_sources
from triage.queries.filters import NEW_FOR
from triage.queries.missing_data import thread_gaps
from triage.queries.place_urls import source_url
from triage.queries.planning import CallPlan
from triage.queries.queue import Queue
from triage.queries.redaction import redact
from triage.records import Post
from triage.status import Conversation, last_resolution
from triage.vocabulary import Category, Status

MAX_ENTRIES = 50
EXCERPT_LINES = 6
# A decided status has waited since its decision, so a label that came later asks for the call again.
FLAGGED = Q(status=Status.FOR_DISCUSSION) | Q(status_source="person", flagged_at__gt=F("waiting_since"))


@dataclass(frozen=True)
class Period:
    """The time since a project's last call. For a source that was behind at that call, it starts earlier."""

    project: str
    last_call: Call | None
    since: datetime
    earlier_starts: dict[str, datetime]

    def start_of(self, repository: Repository) -> datetime:
        return self.earlier_starts.get(repository.source_name, self.since)

    def covers(self, column: str) -> Q:
        starts = self.earlier_starts.items()
        earlier = (Q(repository__source_name=name, **{f"{column}__gte": start}) for name, start in starts)
        return Q(Q(**{f"{column}__gte": self.since}), *earlier, _connector=Q.OR)


def period_of(project: str) -> Period:
    if not (call := last_call(project)):
        return Period(project, None, (timezone.now() - NEW_FOR).replace(hour=0, minute=0, second=0, microsecond=0), {})
    starts = {name: min(datetime.fromisoformat(start), call.held_at) for name, start in call.unread_from.items()}
    return Period(project, call, call.held_at, starts)


class AgendaExcerpt(NamedTuple):
    start_line: int
    text: str


@dataclass(frozen=True)
class AgendaItem:
    item: Item
    place: Place | None
    passage: Passage | None
    since: datetime
    note: Decision | None  # the latest. It is private, so it never goes into Markdown

    @property
    def flagged_again(self) -> str:
        """Name the label for discussion, if it was added after the item's status was decided."""
        item = self.item
        if item.status_source != "person" or item.status == Status.FOR_DISCUSSION or not item.flagged_at:
            return ""
        if not item.waiting_since or item.flagged_at <= item.waiting_since:
            return ""
        statuses = item.repository.source.status_labels
        return next((x for x in item.thread.labels if statuses.get(x.casefold()) == Status.FOR_DISCUSSION), "")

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
        item = self.item
        if item.closed_at and item.closed_at >= self.since and item.state == "closed":
            return Status(item.status).label
        if item.created_at >= self.since:
            return "Opened"
        if item.reopened_at and item.reopened_at >= self.since:
            return "Reopened"
        posts = Conversation(item.thread, item.repository.source).posts
        if count := sum(post.created_at >= self.since for post in posts):
            return f"{count} new {'reply' if count == 1 else 'replies'}"
        return "Updated" if item.updated_at >= self.since else ""


@dataclass(frozen=True)
class AgendaList:
    """A part of the agenda, with MAX_ENTRIES entries from `start` on."""

    key: str
    title: str
    keys: list[int]  # of all its items, in order
    period: Period
    query: Queue | None = None  # the list of the queue that holds exactly these, if there is one
    brief: bool = False  # for information, so without excerpts
    start: int = 0

    @property
    def total(self) -> int:
        return len(self.keys)

    @cached_property
    def entries(self) -> list[AgendaItem]:
        keys = self.keys[self.start : self.start + MAX_ENTRIES]
        items = Item.objects.select_related("facts").in_bulk(keys)
        return entries_for((items[key] for key in keys if key in items), self.period)

    @property
    def more(self) -> int:
        return max(self.total - self.start - len(self.entries), 0)

    @property
    def more_url(self) -> str:
        return f"/agenda/{quote(self.period.project)}?part={self.key}&start={self.start + MAX_ENTRIES}"


@dataclass(frozen=True)
class Agenda:
    period: Period
    for_discussion: AgendaList
    awaiting_consent: AgendaList
    new_reports: AgendaList
    changed: AgendaList
    older_reports: AgendaList  # never listed, only counted, so that a held call hides no report

    @property
    def project(self) -> str:
        return self.period.project

    @property
    def last_call(self) -> Call | None:
        return self.period.last_call

    @property
    def since(self) -> datetime:
        return self.period.since

    @property
    def parts(self) -> list[AgendaList]:
        return [self.for_discussion, self.awaiting_consent, self.new_reports, self.changed]

    @cached_property
    def plan(self) -> CallPlan:
        return CallPlan(self.project)

    @cached_property
    def gaps(self) -> list[str]:
        return thread_gaps([source.repo for source in visible_sources().values() if source.project == self.project])


class _Candidate(NamedTuple):
    """An open item that may be on the agenda."""

    id: int
    status: str
    category: str
    repository: int
    is_flagged: bool
    is_in_period: bool
    is_after_call: bool


def _candidates(waiting: Queue, period: Period) -> list[_Candidate]:
    items = waiting.but(category=["all"]).ordered()
    items = items.filter(FLAGGED | Q(status__in=[Status.READY_TO_MERGE, Status.NEEDS_TRIAGE])).annotate(
        is_flagged=FLAGGED, is_in_period=period.covers("created_at"), is_after_call=Q(created_at__gte=period.since)
    )
    return list(map(_Candidate._make, items.values_list(*_Candidate._fields)))


def _consented(pulls: list[_Candidate]) -> set[int]:
    """Return the pull requests that a call has agreed to merge. They are open actions."""
    in_call = Decision.objects.current("status").filter(in_call=True, item__status_source="person")
    return set(in_call.filter(item__status=Status.READY_TO_MERGE).values_list("item", flat=True)) if pulls else set()


def _changed(period: Period) -> list[int]:
    noted = list(_notes().filter(created_at__gte=period.since).values_list("item", flat=True))
    since = min([period.since, *period.earlier_starts.values()])
    lately = Item.objects.filter(Q(updated_at__gte=since) | Q(id__in=noted)).values("id")  # by their indexes
    active = Queue(project=[period.project], state="all", sort="active").ordered(by_facets=False)
    changed = active.filter(period.covers("updated_at") | Q(id__in=noted), id__in=lately)
    return list(changed.values_list("id", flat=True))


def agenda(project: str) -> Agenda:
    """Build a project's agenda. An item appears once, in the first part that it fits."""
    period, waiting = period_of(project), Queue(project=[project], sort="waiting")
    groups = [each for each in visible_repositories() if each.project == project and each.source.working_group]
    # Somebody put these on the agenda, so they stay there whatever the classifier thinks of them.
    discussion = waiting.but(status=[Status.FOR_DISCUSSION], category=["all"])
    consent = waiting.but(status=[Status.READY_TO_MERGE], repo=[each.source_name for each in groups])
    untriaged = waiting.but(status=[Status.NEEDS_TRIAGE])

    candidates, group_keys = _candidates(waiting, period), {each.id for each in groups}
    docs = [each for each in candidates if each.category != Category.NOT_DOCS]
    ready = [each for each in docs if each.status == Status.READY_TO_MERGE]
    ready = [each for each in ready if each.repository in group_keys] if groups else ready
    reports, consented = [each for each in docs if each.status == Status.NEEDS_TRIAGE], _consented(ready)

    def part(key: str, title: str, members: list[_Candidate], query: Queue, in_query: list[_Candidate]) -> AgendaList:
        return AgendaList(key, title, [each.id for each in members], period, query if members == in_query else None)

    flagged = part(
        "for_discussion",
        "For discussion",
        [each for each in candidates if each.is_flagged],
        discussion,
        [each for each in candidates if each.status == Status.FOR_DISCUSSION],
    )
    approved = part(
        "awaiting_consent",
        "Waiting for the group’s consent" if groups else "Ready to merge",
        [each for each in ready if not each.is_flagged and each.id not in consented],
        consent,
        ready,
    )
    new = part(
        "new_reports",
        "New outside reports",
        [each for each in reports if not each.is_flagged and each.is_in_period],
        untriaged.but(opened_since=period.since),
        [each for each in reports if each.is_after_call],
    )
    older = part(
        "older_reports",
        "Older reports that need triage",
        [each for each in reports if not each.is_flagged and not each.is_in_period],
        untriaged.but(opened_before=period.since),
        [each for each in reports if not each.is_after_call],
    )
    shown = {*flagged.keys, *approved.keys, *new.keys}
    title = "Changed since the last call" if period.last_call else "Changed lately"
    changed = AgendaList("changed", title, [key for key in _changed(period) if key not in shown], period, brief=True)
    return Agenda(period, flagged, approved, new, changed, older)


def entries_for(some: Iterable[Item], period: Period) -> list[AgendaItem]:
    if not (items := redact(with_repositories(some))):
        return []
    prefetch_related_objects(items, "facts")
    keys = [item.id for item in items]
    places = {place.item_id: place for place in Place.objects.filter(visible_places(), item__in=keys, rank=0)}
    passages = Passage.objects.in_bulk({place.passage_key for place in places.values()})
    passage_of = {key: passages.get(place.passage_key) for key, place in places.items()}
    notes = {note.item_id: note for note in _notes().filter(item__in=keys).select_related("user")}
    return [
        AgendaItem(
            item, places.get(item.id), passage_of.get(item.id), period.start_of(item.repository), notes.get(item.id)
        )
        for item in items
    ]


def _notes() -> DecisionQuerySet:
    notes = Decision.objects.in_force().filter(field="note")
    return notes if current_reader().signed_in else notes.none()
