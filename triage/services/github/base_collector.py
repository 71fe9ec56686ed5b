"""What the two ways of collecting share: a set of walks, and when each starts again."""

from abc import ABC, abstractmethod
from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

from triage.github.client import Client
from triage.github.queries import LISTINGS
from triage.models import Item, Repository
from triage.models.github import Walk
from triage.models.items import ItemQuerySet
from triage.services.jobs import RunAgain

OVERLAP = timedelta(minutes=10)  # for changes that GitHub's lists show late, and for our clock
REREAD_CLOSED = timedelta(days=30)
GRAPHQL_HISTORY = tuple(listing.name for listing in LISTINGS if not listing.open)
REST_HISTORY = ("rest closed", "rest closed pulls")
RECENT = timedelta(days=7)  # spam is hidden soon after it is posted, which moves no date


class Collector(ABC):
    def __init__(self, repository: Repository) -> None:
        self.repository, self.collection = repository, repository.collection
        self._walks = {walk.name: walk for walk in repository.walks.all()}
        day = repository.source.history_since
        self.history_since = datetime.combine(day, time(), UTC) if day else None

    @abstractmethod
    def step(self, client: Client) -> None:
        """Begin the walks that are due, and advance the most urgent."""

    @abstractmethod
    def next_step(self) -> RunAgain | None:
        """Return when and why the job must go on, or None at the end of the pass."""

    def walk(self, name: str) -> Walk:
        if name not in self._walks:
            self._walks[name] = Walk(repository=self.repository, name=name)
        return self._walks[name]

    def begin_if_due(self, walk: Walk, every: timedelta, since: datetime | None) -> None:
        if walk.is_due(every) or walk.since != since:
            walk.begin(since)

    def rest(self, resting: bool, note: str = "") -> None:
        if (self.collection.resting, self.collection.note) != (resting, note):
            self.collection.resting, self.collection.note = resting, note
            self.collection.save(update_fields=["resting", "note"])

    def current_as_of(self, moment: datetime) -> None:
        if self.collection.current_at != moment:
            self.collection.current_at = moment
            self.collection.save(update_fields=["current_at"])

    def items(self, is_open: bool) -> ItemQuerySet:
        return Item.objects.filter(repository=self.repository, gone="", state="open" if is_open else "closed")

    def recently_active_closed_items(self) -> ItemQuerySet:
        return self.items(is_open=False).docs().filter(updated_at__gte=timezone.now() - RECENT)

    def share_history(self) -> None:
        """Mark the closed lists of both REST and GraphQL as finished once, as soon as either has read them all."""
        for names in (GRAPHQL_HISTORY, REST_HISTORY):
            walks = [self.walk(name) for name in names]
            ends = [walk.finished_at for walk in walks if walk.finished_at and walk.since == self.history_since]
            if len(ends) == len(walks):
                break
        else:
            return
        for name in (*GRAPHQL_HISTORY, *REST_HISTORY):
            if (walk := self.walk(name)).pk and not walk.finished_at:
                # GraphQL goes on, for the conversations that REST leaves out. REST has nothing to add.
                walk.finished_at, walk.active = min(ends), name in GRAPHQL_HISTORY
                walk.save()


def unmet(walk: Walk, items: ItemQuerySet, limit: int) -> list[int]:
    """Return the numbers of the stored items that the walk should have listed, and has not."""
    expected = items.filter(updated_at__gte=walk.since) if walk.since else items
    return list(expected.exclude(sighting__read_at__gte=walk.started_at).values_list("number", flat=True)[:limit])


def progress(walk: Walk, what: str) -> str:
    if walk.total is None or walk.since:
        return f"Reading {what}: {walk.read:,} so far"
    return f"Reading {what}: {min(walk.read, walk.total):,} of {walk.total:,}"
