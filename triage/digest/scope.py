"""Whom a digest is for, and which items and days it covers."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from triage.digest.schedule import WEEK
from triage.models import Place, User
from triage.models.digests import Digest, Subscription
from triage.models.items import ItemQuerySet
from triage.models.sources import all_sources
from triage.models.visibility import reading_as, visible_places
from triage.queries.filters import ItemFilter, under_any
from triage.queries.health import SourceHealth, health
from triage.queries.linked_counts import narrow
from triage.services.people.subscriptions import ResolvedChoices, resolve_choices

MAX_LATENESS = timedelta(days=90)  # an item that turns out to match only after this long is no news


@dataclass(frozen=True)
class DigestScope:
    subscription: Subscription  # for a preview, one that is not stored
    previous: Digest | None
    since: datetime
    until: datetime
    choices: ResolvedChoices
    sources: list[SourceHealth]  # those of the chosen projects that the recipient may see

    @classmethod
    def of(cls, subscription: Subscription) -> "DigestScope":
        """Return the scope from the last digest to now, so that a missed week loses nothing."""
        now = timezone.now()
        previous = subscription.written_digests(now).last() if subscription.id else None
        since = previous.written_at if previous and previous.written_at else min(subscription.started_at, now - WEEK)
        reader = subscription.reader
        with reading_as(reader):
            choices = resolve_choices(subscription)
            sources = [
                each
                for each in health().sources
                if each.source.project in choices.projects and reader.may_see(each.repository)
            ]
        return cls(subscription, previous, since, now, choices, sources)

    @property
    def user(self) -> User | None:
        return self.subscription.user

    @property
    def projects(self) -> list[str]:
        return self.choices.projects

    @property
    def paths(self) -> list[str]:
        return self.choices.paths

    @property
    def is_empty(self) -> bool:
        """Whether none of the chosen projects or paths exists, which must not be taken for having chosen all."""
        return not self.projects or bool(self.subscription.paths and self.choices.problems and not self.paths)

    def where(self, base: ItemFilter, **more: Any) -> ItemFilter:
        projects = self.projects if self.subscription.projects else []
        chosen = {"project": projects, "category": self.subscription.categories, "paths": self.paths}
        return narrow(base, **chosen | more)

    def items(self, where: ItemFilter) -> ItemQuerySet:
        return self.among(where.items())

    def among(self, items: ItemQuerySet) -> ItemQuerySet:
        """Narrow the items to the chosen categories and paths."""
        if self.is_empty:
            return items.none()
        if categories := self.subscription.categories:
            items = items.filter(category__in=categories)
        return items.filter(id__in=Place.objects.filter(self.places).values("item")) if self.paths else items

    @property
    def places(self) -> Q:
        return under_any(self.paths) & visible_places()

    def recent(self, column: str) -> Q:
        """Match dates since the last digest or, in a source that was behind then, since it had last been read."""
        return self._after(column, self._last_read)

    def reportable(self, column: str) -> Q:
        """Match the dates for which `ReportedEvent` says what the subscriber has been told."""
        return self._after(column, self._last_tracked)

    def read_until(self) -> dict[str, str]:
        """Return how current each source is. One that is still unread keeps its last time."""
        return {
            each.source.repo: (each.current_at or self._last_read.get(each.source.repo, self.since)).isoformat()
            for each in self.sources
        }

    def tracked_since(self) -> dict[str, str]:
        """Return where the next digest starts to look. A source that is private for now keeps its start."""
        read, horizon = _times(self.read_until()), self.until - MAX_LATENESS
        chosen = [name for name, source in all_sources().items() if self.subscription.follows(source.project)]
        return {
            name: max(self._last_tracked.get(name, self.since), min(horizon, read.get(name, horizon))).isoformat()
            for name in {*chosen, *read}
        }

    @property
    def _last_read(self) -> dict[str, datetime]:
        return _times(self.previous.read_until) if self.previous else {}

    @property
    def _last_tracked(self) -> dict[str, datetime]:
        return self._last_read | _times(self.previous.tracked_since) if self.previous else {}

    def _after(self, column: str, starts: dict[str, datetime]) -> Q:
        earlier = (Q(repository__source_name=name, **{f"{column}__gte": at}) for name, at in starts.items())
        by_index = Q(**{f"{column}__gte": min([self.since, *starts.values()])})
        return by_index & Q(Q(**{f"{column}__gte": self.since}), *earlier, _connector=Q.OR)


def _times(stored: dict[str, str]) -> dict[str, datetime]:
    return {name: datetime.fromisoformat(time) for name, time in stored.items()}
