"""One step of a GraphQL walk, which asks for less whenever GitHub fails at a request.

A page that fails is listed by number and read in smaller batches, and a small batch that fails is read one thread at a
time. A thread that fails alone is read a part at a time, and a part that fails alone is set aside.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from itertools import accumulate, takewhile

from triage.github import nested_pages
from triage.github.client import Client, Json
from triage.github.errors import ServerError, TooHeavy
from triage.github.graphql import GraphReader
from triage.github.page_size import PageSize
from triage.github.queries import Listing
from triage.github.results import ThreadPage
from triage.models.github import Collection, SetAside, Walk
from triage.services.github import skipped_threads
from triage.services.github.detail_level import Depth
from triage.services.github.graphql_store import store_page, store_unservable
from triage.services.github.ingest import identify, look_up

MAX_UNKNOWN_MERGEABLE = 3  # after so many readings in a row, a pull request is asked about once a reading, not twice
MAX_PART_SIZE_ALONE = 25  # for a thread that GitHub has failed at


class Pager:
    """Makes a walk's next request. The caller saves the walk."""

    def __init__(self, client: Client, walk: Walk, listing: Listing | None = None) -> None:
        self.client, self.walk, self.repository = client, walk, walk.repository
        collection = self.repository.collection
        self.size = PageSize(**collection.page_size)
        self.depth = Depth(self.repository, listing)
        self.query = self.depth.query
        self.aside = {row.number: row for row in self.repository.set_aside.all()}
        self.reader = GraphReader(client, self.repository.name, collection.node_id, walk.left_out)
        self.reader.needs_conversation = self.depth.needs_conversation
        hopeless = self.repository.items.open().filter(sighting__unknown_mergeable__gte=MAX_UNKNOWN_MERGEABLE)
        self.reader.never_mergeable = set(hopeless.values_list("number", flat=True))

    def read_backlog(self) -> None:
        """Read some of the threads that the walk already knows of."""
        walk = self.walk
        with self._remembering():
            if walk.missing:
                look_up(self.client, self.repository, walk.missing.pop())
                walk.surplus = 0
            elif walk.unfinished:
                self._finish()
            elif walk.wanted:
                self._read_wanted()

    def turn_page(self, listing: Listing) -> None:
        """Read the list's next page."""
        walk, cursor, weight = self.walk, self.walk.cursor or "", self.query.weight
        count = self.size.threads(weight)

        def numbers(size: int) -> ThreadPage:
            return self.reader.numbers(listing, walk.since, cursor, size)

        with self._remembering():
            if listing.open and self._has_open_set_aside(listing):  # a list cannot leave a thread out
                page = self.read_dates(numbers)
                walk.wanted = list(page.updated) if page else []
            elif page := self._attempt(lambda: self.reader.threads(listing, walk.since, cursor, count, self.query)):
                self._take(page, page.length * weight)
            elif page := self.read_dates(numbers, count):
                self.size.note_timeout(page.length * weight)
                walk.wanted = list(page.updated)
        if page:
            walk.cursor, walk.read = page.cursor or None, walk.read + len(page.updated)

    def read_dates(self, ask: Callable[[int], ThreadPage], length: int = 0) -> ThreadPage | None:
        """Return a list of numbers and dates, or None if it is to be asked for again with fewer."""
        length = length or self.size.max_length
        with self._remembering():
            page = self._attempt(lambda: ask(length))
            if page:
                self._take(page, 0)
            elif length > 1:
                self.size.note_too_long(length)
            else:
                self.size.forget_timeouts()
                raise TooHeavy("GitHub fails even at the smallest query for this repository. It will be tried again.")
        return page

    def _read_wanted(self) -> None:
        walk, weight = self.walk, self.query.weight
        walk.wanted.sort(key=self.aside.__contains__)
        first, known = walk.wanted[0], self.aside.get(walk.wanted[0])
        count = 1 if self.size.suspects else self.size.threads(weight)
        batch = [number for number in walk.wanted[:count] if number not in self.aside] or [first]
        self.size.suspects = max(self.size.suspects - 1, 0)
        page = None
        if not known or known.is_due:
            page = self._attempt(lambda: self.reader.numbered(batch, self.query, self.size.max_length))
        if page:
            self._take(page, len(batch) * weight)
        elif len(batch) > 1:
            self.size.note_failed_batch(len(batch), weight)
            return
        else:
            self._read_bare(first, known)
        walk.wanted = walk.wanted[len(batch) :]

    def _read_bare(self, number: int, known: SetAside | None) -> None:
        """Read a thread without its parts, which then follow one at a time, but for those that are known to fail."""
        if not known:
            self.size.forget_timeouts()
        query = replace(self.query, start="bare")
        if not (page := self._attempt(lambda: self.reader.numbered([number], query, 1))):
            self.reader.probe()
            store_unservable(self.client, self.repository, number)
            return
        nodes = [_planned(node, known) for node in page.unfinished]
        self._take(self.reader.sort(nodes, ThreadPage(missing=page.missing)), 0)

    def _finish(self) -> None:
        nodes = self.walk.unfinished
        first, part_size = nodes[0], self.size.max_length
        if nested_pages.is_read_in_parts(first):
            count, load, part_size = 1, 0, min(part_size, MAX_PART_SIZE_ALONE)
        else:
            totals = accumulate(map(nested_pages.weight, nodes[: self.size.max_length]))
            loads = list(takewhile(lambda total: total <= self.size.load, totals)) or [0]
            count, load = len(loads), loads[-1]
        if page := self._attempt(lambda: self.reader.finish(nodes[:count], part_size)):
            self._take(page, load, later=nodes[count:])
        elif count > 1:
            self.size.note_timeout(load)
        elif not nested_pages.is_read_in_parts(first):
            self.size.forget_timeouts()
            nodes[0] = nested_pages.in_parts(first)
        else:
            self.reader.probe()
            self._take(
                self.reader.sort([nested_pages.with_failed(first, nested_pages.next_parts(first))]), 0, nodes[1:]
            )

    def _attempt(self, request: Callable[[], ThreadPage]) -> ThreadPage | None:
        """Return the page, or None if GitHub fails because of what was asked. Any other failure is raised."""
        try:
            return request()
        except TooHeavy:
            return None
        except ServerError:
            if not skipped_threads.keeps_failing(self.repository):
                raise
            self.reader.probe()
            return None

    def _take(self, page: ThreadPage, load: int, later: list[Json] | None = None) -> None:
        self.size.note_answer(load, self.client.last_seconds)
        if self.reader.identity:
            identify(self.repository, self.reader.identity)
        store_page(self.client, self.repository, page, self.depth)
        stored = self.repository.items.filter(number__in=page.missing, gone="")
        self.walk.missing += list(stored.values_list("number", flat=True))
        self.walk.unfinished, self.walk.left_out = [*page.unfinished, *(later or ())], self.reader.left_out

    def _has_open_set_aside(self, listing: Listing) -> bool:
        return self.repository.items.open().filter(kind=listing.kind, number__in=self.aside).exists()

    @contextmanager
    def _remembering(self) -> Iterator[None]:
        """Store what the block learns about page sizes, even if it fails."""
        try:
            yield
        finally:
            collection = self.repository.collection
            if collection.page_size != asdict(self.size):
                collection.page_size = asdict(self.size)
                Collection.objects.filter(pk=collection.pk).update(page_size=collection.page_size)


def _planned(node: Json, known: SetAside | None) -> Json:
    if known and known.thread_updated_at == datetime.fromisoformat(node["updatedAt"]):
        return nested_pages.with_failed(node, known.parts)
    return nested_pages.in_parts(node)
