"""Where a reporter can read the fix: in which release, and on which published page."""

from collections import defaultdict
from typing import NamedTuple

from triage.doctree.inverted_index import whole_terms_of
from triage.drafts.evidence import Link
from triage.locate.shared_words import TALK
from triage.models import Item, Passage, Place, Section
from triage.models.sources import all_sources
from triage.models.visibility import visible_places
from triage.queries.related import SWEEPING
from triage.queries.releases import FixProgress, releases_of


class Delivery(NamedTuple):
    release: str = ""
    unreleased: bool = False
    published: Link | None = None  # if that page shows the fix


def deliveries(merged_pulls: dict[Item, list[Item]], reported: dict[int, list[Place]]) -> dict[int, Delivery]:
    """Return a delivery by each fixed issue's key. An issue that a commit alone fixed has no pull requests."""
    shipped_as = {issue: pulls[0] if len(pulls) == 1 else issue for issue, pulls in merged_pulls.items()}
    releases = releases_of(shipped_as.values())
    changed = sure_places([pull for pulls in merged_pulls.values() for pull in pulls])
    readable = {}
    for issue, pulls in merged_pulls.items():
        places = _fixed_places(issue, [changed[pull.id] for pull in pulls], reported.get(issue.id, []))
        readable[issue] = _on_published_site(places, releases[shipped_as[issue].id])
    urls = _published_urls([place for places in readable.values() for place in places])

    def delivery(issue: Item) -> Delivery:
        progress = releases[shipped_as[issue].id]
        links = (Link(place_title(place), urls[place.id]) for place in readable[issue] if place.id in urls)
        release = f"{progress.tag} or earlier" if progress.or_earlier else progress.tag or ""
        return Delivery(release, progress.state == "unreleased", next(links, None))

    return {issue.id: delivery(issue) for issue in merged_pulls}


def sure_places(items: list[Item]) -> dict[int, list[Place]]:
    """Return the places that are not guesses by their items' keys, best first."""
    places = defaultdict(list)
    for place in Place.objects.filter(visible_places(), item__in=items, weak=False) if items else ():
        places[place.item_id].append(place)
    return places


def place_title(place: Place) -> str:
    return (place.section or "").rpartition(" > ")[2] or place.path


def _fixed_places(issue: Item, of_pulls: list[list[Place]], reported: list[Place]) -> list[Place]:
    """Return the sections in which the fix can be read, best first. Of a sweeping fix's, only those that fit count."""
    if not of_pulls:
        return reported
    changed = [place for places in of_pulls for place in places if place.section is not None]
    changed.sort(key=lambda place: place.rank)
    sections, subject = {(place.path, place.section) for place in reported}, set(whole_terms_of(issue.title)) - TALK

    def fit(place: Place) -> tuple[bool, int]:
        return (place.path, place.section) in sections, len(subject & set(whole_terms_of(place.section or "")))

    fitting = [place for place in changed if len(changed) <= SWEEPING or any(fit(place))]
    in_changed_file = [place for place in reported if any(place.path == other.path for other in changed)]
    return [
        *sorted(fitting, key=lambda place: (fit(place), len(place.quotes)), reverse=True)[:SWEEPING],
        *in_changed_file,
    ]


def _on_published_site(places: list[Place], progress: FixProgress) -> list[Place]:
    """Docs without releases are published at once."""
    is_released = progress.state == "released"
    current = {source.repo for source in all_sources().values() if is_released or not source.release_tags}
    return [place for place in places if place.repo in current]


def _published_urls(places: list[Place]) -> dict[int, str]:
    """Return the addresses by the places' keys. A section that has since been renamed would make a dead link."""
    if not places:
        return {}
    urls = dict(Passage.objects.filter(key__in={p.passage_key for p in places}).values_list("key", "published_url"))
    sections = Section.objects.filter(
        repo__in={p.repo for p in places},
        path__in={p.path for p in places},
        anchor__in={p.anchor or "" for p in places},
    )
    alive = set(sections.values_list("repo", "path", "anchor"))
    return {
        place.id: url
        for place in places
        if (url := urls.get(place.passage_key)) and (place.repo, place.path, place.anchor or "") in alive
    }
