"""Collect by REST, on 60 requests an hour for all sources: open lists, then their conversations, then history."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.utils import timezone

from triage.github.client import Client
from triage.github.results import MAX_PAGE_SIZE
from triage.models import Job, Repository
from triage.models.github import Allowance, Walk, token_holder
from triage.models.items import ItemQuerySet
from triage.models.repositories import RepositoryQuerySet
from triage.services.github import reopenings
from triage.services.github.base_collector import OVERLAP, REREAD_CLOSED, Collector, progress, unmet
from triage.services.github.ingest import (
    identify,
    look_up,
    read_parts,
    read_reopening,
    read_unread_parts,
    rest_reader,
    store_listed,
)
from triage.services.items.transfers import untraced
from triage.services.jobs import RunAgain
from triage.services.jobs.kinds import BETWEEN_PASSES_WITHOUT_TOKEN

REREAD_OPEN = timedelta(days=1)
CROWDED = 5 * MAX_PAGE_SIZE  # with more open threads, those labelled as docs are fetched ahead of the rest
MAX_RESERVE = 15
FOR_ONE_THREAD = 3
PLENTY = 30  # half of the hour's requests
ABOUT = "rest about"  # a walk of one request, for the repository itself
COMMENTS = "rest comments"  # a walk over stored conversations, for comments that were hidden or edited since
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RestList:
    name: str
    what: str
    path: str
    filters: dict[str, str] = field(default_factory=dict)


CHANGES = RestList("rest changes", "what has changed", "issues", {"state": "all", "sort": "updated"})
CHANGED_PULLS = RestList("rest changed pulls", "changed pull requests", "pulls", {"state": "all", "sort": "updated"})
OPEN = RestList("rest open", "open items", "issues", {"state": "open", "sort": "created"})
OPEN_PULLS = RestList("rest open pulls", "open pull requests", "pulls", {"state": "open", "sort": "updated"})
CLOSED = RestList("rest closed", "closed items", "issues", {"state": "closed", "sort": "updated"})
CLOSED_PULLS = RestList("rest closed pulls", "closed pull requests", "pulls", {"state": "closed", "sort": "updated"})


@dataclass(frozen=True)
class RestStep:
    run: Callable[[Client], None]
    progress: str
    reserve: int  # the requests that it must leave to more urgent work
    background: bool = False


class RestCollector(Collector):
    def should_skip_pass(self) -> bool:
        """Return whether to save requests: with a token that is refused, the job still runs every five minutes."""
        collection, last = self.collection, self.walk(CHANGES.name).finished_at
        if not (collection.token_is_refused and collection.resting and last):
            return False
        asked_for = collection.asked_at and collection.asked_at > last
        return not (
            asked_for or last + BETWEEN_PASSES_WITHOUT_TOKEN <= timezone.now() or Allowance.of(token="").exceeds(PLENTY)
        )

    def step(self, client: Client) -> None:
        resuming = self.walk(CHANGES.name).active
        self._begin_due_walks()
        self.share_history()
        if not resuming:
            self.rest(False, self.collection.note)
        if task := self._next_task():
            task.run(client)
        self._compare_open_count()

    def next_step(self) -> RunAgain | None:
        if self.collection.resting:
            return RunAgain()
        if task := self._next_task():
            return RunAgain(task.progress, None, task.background)
        if note := self._left_undone():
            log.info("%s: %s", self.repository, note)
        self.rest(True, note)
        return None

    def _begin_due_walks(self) -> None:
        changes, now = self.walk(CHANGES.name), timezone.now()
        if not changes.since:
            self._start_following_changes()
        elif not changes.active and (
            self.collection.resting or changes.started_at + BETWEEN_PASSES_WITHOUT_TOKEN <= now
        ):
            changes.begin(changes.since)
            self.walk(ABOUT).begin(None)
        for listing in (OPEN, OPEN_PULLS):
            self.begin_if_due(self.walk(listing.name), REREAD_OPEN, None)
        for listing in (CLOSED, CLOSED_PULLS):
            self.begin_if_due(self.walk(listing.name), REREAD_CLOSED, self.history_since)
        if (comments := self.walk(COMMENTS)).is_due(REREAD_OPEN):
            comments.begin(None, wanted=self._with_stored_comments())

    def _start_following_changes(self) -> None:
        """On the first step without a token, go on from where collecting with one has left off, if it has."""
        changes, comments = self.walk(CHANGES.name), self.walk(COMMENTS)
        if self.collection.current_at:
            changes.begin(self.collection.current_at - OVERLAP)
        else:
            changes.since = timezone.now() - OVERLAP
            changes.end()
            changes.save()
        comments.end()
        comments.save()

    def _with_stored_comments(self) -> list[int]:
        items = self.items(is_open=True).docs() | self.recently_active_closed_items()
        newest_first = items.select_related("facts", "repository").order_by("-updated_at")
        return [item.number for item in newest_first.iterator() if item.thread.comments]

    def _compare_open_count(self) -> None:
        """List the open items again if GitHub counts fewer than we have, and the list is short."""
        about, changes, opened = self.walk(ABOUT), self.walk(CHANGES.name), self.walk(OPEN.name)
        counted_this_pass = about.finished_at and about.finished_at >= changes.started_at
        if not counted_this_pass or changes.active or opened.active or opened.total is None or opened.total > CROWDED:
            return
        surplus = opened.total - self.items(is_open=True).count()
        if surplus != opened.surplus:
            opened.surplus = surplus
            opened.save()
            if surplus < 0:
                opened.begin(None)

    def _next_task(self) -> RestStep | None:
        task = next(self._tasks(), None)
        return task if task and (not task.reserve or Allowance.of(token="").exceeds(task.reserve)) else None

    def _tasks(self) -> Iterator[RestStep]:
        """Yield the steps that are due, most urgent first."""
        opened = self.walk(OPEN.name)
        if opened.total is None or self._should_ask_visibility():
            yield RestStep(self._identify, "Looking up the repository", 0)
        yield from self._list_tasks([CHANGES], 0)
        yield from self._list_tasks(self._labelled(), for_updates())
        yield from self._list_tasks([OPEN], for_updates() if opened.read or opened.finished_at else 0)
        reserve = for_updates() + _owed_to_others(self.repository)
        has_pulls = self.items(True).filter(kind="pull").exists()
        yield from self._list_tasks([CHANGED_PULLS, OPEN_PULLS] if has_pulls else [CHANGED_PULLS], reserve, True)
        if not opened.active and (restored := self.items(True).filter(sighting=None).first()):
            check = partial(look_up, repository=self.repository, number=restored.number)
            yield RestStep(check, "Checking restored items", reserve + FOR_ONE_THREAD, True)
        if transferred := untraced(self.repository).first():
            trace = partial(look_up, repository=self.repository, number=transferred.number)
            yield RestStep(trace, "Following transferred issues", reserve + FOR_ONE_THREAD, True)
        if reopened := reopenings.unchecked(self.repository).first():
            yield RestStep(
                partial(read_reopening, item=reopened), "Checking reopened items", reserve + FOR_ONE_THREAD, True
            )
        yield from self._part_tasks(self._lacking().docs(), reserve + FOR_ONE_THREAD)
        if self.walk(COMMENTS).active:
            yield RestStep(
                self._reread_comments, "Looking for hidden and edited comments", reserve + FOR_ONE_THREAD, True
            )
        history = sorted([CLOSED, CLOSED_PULLS], key=lambda listing: self.walk(listing.name).read)
        yield from self._list_tasks(history, reserve + FOR_ONE_THREAD, True)
        yield from self._part_tasks(self._lacking(), reserve + FOR_ONE_THREAD)

    def _should_ask_visibility(self) -> bool:
        """Ask once a pass. When requests are short, a public repository's 404 for its list of changes has to do."""
        if self.repository.private is None:
            return True
        return self.walk(ABOUT).active and (self.repository.private or Allowance.of(token="").exceeds(PLENTY))

    def _list_tasks(self, listings: list[RestList], reserve: int, background: bool = False) -> Iterator[RestStep]:
        for listing in listings:
            if (walk := self.walk(listing.name)).active:
                yield RestStep(partial(self._follow, listing), progress(walk, listing.what), reserve, background)

    def _part_tasks(self, items: ItemQuerySet, reserve: int) -> Iterator[RestStep]:
        if item := items.order_by("-updated_at").first():
            yield RestStep(
                partial(read_unread_parts, item=item), "Reading the conversations of open items", reserve, True
            )

    def _lacking(self) -> ItemQuerySet:
        return self.items(True).filter(sighting__lacking=True)

    def _labelled(self) -> list[RestList]:
        source = self.repository.source
        labels = [*source.category_labels, *(source.scope.labels if source.scope else ())]
        return [
            RestList(f"rest label {label}", f"open items labelled {label}", "issues", OPEN.filters | {"labels": label})
            for label in labels
        ]

    def _identify(self, client: Client) -> None:
        identity, open_count = rest_reader(client, self.repository).about()
        identify(self.repository, identity)
        about, opened = self.walk(ABOUT), self.walk(OPEN.name)
        about.end()
        about.save()
        is_first_look = opened.total is None and not opened.finished_at
        if is_first_look and open_count > CROWDED and not self.repository.source.docs_only:
            for listing in self._labelled():
                self.walk(listing.name).begin(None)
        opened.total = open_count
        opened.save()

    def _reread_comments(self, client: Client) -> None:
        walk = self.walk(COMMENTS)
        for item in self.repository.items.filter(number__in=walk.wanted[:1], gone=""):
            read_parts(client, item, ["comments"])
        walk.wanted = walk.wanted[1:]
        if not walk.wanted:
            walk.end()
        walk.save()

    def _follow(self, listing: RestList, client: Client) -> None:
        walk = self.walk(listing.name)
        if walk.cursor is not None:
            self._turn_page(listing, walk, client)
        else:
            for number in self._unmet(listing):
                look_up(client, self.repository, number)
        if walk.cursor is None and not self._unmet(listing):
            walk.end()
            if listing is CHANGES:
                walk.since = walk.started_at - OVERLAP
        walk.save()
        if listing in (CHANGES, OPEN) and not self.walk(CHANGES.name).active:
            self.current_as_of(self.walk(CHANGES.name).started_at)

    def _turn_page(self, listing: RestList, walk: Walk, client: Client) -> None:
        reader = rest_reader(client, self.repository)
        page = reader.threads(listing.path, walk.since, walk.cursor or "", **listing.filters)
        if page.home and page.home != self.repository.name:
            identify(self.repository, reader.about()[0])
        changed = store_listed(self.repository, page.threads)
        if listing is CHANGES and any(thread.kind == "pull" for thread in changed):
            pulls = self.walk(CHANGED_PULLS.name)  # for their new commits
            pulls.begin(pulls.since if pulls.active else walk.since)
        walk.cursor, walk.read = page.cursor or None, walk.read + len(page.threads)

    def _unmet(self, listing: RestList) -> list[int]:
        return unmet(self.walk(listing.name), self.items(listing is OPEN), 1) if listing in (OPEN, CLOSED) else []

    def _left_undone(self) -> str:
        opened, lacking = self.walk(OPEN.name), self._lacking().docs().count()
        undone = []
        if opened.active and not opened.finished_at:
            undone.append(f"about {max((opened.total or 0) - opened.read, 1):,} older open items")
        if lacking:
            undone.append(f"the comments, reviews or files of {lacking:,} open item{'s' * (lacking > 1)}")
        if not self.walk(CLOSED.name).finished_at:
            undone.append("closed items")
        if not undone:
            return ""
        advice = "" if settings.GITHUB_TOKEN else " With GITHUB_TOKEN set, it is 5,000 an hour."
        return f"Still to read, at 60 requests an hour: {'; '.join(undone)}.{advice}"


def for_updates() -> int:
    """Return how many requests are kept back, so that every source can ask once more what has changed."""
    return min(_read_without_token().count(), MAX_RESERVE)


def _read_without_token() -> RepositoryQuerySet:
    sources, token = Repository.objects.active(), settings.GITHUB_TOKEN
    return sources.filter(collection__refused_token=token_holder(token)) if token else sources


def _owed_to_others(repository: Repository) -> int:
    """Return how many requests the other working sources need for their open lists."""
    failing = Job.objects.filter(name="collect").exclude(error="").values("key")
    others = _read_without_token().exclude(id=repository.id).exclude(source_name__in=failing)
    walks = list(Walk.objects.filter(repository__in=others, name=OPEN.name).exclude(total=None))
    unread = (max((walk.total or 0) - walk.read, 1) for walk in walks if walk.active and not walk.finished_at)
    return 2 * (others.count() - len(walks)) + sum(math.ceil(count / MAX_PAGE_SIZE) for count in unread)
