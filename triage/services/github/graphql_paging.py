"""One GraphQL request of a walk, at a page size that GitHub can manage."""

from collections.abc import Callable
from dataclasses import replace

from django.db.models import F, Q

from triage.github.client import Client
from triage.github.errors import ServerError, TooHeavy
from triage.github.graphql import GraphReader
from triage.github.results import MAX_PAGE_SIZE, ThreadPage
from triage.models import Repository
from triage.models.github import Sighting, Walk
from triage.records import Thread
from triage.services.database.locks import writing
from triage.services.github import reopenings
from triage.services.github.ingest import identify, look_up, redated, store_found

GROWTH = 1.06  # a halved page is whole again after twelve requests
MAX_UNKNOWN_MERGEABLE = 3  # after so many readings in a row, a pull request is asked about once a reading, not twice


def advance(client: Client, walk: Walk, next_page: Callable[[GraphReader, int], ThreadPage] | None = None) -> None:
    """Work off the walk's backlog, or else turn its page. The caller saves the walk."""
    if walk.missing:
        look_up(client, walk.repository, walk.missing.pop())
        walk.surplus = 0
        return
    repository, size = walk.repository, int(walk.size)
    reader = GraphReader(client, repository.name, repository.collection.node_id, walk.sees_teams)
    hopeless = repository.items.open().filter(sighting__unknown_mergeable__gte=MAX_UNKNOWN_MERGEABLE)
    reader.never_mergeable = set(hopeless.values_list("number", flat=True))
    asked = 0
    try:
        if walk.unfinished:
            page = reader.finish(walk.unfinished, size)
        elif walk.wanted or not next_page:
            page, asked = reader.numbered(walk.wanted[:size], size), size
        else:
            page = next_page(reader, size)
    except ServerError as error:
        if not _shrink(walk, error):
            raise
        return
    if reader.identity:
        identify(repository, reader.identity)
    _store_page(repository, page)
    walk.missing += list(repository.items.filter(number__in=page.missing, gone="").values_list("number", flat=True))
    walk.wanted, walk.unfinished = walk.wanted[asked:], page.unfinished
    walk.size, walk.stumbled = min(walk.size * GROWTH + 0.1, MAX_PAGE_SIZE), False
    walk.sees_teams = reader.sees_teams


def _store_page(repository: Repository, page: ThreadPage) -> None:
    if not page.threads:
        return
    with writing():
        threads = redated(repository.items.filter(sighting__lacking=True), page.threads)
        store_found(repository, [_with_known_conflicts(repository, page, thread) for thread in threads])
        reopenings.record(repository, page.reopened)
        _count_unknown_mergeable(repository, page)


def _count_unknown_mergeable(repository: Repository, page: ThreadPage) -> None:
    items = repository.items.filter(number__in=[thread.number for thread in page.threads])
    unknown = Q(item__number__in=page.unknown_mergeable)
    sightings = Sighting.objects.filter(item__in=items)
    sightings.filter(unknown).update(unknown_mergeable=F("unknown_mergeable") + 1)
    sightings.exclude(unknown).exclude(unknown_mergeable=0).update(unknown_mergeable=0)


def _with_known_conflicts(repository: Repository, page: ThreadPage, thread: Thread) -> Thread:
    """GitHub forgets a conflict whenever the base branch moves, which does not resolve it."""
    if thread.number in page.unknown_mergeable and (item := repository.items.filter(number=thread.number).first()):
        return replace(thread, conflicts=item.thread.conflicts and item.thread.head_sha == thread.head_sha)
    return thread


def _shrink(walk: Walk, error: ServerError) -> bool:
    """Whether a smaller page is the cure. One gateway error proves nothing, and two in a row may be an outage."""
    too_heavy = isinstance(error, TooHeavy) and walk.size >= 2
    if too_heavy or walk.stumbled:
        walk.size = max(walk.size / 2, 1)
    walk.stumbled = True
    walk.save(update_fields=["size", "stumbled"])
    return too_heavy
