"""One GraphQL request of a walk, at a page size that GitHub can manage."""

from collections.abc import Callable

from triage.github.client import Client
from triage.github.errors import Overloaded, TooHeavy
from triage.github.graphql import GraphReader
from triage.github.pages import LARGEST_PAGE, Page
from triage.models.github import Walk
from triage.services.collect.keeping import keep, look_up

GROWTH = 1.06  # a halved page is whole again after twelve requests


def advance(client: Client, walk: Walk, next_page: Callable[[GraphReader, int], Page] | None = None) -> None:
    """Finish half-read threads, or else read the wanted ones, or else turn the page. The caller saves the walk."""
    repository, size = walk.repository, int(walk.size)
    reader = GraphReader(client, repository.name, repository.collection.node_id, walk.sees_teams)
    asked = 0
    try:
        if walk.unfinished:
            page = reader.finish(walk.unfinished, size)
        elif walk.wanted or not next_page:
            page, asked = reader.numbered(walk.wanted[:size], size), size
        else:
            page = next_page(reader, size)
    except Overloaded as error:
        if not _shrink(walk, error):
            raise
        return
    keep(repository, page.threads)
    for number in repository.items.filter(number__in=page.missing, gone="").values_list("number", flat=True):
        look_up(client, repository, number)
        walk.surplus = 0
    walk.wanted, walk.unfinished = walk.wanted[asked:], page.unfinished
    walk.size, walk.stumbled = min(walk.size * GROWTH + 0.1, LARGEST_PAGE), False
    walk.sees_teams = reader.sees_teams


def _shrink(walk: Walk, error: Overloaded) -> bool:
    """Whether a smaller page is the cure. One gateway error proves nothing, and two in a row may be an outage."""
    too_heavy = isinstance(error, TooHeavy) and walk.size >= 2
    if too_heavy or walk.stumbled:
        walk.size = max(walk.size / 2, 1)
    walk.stumbled = True
    walk.save(update_fields=["size", "stumbled"])
    return too_heavy
