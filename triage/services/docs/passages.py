"""The job that reads each place's lines from git, with their last change and who to ask."""

import time
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from triage.doctree.excerpts import Excerpts
from triage.git.mirror import Mirror
from triage.models import Passage, Place
from triage.models.sources import all_sources
from triage.services import jobs
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import reading

STEP_PLACES = 1000
MAX_STEP_SECONDS = 5
_excerpts_by_repo: dict[str, Excerpts] = {}


class _PlaceRow(NamedTuple):
    passage_key: str
    commit: str
    path: str
    start_line: int
    end_line: int
    anchor: str | None
    item__state: str
    item__kind: str


def fill_passages(source_name: str) -> jobs.Again | None:
    mirror = mirror_of(all_sources()[source_name])
    if not mirror.exists:
        return None
    deadline = time.monotonic() + MAX_STEP_SECONDS
    passages: dict[str, Passage] = {}
    with reading(mirror):
        places, tip = _places_without_passage(mirror), mirror.tip()
        for place in places:
            if place.passage_key not in passages:
                passages[place.passage_key] = _read_passage(_excerpts(mirror, tip), place)
            if time.monotonic() > deadline:
                break
    Passage.objects.bulk_create(passages.values(), ignore_conflicts=True)
    if len(places) == STEP_PLACES or any(place.passage_key not in passages for place in places):
        return jobs.Again(background=True)
    Passage.objects.exclude(key__in=Place.objects.values("passage_key")).delete()
    return None


def _places_without_passage(mirror: Mirror) -> list[_PlaceRow]:
    """Return places without a passage whose commit is mirrored: open items first, then as git reads fastest."""
    waiting = Place.objects.filter(repo=mirror.source.repo).exclude(passage_key="")
    waiting = waiting.exclude(Exists(Passage.objects.filter(key=OuterRef("passage_key"))))
    order = ("-item__state", "item__kind", "path", "item__number")
    places: list[_PlaceRow] = []
    present: dict[str, bool] = {}
    for row in waiting.order_by(*order).values_list(*_PlaceRow._fields).iterator():
        place = _PlaceRow._make(row)
        if place.commit not in present:
            present[place.commit] = bool(mirror.resolve(place.commit))
        if present[place.commit]:
            places.append(place)
        if len(places) == STEP_PLACES:
            break
    return places


def _excerpts(mirror: Mirror, tip: str) -> Excerpts:
    """Return the source's cached reader. Only one thread uses it at a time, since the job has a lease."""
    known = _excerpts_by_repo.get(mirror.source.repo)
    if not known or (known.mirror, known.tip) != (mirror, tip):
        known = _excerpts_by_repo[mirror.source.repo] = Excerpts(mirror, tip)
    return known


def _read_passage(excerpts: Excerpts, place: _PlaceRow) -> Passage:
    """Read one passage. Its history is slow to read, so that is skipped for a closed pull request."""
    with_history = place.item__state == "open" or place.item__kind == "issue"
    excerpt = excerpts.at(
        place.commit, place.path, place.start_line, place.end_line, place.anchor, with_history=with_history
    )
    ask = [vars(contact) for contact in excerpt.ask]
    passage = Passage(key=place.passage_key, text=excerpt.text, published_url=excerpt.published_url, ask=ask)
    if last := excerpt.last_change:
        passage.changed_commit, passage.changed_at = last.commit, last.at
        passage.changed_subject, passage.changed_by = last.subject, last.author
    return passage
