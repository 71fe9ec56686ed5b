"""Collect by GraphQL. A pass begins and ends by asking what has changed, and in between reads the due lists."""

import time
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from triage.github.client import Client
from triage.github.queries import LISTINGS, OLDER_LISTINGS, Listing
from triage.github.results import MAX_PAGE_SIZE, ThreadPage
from triage.models import Repository
from triage.models.github import Allowance
from triage.records import NO_DATE
from triage.services.github import reopenings, skipped_threads
from triage.services.github.base_collector import OVERLAP, REREAD_CLOSED, Collector, progress, unmet
from triage.services.github.graphql_paging import Pager
from triage.services.github.ingest import identify, rest_reader
from triage.services.items.transfers import untraced
from triage.services.jobs import JobError, RunAgain

CHANGES = "changes"
ASK_FOR_CHANGES = timedelta(minutes=2)  # while a long walk lasts
REREAD_OPEN = timedelta(hours=1)
SETTLED = timedelta(minutes=1)  # dates are in whole seconds, so a thread read just after one edit may hide another
LONG_LIST, RECOUNT_LONG_LIST = 5000, timedelta(days=1)  # a count that lags must not cost 1,000 points a pass
RESERVE = 0.1  # the share of the rate limit that history leaves to updates


class GraphQLCollector(Collector):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self.changes = self.walk(CHANGES)
        self._asked_for_changes = False

    def step(self, client: Client) -> None:
        if self.repository.github_id and not self.collection.node_id:  # as after a restore
            identify(self.repository, rest_reader(client, self.repository).about()[0])
        if not self.changes.active and (self.collection.resting or self._changes_are_old() or not self._next_list()):
            self.changes.begin(self.changes.since)
            self.rest(False)
        for listing in LISTINGS:
            every, since = (REREAD_OPEN, None) if listing.open else (REREAD_CLOSED, self.history_since)
            self.begin_if_due(self.walk(listing.name), every, since)
        self._plan_older_lists()
        if self.changes.active:
            self._follow_changes(client)
        elif next_list := self._next_list():
            self._follow_list(client, next_list)
        if not self.changes.active and all(self.walk(each.name).finished_at for each in LISTINGS if each.open):
            self.current_as_of(self.changes.started_at)

    def next_step(self) -> RunAgain | None:
        if self.changes.active:
            return RunAgain("Reading what has changed")
        if not (listing := self._next_list()):
            if self.collection.resting or not self._asked_for_changes:
                return RunAgain("Reading what has changed")
            self.rest(True)
            return None
        walk = self.walk(listing.name)
        if background := bool(walk.finished_at) or not listing.open:
            self._leave_a_reserve()
        return RunAgain(
            progress(walk, listing.name.replace("_", " ").replace("pulls", "pull requests")), None, background
        )

    def _changes_are_old(self) -> bool:
        return not self.changes.finished_at or self.changes.finished_at + ASK_FOR_CHANGES <= timezone.now()

    def _plan_older_lists(self) -> None:
        """They are read once for each `history_since`. An old thread that changes comes with the other changes."""
        since = self.history_since if self.repository.source.keep_older else None
        for listing in OLDER_LISTINGS:
            if (walk := self.walk(listing.name)).since != since:
                walk.active, walk.since, walk.finished_at = False, since, None
                walk.save()
                if since:
                    walk.begin(since)

    def _next_list(self) -> Listing | None:
        """Return the list to read next: open ones first and older ones last. Issues and pull requests keep in step."""

        def rank(listing: Listing) -> tuple[bool, bool, float]:
            walk = self.walk(listing.name)
            return not listing.open, listing.older, walk.read / (walk.total or 1)

        active = (listing for listing in (*LISTINGS, *OLDER_LISTINGS) if self.walk(listing.name).active)
        return min(active, key=rank, default=None)

    def _leave_a_reserve(self) -> None:
        allowance = Allowance.current()
        if allowance.limit and allowance.resets_at and not allowance.exceeds(int(allowance.limit * RESERVE)):
            self.rest(True)
            raise JobError(
                f"GitHub's rate limit is nearly spent, so history waits until {allowance.resets_at:%H:%M} UTC. "
                "New changes are still read.",
                min(allowance.resets_at, timezone.now() + ASK_FOR_CHANGES),
            )

    def _follow_list(self, client: Client, listing: Listing) -> None:
        walk, started = self.walk(listing.name), time.monotonic()
        if walk.backlog:
            Pager(client, walk, listing).read_backlog()
        elif walk.total == 0:  # as counted with the last changes, which will bring any newer thread
            walk.cursor = None
        else:
            Pager(client, walk, listing).turn_page(listing)
        if walk.drained and not listing.older:
            walk.wanted = unmet(walk, self.items(listing.open).filter(kind=listing.kind), MAX_PAGE_SIZE)
        if walk.drained:
            walk.end()
        walk.seconds += time.monotonic() - started
        walk.save()

    def _follow_changes(self, client: Client) -> None:
        walk = self.changes
        pager, cursor = Pager(client, walk), walk.cursor or ""
        if self.repository.source.issues_only:
            pager.reader.kinds = ["issue"]
        if walk.backlog:
            pager.read_backlog()
        elif page := pager.read_dates(lambda size: pager.reader.changes(walk.since, cursor, size, self.history_since)):
            self._note_changes(page)
        if walk.drained:
            walk.since, self._asked_for_changes = walk.next_since, True
            walk.end()
            self._compare_counts()
        walk.save()

    def _note_changes(self, page: ThreadPage) -> None:
        walk = self.changes
        wanted = self._outdated(page.updated) if walk.since else []
        if not walk.cursor:
            self._note_first_page(page)
            wanted = list(dict.fromkeys([*wanted, *self._due_without_new_date()]))
            walk.missing = list(untraced(self.repository).values_list("number", flat=True))
        walk.cursor, walk.wanted = page.cursor or None, wanted

    def _note_first_page(self, page: ThreadPage) -> None:
        latest = self.changes.started_at - OVERLAP
        dates = [*page.updated.values(), *filter(None, [self.changes.since, self.history_since])]
        self.changes.next_since = min(max(dates, default=latest), latest)
        for name, total in page.totals.items():
            if (walk := self.walk(name)).total != total:
                walk.total = total
                walk.save()

    def _outdated(self, updated: dict[int, datetime]) -> list[int]:
        """Return the numbers of the listed threads that have not been read since their last change."""
        items = self.repository.items.filter(number__in=updated, gone="")
        complete = items.filter(Q(sighting__lacking=False) | Q(sighting__outline=True))
        fresh = {
            number
            for number, updated_at, read_at in complete.values_list("number", "updated_at", "sighting__read_at")
            if updated_at >= updated[number] and read_at > updated_at + SETTLED
        }
        aside = self.repository.set_aside.filter(number__in=updated)
        fresh |= {row.number for row in aside if row.read_at > updated[row.number] + SETTLED}
        return [number for number in updated if number not in fresh]

    def _due_without_new_date(self) -> list[int]:
        """Return the numbers of the threads to read although they have not changed."""
        recent = self.recently_active_closed_items().filter(sighting__read_at__lte=timezone.now() - REREAD_OPEN)
        docs_after_all = self.repository.items.docs_in_outline()
        numbers, aside = skipped_threads.due(self.repository), self.repository.set_aside.values("number")
        for items in (reopenings.unchecked(self.repository), recent, docs_after_all):
            numbers += items.exclude(number__in=aside).values_list("number", flat=True)[:MAX_PAGE_SIZE]
        return numbers

    def _compare_counts(self) -> None:
        """Read a list again if its length differs from ours, which is the only sign of a deleted thread."""
        for listing in LISTINGS:
            walk = self.walk(listing.name)
            if walk.active or walk.total is None or not walk.finished_at:
                continue
            if walk.since and listing.kind == "pull":  # GitHub cannot count these from a date, and deletes none
                continue
            if walk.total > LONG_LIST and timezone.now() < walk.finished_at + RECOUNT_LONG_LIST:
                continue
            items = self.items(listing.open).filter(kind=listing.kind, updated_at__gte=walk.since or NO_DATE)
            surplus = walk.total - items.count()
            if surplus != walk.surplus:
                walk.surplus = surplus
                walk.save()
                if surplus:
                    walk.begin(walk.since)
