"""Store what a reader found: threads, their absence, and who the repository is."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from django.db.models import Q
from django.utils import timezone

from triage.github import rest
from triage.github.client import Client
from triage.github.errors import GitHubError, NotFound, Refused, ServerError
from triage.github.results import Identity
from triage.models import FixLink, Item, Repository
from triage.models.github import Collection, Sighting
from triage.models.items import ItemQuerySet
from triage.records import Part, Ref, Thread
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.github import reopenings, skipped_threads
from triage.services.items.recompute import recompute
from triage.services.items.store import mark_gone, set_private, store_threads


def store_found(repository: Repository, threads: Sequence[Thread], outlines: Container[int] = ()) -> None:
    """Store the threads, and note that they were seen now. `outlines` has those whose conversations were left out."""
    if not (threads := [replace(thread, repo=repository.name) for thread in _wanted(repository, threads)]):
        return
    lacking, now = {thread.number for thread in threads if thread.unread}, timezone.now()
    with writing():
        maybe_reopened = reopenings.suspects(repository, threads)
        store_threads(repository, threads)
        keys = repository.items.filter(number__in=[thread.number for thread in threads]).values_list("id", "number")
        Sighting.objects.bulk_create(
            [Sighting(item_id=key, read_at=now, lacking=n in lacking, outline=n in outlines) for key, n in keys],
            update_conflicts=True,
            unique_fields=["item"],
            update_fields=["read_at", "lacking", "outline", "moved_to"],
        )
        if maybe_reopened:
            sightings = Sighting.objects.filter(item__in=repository.items.filter(number__in=maybe_reopened))
            sightings.update(maybe_reopened=True)


def store_listed(repository: Repository, threads: Sequence[Thread]) -> list[Thread]:
    """Store threads from REST, which leaves much out, over what is known of them. Returns the changed ones."""
    threads = _wanted(repository, threads)
    with writing():
        items = repository.items.filter(number__in=[thread.number for thread in threads]).select_related("facts")
        known = {item.number: item.thread for item in items}
        threads = redated(items, threads)
        store_found(repository, [rest.merged(known.get(thread.number), thread) for thread in threads])
        repository.set_aside.filter(number__in=[thread.number for thread in threads], parts=[]).delete()
    return [t for t in threads if t.number not in known or t.updated_at > known[t.number].updated_at]


def _wanted(repository: Repository, threads: Sequence[Thread]) -> list[Thread]:
    """Leave out the pull requests of an `issues_only` source, which REST's lists and webhooks bring along."""
    return [thread for thread in threads if thread.kind == "issue" or not repository.source.issues_only]


def redated(items: ItemQuerySet, fresh: Sequence[Thread]) -> list[Thread]:
    """Return the fresh threads, dated no earlier than their stored items.

    GitHub dates a pull request twice, once as an issue, and what was read just now must not lose to the later date.
    """
    pulls = items.filter(kind="pull", number__in=[thread.number for thread in fresh])
    dates = dict(pulls.values_list("number", "updated_at"))
    return [replace(t, updated_at=max(t.updated_at, dates.get(t.number, t.updated_at))) for t in fresh]


def look_up(client: Client, repository: Repository, number: int) -> None:
    """Read one thread by REST, which alone tells a deleted thread from a transferred one."""
    reader = rest_reader(client, repository)
    try:
        found = reader.find(number)
    except (Refused, ServerError) as error:
        if not skipped_threads.is_fault_of_thread(error, reader, repository):
            raise
        skipped_threads.record(repository, number)
        return
    match found:
        case Thread() as thread:
            store_listed(repository, [thread])
        case Ref() as home:
            _record_absence(repository, number, "transferred", moved_to=str(home))
        case None:
            _record_absence(repository, number, "deleted")


def _record_absence(repository: Repository, number: int, fate: str, **details: str) -> None:
    with writing():
        mark_gone(repository, [number], fate)
        skipped_threads.clear(repository, [number])
        if item := repository.items.filter(number=number).first():
            Sighting.objects.update_or_create(item=item, defaults={"read_at": timezone.now(), **details})


def read_parts(client: Client, item: Item, parts: Iterable[Part]) -> None:
    """Read an item's comments, reviews or files by REST. One that GitHub cannot serve is set aside."""
    reader, thread = rest_reader(client, item.repository), item.thread
    for part in parts:
        try:
            thread = reader.with_part(thread, part)
        except NotFound:
            look_up(client, item.repository, item.number)
            return
        except (Refused, ServerError) as error:
            if not skipped_threads.is_fault_of_thread(error, reader, item.repository):
                raise
            skipped_threads.record(item.repository, item.number, [part], thread.updated_at)
        else:
            store_found(item.repository, [thread])


def read_unread_parts(client: Client, item: Item) -> None:
    """Read what a list left out. A part that is too long is not tried again until the thread is listed anew."""
    read_parts(client, item, item.thread.unread)
    Sighting.objects.filter(item=item).update(lacking=False)


def read_reopening(client: Client, item: Item) -> None:
    """Read by REST when the item was last reopened."""
    reader, moment = rest_reader(client, item.repository), None
    try:
        moment = reader.last_reopened_at(item.number)
    except NotFound:
        look_up(client, item.repository, item.number)
    except (Refused, ServerError) as error:
        if not skipped_threads.is_fault_of_thread(error, reader, item.repository):
            raise
    reopenings.record(item.repository, {item.number: moment})


def rest_reader(client: Client, repository: Repository) -> rest.RestReader:
    return rest.RestReader(client, repository.name, repository.github_id)


class Adopted(Exception):
    """The source turned out to be a repository that we knew under another name, whose row it now has."""


def identify(repository: Repository, identity: Identity) -> None:
    """Store the repository's id, present name and visibility, as GitHub has just given them."""
    if twin := Repository.objects.filter(github_id=identity.id).exclude(id=repository.id).first():
        _adopt(twin, repository)
        raise Adopted
    set_private(repository, identity.private)
    renamed = repository.name != identity.name
    if renamed or repository.github_id is None or not repository.collection.node_id:
        repository.aliases = sorted({*repository.aliases, repository.name.lower(), identity.name.lower()})
        repository.name, repository.github_id = identity.name, identity.id
        repository.collection.node_id = identity.node_id
        with writing():
            repository.save(update_fields=["name", "github_id", "aliases"])
            Collection.objects.filter(repository=repository).update(node_id=identity.node_id)
            if renamed:
                _rename_links(repository)


def _adopt(twin: Repository, newcomer: Repository) -> None:
    if twin.active or newcomer.items.exists():
        raise GitHubError(
            f"{newcomer.source_name} and {twin.source_name} are one repository on GitHub. "
            "Keep one in the sources file, with the other among its former_names."
        )
    twin.source_name, twin.project, twin.active = newcomer.source_name, newcomer.project, True
    twin.private = None  # until the next step asks
    twin.aliases = sorted({*twin.aliases, *newcomer.aliases})
    with writing():
        newcomer.delete()
        twin.save()
        jobs.request("analyze", twin.source_name)


def _rename_links(repository: Repository) -> None:
    """Recompute the fix links that show the repository's name, or that were written with its new one."""
    naming = Item.objects.exclude(repository=repository).naming(repository.name)
    links = FixLink.objects.filter(Q(issue_repository=repository) | Q(pull_repository=repository))
    claimants = iter({*links.values_list("claimed_by", flat=True), *naming.values_list("id", flat=True)})
    while some := list(islice(claimants, 100)):
        recompute(some)
