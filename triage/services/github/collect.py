from collections.abc import Iterable

from django.conf import settings

from triage.github.queries import LISTINGS
from triage.models import Repository
from triage.models.github import Collection, Walk
from triage.services.github.connection import connected, pause
from triage.services.github.graphql_collector import GraphQLCollector
from triage.services.github.ingest import Adopted
from triage.services.github.rest_collector import CLOSED, CLOSED_PULLS, COMMENTS, OPEN, OPEN_PULLS, RestCollector
from triage.services.items.transfers import follow_transfers
from triage.services.jobs import Again


def collect(source_name: str) -> Again | None:
    if waiting := pause():
        return waiting
    repository = Repository.objects.get(source_name=source_name)
    repository.collection, _ = Collection.objects.get_or_create(repository=repository)
    route = GraphQLCollector(repository) if settings.GITHUB_TOKEN else RestCollector(repository)
    try:
        with connected(repository) as client:
            route.step(client)
    except Adopted:
        return Again()
    route.share_history()
    follow_transfers()
    return route.outlook()


def start_pass(source_names: Iterable[str]) -> None:
    """Have a pass that was stopped ask what has changed since, once it has read what it knew of."""
    Collection.objects.filter(repository__source_name__in=source_names).update(resting=True)


def read_all_again(source_names: Iterable[str]) -> None:
    """Have the next pass read every list afresh, for changes that moved no date."""
    names = [*(each.name for each in LISTINGS), *(each.name for each in (OPEN, OPEN_PULLS, CLOSED, CLOSED_PULLS))]
    for walk in Walk.objects.filter(repository__source_name__in=source_names, name__in=names):
        walk.begin(walk.since)
    Walk.objects.filter(repository__source_name__in=source_names, name=COMMENTS).update(active=False, finished_at=None)
