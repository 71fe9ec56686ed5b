"""The `collect` job: read a source by GraphQL with the token, or else by REST without one."""

from collections.abc import Iterable

from django.utils import timezone

from triage.github.queries import LISTINGS, OLDER_LISTINGS
from triage.models import Repository
from triage.models.github import Collection, Walk
from triage.queries.skipped_threads import set_aside_threads
from triage.services.github.base_collector import Collector
from triage.services.github.connection import connected, pause
from triage.services.github.graphql_collector import CHANGES, GraphQLCollector
from triage.services.github.ingest import Adopted
from triage.services.github.refused_token import noting_refusal, reading_token
from triage.services.github.rest_collector import CLOSED, CLOSED_PULLS, COMMENTS, OPEN, OPEN_PULLS, RestCollector
from triage.services.items.transfers import follow_transfers
from triage.services.jobs import RunAgain


def collect(source_name: str) -> RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    repository.collection, _ = Collection.objects.get_or_create(repository=repository)
    try:
        return _with_token(repository) if reading_token(repository.collection) else _without_token(repository)
    except Adopted:
        return RunAgain()


def _with_token(repository: Repository) -> RunAgain | None:
    if waiting := pause():
        return waiting
    collection, collector = repository.collection, GraphQLCollector(repository)
    was_resting = collection.resting
    with connected(repository) as client, noting_refusal(collection):
        collector.step(client)
    if not collection.token_is_refused:
        return _finish_step(collector)
    # REST takes over the pass, and GraphQL starts one afresh when the token is tried again.
    Collection.objects.filter(repository=repository).update(resting=was_resting)
    repository.walks.filter(name=CHANGES).update(active=False, finished_at=None)
    return RunAgain()


def _without_token(repository: Repository) -> RunAgain | None:
    collector = RestCollector(repository)
    if collector.should_skip_pass():
        return None
    if waiting := pause(token=""):
        return waiting
    with connected(repository, token="") as client:
        collector.step(client)
    return _finish_step(collector)


def _finish_step(collector: Collector) -> RunAgain | None:
    collector.share_history()
    follow_transfers()
    return collector.next_step()


def start_pass(source_names: Iterable[str]) -> None:
    """Make the next pass a whole one, as `sync` promises.

    One that was stopped goes on to ask what has changed since. A refused token is tried again, and so are the threads
    set aside that still lack something.
    """
    collections = Collection.objects.filter(repository__source_name__in=source_names)
    collections.update(resting=True, refused_at=None, asked_at=timezone.now())
    for repository in Repository.objects.filter(source_name__in=source_names):
        lacking = [thread.number for thread in set_aside_threads(repository)]
        repository.set_aside.filter(number__in=lacking).update(retry_at=None)


def read_all_again(source_names: Iterable[str]) -> None:
    """Have the next pass read every list afresh, for changes that moved no date."""
    walks = Walk.objects.filter(repository__source_name__in=source_names)
    names = [*(each.name for each in LISTINGS), *(each.name for each in (OPEN, OPEN_PULLS, CLOSED, CLOSED_PULLS))]
    older = walks.filter(name__in=[each.name for each in OLDER_LISTINGS]).exclude(since=None)
    for walk in walks.filter(name__in=names) | older:
        walk.begin(walk.since)
    walks.filter(name=COMMENTS).update(active=False, finished_at=None)
