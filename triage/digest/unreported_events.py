"""What happened to a subscriber's items that they have not been told yet.

Dates alone cannot say: an item may get its category or its place long after it was opened. So each digest records the
events that it reported, and the next one takes all others.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from triage.digest.scope import DigestScope
from triage.models.digests import Digest, EventKind, ReportedEvent
from triage.models.visibility import reading_as
from triage.queries.linked_counts import HISTORY
from triage.vocabulary import Status


class ItemEvent(NamedTuple):
    item_id: int
    happened_at: datetime
    project: str
    category: str
    status: str


@dataclass(frozen=True)
class News:
    """A snapshot, so that what is recorded is what was reported, even if an analysis ends in between."""

    opened: list[ItemEvent]
    closed: list[ItemEvent]
    fixed: list[ItemEvent]

    @classmethod
    def of(cls, scope: DigestScope) -> "News":
        with reading_as(scope.subscription.reader):
            return cls(
                opened=_unreported(scope, EventKind.OPENED, "created_at", Q()),
                closed=_unreported(scope, EventKind.CLOSED, "closed_at", ~Q(state="open")),
                fixed=_unreported(scope, EventKind.FIXED, "closed_at", Q(status__in=[Status.FIXED, Status.MERGED])),
            )

    def mark_reported(self, digest: Digest) -> None:
        kinds = {EventKind.OPENED: self.opened, EventKind.CLOSED: self.closed, EventKind.FIXED: self.fixed}
        rows = [
            ReportedEvent(digest=digest, item_id=each.item_id, kind=kind, happened_at=each.happened_at)
            for kind, events in kinds.items()
            for each in events
        ]
        ReportedEvent.objects.bulk_create(rows, ignore_conflicts=True)


def _unreported(scope: DigestScope, kind: EventKind, column: str, condition: Q) -> list[ItemEvent]:
    items = scope.among(scope.where(HISTORY).items(by_facets=False)).filter(condition, scope.reportable(column))
    if scope.subscription.id:
        digests = scope.subscription.written_digests(scope.until)
        reported = ReportedEvent.objects.filter(digest__in=digests, kind=kind)
        items = items.exclude(Exists(reported.filter(item=OuterRef("id"), happened_at=OuterRef(column))))
    return [ItemEvent(*row) for row in items.values_list("id", column, "repository__project", "category", "status")]
