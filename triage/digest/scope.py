"""Whom a digest is for, and which items and days it covers."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from triage.digest.schedule import WEEK
from triage.models import Place, User
from triage.models.digests import Outcome, Subscription
from triage.models.items import ItemQuerySet
from triage.queries.filters import ItemFilter, under_any
from triage.queries.health import SourceHealth, health
from triage.queries.tally import narrow


@dataclass(frozen=True)
class Scope:
    subscription: Subscription  # for a preview, one that is not stored
    since: datetime
    until: datetime
    read_until: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, subscription: Subscription) -> "Scope":
        """From the last digest to now, so that a missed week loses nothing."""
        now = timezone.now()
        if subscription.id:
            written = subscription.digests.filter(written_at__range=(subscription.started_at, now))
            last = written.exclude(outcome=Outcome.REFUSED).order_by("written_at").last()
            if last and last.written_at:
                return cls(subscription, last.written_at, now, last.read_until)
        return cls(subscription, min(subscription.started_at, now - WEEK), now)

    @property
    def reader(self) -> User | None:
        return self.subscription.user

    @property
    def projects(self) -> list[str]:
        chosen = self.subscription.projects
        return [project for project in settings.SOURCES.projects if not chosen or project in chosen]

    @cached_property
    def sources(self) -> list[SourceHealth]:
        return [source for source in health().sources if source.source.project in self.projects]

    def where(self, base: ItemFilter, **more: Any) -> ItemFilter:
        chosen = self.subscription
        return narrow(base, **{"project": chosen.projects, "category": chosen.categories, "paths": chosen.paths} | more)

    def items(self, where: ItemFilter) -> ItemQuerySet:
        return self.among(where.items())

    def among(self, items: ItemQuerySet) -> ItemQuerySet:
        if categories := self.subscription.categories:
            items = items.filter(category__in=categories)
        return items.filter(id__in=Place.objects.filter(self.places).values("item")) if self.places else items

    @property
    def places(self) -> Q:
        return under_any(self.subscription.paths)

    @property
    def earliest(self) -> datetime:
        """From when a list of the queue must run to hold all that is `recent`."""
        return min([self.since, *map(datetime.fromisoformat, self.read_until.values())])

    def read_now(self) -> dict[str, str]:
        """Where the next digest takes up each source. One that is still unread keeps its place."""
        return {
            each.source.repo: each.current_at.isoformat()
            if each.current_at
            else self.read_until.get(each.source.repo, self.since.isoformat())
            for each in self.sources
        }

    def recent(self, column: str) -> Q:
        """Since the last digest or, in a source that was behind then, since it had last been read."""
        behind = (Q(repository__source_name=name, **{f"{column}__gte": at}) for name, at in self.read_until.items())
        return Q(Q(**{f"{column}__gte": self.since}), *behind, _connector=Q.OR)
