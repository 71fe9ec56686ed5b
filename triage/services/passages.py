"""The job that gives each place its passage."""

import time
from typing import NamedTuple

from django.conf import settings
from django.db.models import Exists, OuterRef

from triage.doctree.excerpts import Excerpts
from triage.doctree.mirror import Mirror
from triage.models import Passage, Place
from triage.services import jobs
from triage.services.library import mirror_of
from triage.services.mirrors import reading

STEP_PLACES = 1000
STEP_SECONDS = 5
_opened: dict[str, Excerpts] = {}


class _Wanted(NamedTuple):
    passage_key: str
    commit: str
    path: str
    start_line: int
    end_line: int
    anchor: str | None
    item__state: str
    item__kind: str


def fill_passages(source_name: str) -> jobs.Again | None:
    mirror = mirror_of(settings.SOURCES[source_name])
    if not mirror.exists:
        return None
    deadline = time.monotonic() + STEP_SECONDS
    passages: dict[str, Passage] = {}
    with reading(mirror):
        places, tip = _unfilled(mirror), mirror.tip()
        for place in places:
            if place.passage_key not in passages:
                passages[place.passage_key] = _passage(_excerpts(mirror, tip), place)
            if time.monotonic() > deadline:
                break
    Passage.objects.bulk_create(passages.values(), ignore_conflicts=True)
    if len(places) == STEP_PLACES or any(place.passage_key not in passages for place in places):
        return jobs.Again(background=True)
    Passage.objects.exclude(key__in=Place.objects.values("passage_key")).delete()
    return None


def _unfilled(mirror: Mirror) -> list[_Wanted]:
    """Open items first, then in the order in which git reads fastest. A place waits if its commit is not here."""
    waiting = Place.objects.filter(repo=mirror.source.repo).exclude(passage_key="")
    waiting = waiting.exclude(Exists(Passage.objects.filter(key=OuterRef("passage_key"))))
    order = ("-item__state", "item__kind", "path", "item__number")
    places: list[_Wanted] = []
    present: dict[str, bool] = {}
    for row in waiting.order_by(*order).values_list(*_Wanted._fields).iterator():
        place = _Wanted._make(row)
        if place.commit not in present:
            present[place.commit] = bool(mirror.resolve(place.commit))
        if present[place.commit]:
            places.append(place)
        if len(places) == STEP_PLACES:
            break
    return places


def _excerpts(mirror: Mirror, tip: str) -> Excerpts:
    """The job's lease keeps each source's to one thread."""
    known = _opened.get(mirror.source.repo)
    if not known or (known.mirror, known.tip) != (mirror, tip):
        known = _opened[mirror.source.repo] = Excerpts(mirror, tip)
    return known


def _passage(excerpts: Excerpts, place: _Wanted) -> Passage:
    """History is the costly part, and a finished pull request goes without."""
    wanted = place.item__state == "open" or place.item__kind == "issue"
    excerpt = excerpts.at(place.commit, place.path, place.start_line, place.end_line, place.anchor, with_history=wanted)
    ask = [vars(contact) for contact in excerpt.ask]
    passage = Passage(key=place.passage_key, text=excerpt.text, published_url=excerpt.published_url, ask=ask)
    if last := excerpt.last_change:
        passage.changed_commit, passage.changed_at = last.commit, last.at
        passage.changed_subject, passage.changed_by = last.subject, last.author
    return passage
