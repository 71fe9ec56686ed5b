"""Store a page that GraphQL has given, over what is known of its threads."""

from contextlib import suppress
from dataclasses import replace
from typing import get_args

from django.db.models import F, Q

from triage.github.client import Client
from triage.github.errors import GitHubError
from triage.github.rest import READINESS_FIELDS
from triage.github.results import ThreadPage
from triage.models import Repository
from triage.models.github import Sighting
from triage.records import Part, Thread
from triage.services.database.locks import writing
from triage.services.github import reopenings, skipped_threads
from triage.services.github.detail_level import Depth
from triage.services.github.ingest import look_up, read_parts, redated, store_found

FIELDS_OF_PART = {
    **{name: (name,) for name in ("labels", "assignees", "comments", "reviews", "files")},
    "reviewRequests": ("review_requests",),
    "closingIssuesReferences": ("closes",),
    "readiness": READINESS_FIELDS,
    "checks": ("checks_failing",),
}


def store_page(client: Client, repository: Repository, page: ThreadPage, depth: Depth) -> None:
    """Store the page's threads, and then ask REST for the parts that GraphQL failed at."""
    if not (page.threads or page.missing):
        return
    worth_storing = [thread for thread in page.threads if depth.is_worth_storing(thread)]
    with writing():
        threads = redated(repository.items.filter(sighting__lacking=True), worth_storing)
        threads = _with_known_facts(repository, page, threads)
        store_found(repository, threads, outlines=page.skipped)
        reopenings.record(repository, page.reopened)
        _count_unknown_mergeable(repository, page)
        read_whole = [thread.number for thread in page.threads if thread.number not in page.failed]
        skipped_threads.clear(repository, [*read_whole, *page.missing])
        for thread in worth_storing:
            if thread.number in page.failed:
                skipped_threads.record(repository, thread.number, page.failed[thread.number], thread.updated_at)
    for number, parts in page.failed.items():
        _read_by_rest(client, repository, number, [part for part in get_args(Part) if part in parts])


def store_unservable(client: Client, repository: Repository, number: int) -> None:
    """Set aside a thread of which GraphQL gives nothing, and store what REST gives of it."""
    with suppress(GitHubError):
        look_up(client, repository, number)
    if item := repository.items.filter(number=number, gone="").first():
        _read_by_rest(client, repository, number, list(item.thread.unread))
    skipped_threads.record(repository, number)


def _read_by_rest(client: Client, repository: Repository, number: int, parts: list[Part]) -> None:
    for part in parts:
        if item := repository.items.filter(number=number, gone="").first():
            with suppress(GitHubError):  # the thread is set aside, and will be tried again
                read_parts(client, item, [part])


def _with_known_facts(repository: Repository, page: ThreadPage, threads: list[Thread]) -> list[Thread]:
    """Return the threads with what was stored earlier in place of what this reading did not bring."""
    incomplete = {*page.skipped, *page.failed, *page.unknown_mergeable}
    stored = {
        item.number: item.thread for item in repository.items.filter(number__in=incomplete).select_related("facts")
    }
    return [_merged(stored[t.number], t, page) if t.number in stored else t for t in threads]


def _merged(stored: Thread, fresh: Thread, page: ThreadPage) -> Thread:
    if fresh.number in page.unknown_mergeable:
        # GitHub forgets a conflict whenever the base branch moves, which does not resolve it.
        fresh = replace(fresh, conflicts=stored.conflicts and stored.head_sha == fresh.head_sha)
    omitted = {*page.skipped.get(fresh.number, ()), *page.failed.get(fresh.number, ())}
    if stored.head_sha != fresh.head_sha or fresh.state != "open":
        omitted -= {"readiness", "checks"}  # what was known of them no longer holds
    kept = {name: getattr(stored, name) for part in omitted for name in FIELDS_OF_PART.get(part, ())}
    still_current = omitted.difference(stored.unread) if stored.updated_at == fresh.updated_at else set()
    return replace(fresh, unread=tuple(part for part in fresh.unread if part not in still_current), **kept)


def _count_unknown_mergeable(repository: Repository, page: ThreadPage) -> None:
    items = repository.items.filter(number__in=[thread.number for thread in page.threads])
    unknown = Q(item__number__in=page.unknown_mergeable)
    sightings = Sighting.objects.filter(item__in=items)
    sightings.filter(unknown).update(unknown_mergeable=F("unknown_mergeable") + 1)
    sightings.exclude(unknown).exclude(unknown_mergeable=0).update(unknown_mergeable=0)
