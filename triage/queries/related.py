"""Items related to one: likely duplicates, others about the same passage, and pull requests that collide with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, Sum
from django.db.models.functions import Length

from triage.doctree.index import MAX_PASSAGE_LENGTH
from triage.match.duplicates import (
    MIN_LIKENESS,
    MIN_LIKENESS_IN_PLACE,
    MIN_LIKENESS_IN_QUOTE,
    subject_of,
    title_likeness,
)
from triage.models import Item, Place, Section, search
from triage.models.items import with_repositories
from triage.models.visibility import present_items, visible_places
from triage.plain_text import plain
from triage.tokenizer import words

MAX_SHOWN = 5
MAX_CANDIDATES = 200
MAX_PLACES = 40
SWEEPING = 5  # places; a pull request with more is not about any one of them
SEARCHED_WORDS = 3
_IN_A_ROW = ("repository", "number", "kind", "title", "category", "status", "updated_at")
_OF_A_PLACE = ("repo", "path", "commit", "section", "start_line", "end_line", "quotes")


class Relation(NamedTuple):
    item: Item
    reason: str


@dataclass(frozen=True)
class Related:
    duplicates: list[Relation]
    overlaps: list[Relation]  # open pull requests that change the same lines
    discussions: list[Relation]

    def __bool__(self) -> bool:
        return bool(self.duplicates or self.overlaps or self.discussions)


class Overlap(NamedTuple):
    """Another item's place in the same section as one of ours."""

    ours: Place
    theirs: Place

    @property
    def title(self) -> str:
        return (self.ours.section or "").rpartition(" > ")[2]

    @property
    def same_text(self) -> bool:
        ours, theirs = (list(map(_padded_words, place.quotes)) for place in self)
        return any(
            (one in other or other in one) and min(len(one), len(other)) > 20 for one in ours for other in theirs
        )

    @property
    def same_lines(self) -> bool:
        ours, theirs = (range(place.start_line or 0, (place.end_line or 0) + 1) for place in self)
        common = range(max(ours.start, theirs.start), min(ours.stop, theirs.stop))
        return self.ours.commit == self.theirs.commit and 2 * len(common) > min(len(ours), len(theirs))


@lru_cache(4096)
def _padded_words(quote: str) -> str:
    """One of our quotes is compared with those of hundreds of other places."""
    return f" {plain(quote)} "


def related(item: Item) -> Related:
    places = list(item.places.filter(visible_places(), section__isnull=False, weak=False)[:MAX_PLACES])
    overlaps = _overlaps(item, places) if item.kind == "pull" and item.state == "open" else []
    meetings = _same_passage(item, places) if len(places) <= SWEEPING else []
    duplicates = _duplicates(item, places, meetings) if item.kind == "issue" else []
    shown = {str(relation.item) for relation in (*overlaps, *duplicates)} | {*item.fixes, *item.fixed_by}
    discussions = (
        Relation(meeting.theirs.item, _discussion_reason(meeting))
        for meeting in meetings
        if str(meeting.theirs.item) not in shown
    )
    return Related(duplicates, overlaps, _first(discussions))


def _meetings(item: Item, places: list[Place], condition: Q) -> list[Overlap]:
    if not places:
        return []
    sections = Q()
    for place in {(place.repo, place.path, place.section): place for place in places}.values():
        # A range, since SQLite would put an equal section's text in place of the column, and miss the index.
        same_section = Q(size=len(place.section or ""), section__range=(place.section, place.section))
        sections |= Q(same_section, path=place.path, repo=place.repo)
    others = Place.objects.alias(size=Length("section")).filter(sections, condition, present_items(), weak=False)
    others = others.exclude(item=item).select_related("item").only(*_OF_A_PLACE, *(f"item__{x}" for x in _IN_A_ROW))
    newest = list(others.order_by("item__kind", "-item__created_at")[:MAX_CANDIDATES])
    with_repositories(place.item for place in newest)
    return [
        Overlap(ours, theirs)
        for theirs in newest
        for ours in places
        if (ours.repo, ours.path, ours.section) == (theirs.repo, theirs.path, theirs.section)
    ]


def _overlaps(item: Item, places: list[Place]) -> list[Relation]:
    """Line numbers differ from one base commit to another, so lines are known by their section and their text."""
    shared: dict[Item, list[tuple[Overlap, int]]] = {}
    for meeting in _meetings(item, places, Q(item__kind="pull", item__state="open")):
        if count := len({*meeting.ours.quotes} & {*meeting.theirs.quotes}):
            shared.setdefault(meeting.theirs.item, []).append((meeting, count))
    most_first = sorted(shared, key=lambda other: -sum(count for _, count in shared[other]))[: 4 * MAX_SHOWN]
    rivals = Item.objects.select_related("facts", "repository").in_bulk([other.id for other in most_first])
    return _first(
        Relation(other, _overlap_reason(shared[other]))
        for other in most_first
        if rivals[other.id].thread.base_ref == item.thread.base_ref
    )


def _same_passage(item: Item, places: list[Place]) -> list[Overlap]:
    """In a long section, only places with lines or text in common are the same passage."""
    sweeping = Exists(Place.objects.filter(item=OuterRef("item"), rank=SWEEPING))
    meetings = _meetings(item, places, Q(~sweeping, item__original=None) & ~Q(item__category="not_docs"))
    if not meetings:
        return []
    sections = Section.objects.filter(
        repo__in={place.repo for place in places},
        path__in={meeting.ours.path for meeting in meetings},
        heading__in={meeting.ours.section for meeting in meetings},
    )
    lengths = sections.values_list("path", "heading").annotate(lines=Sum(F("end_line") - F("start_line")))
    short = {(path, heading) for path, heading, lines in lengths if lines < MAX_PASSAGE_LENGTH}
    close = [
        each for each in meetings if (each.ours.path, each.ours.section) in short or each.same_lines or each.same_text
    ]
    return sorted(close, key=lambda each: (each.theirs.item.kind, not each.same_text))


def _duplicates(item: Item, places: list[Place], meetings: list[Overlap]) -> list[Relation]:
    namesakes = [other for other in _namesakes(item) if title_likeness(item.title, other.title) >= MIN_LIKENESS]
    found = [Relation(other, "has nearly the same title") for other in _not_elsewhere(namesakes, places)]
    for meeting in meetings:
        other = meeting.theirs.item
        likeness = title_likeness(item.title, other.title, meeting.ours.section or "") if other.kind == "issue" else 0
        if meeting.same_text and likeness >= MIN_LIKENESS_IN_QUOTE:
            found.insert(0, Relation(other, "quotes the same text, under a similar title"))
        elif likeness >= MIN_LIKENESS_IN_PLACE:
            found.append(Relation(other, f"has a similar title, and is also about “{meeting.title}”"))
    return _first(found)


def _not_elsewhere(others: list[Item], places: list[Place]) -> list[Item]:
    """Leave out the issues that are known to be about other pages and sections than these places."""
    theirs = list(Place.objects.filter(item__in=others, weak=False)) if others and places else []
    paths, sections = {place.path for place in places}, {place.section for place in places}
    here = {place.item_id for place in theirs if place.path in paths or place.section in sections}
    elsewhere = {place.item_id for place in theirs} - here
    return [other for other in others if other.id not in elsewhere]


def _namesakes(item: Item) -> list[Item]:
    """The project's issues that hold the longest words of the title."""
    telling = [word for word in dict.fromkeys(words(item.title)) if subject_of(word)]
    found = search.matching(" ".join(sorted(telling, key=len, reverse=True)[:SEARCHED_WORDS]))
    if found is None or len(telling) < SEARCHED_WORDS:
        return []
    others = Item.objects.present().filter(id__in=found, kind="issue").exclude(id=item.id)
    newest = with_repositories(others.only(*_IN_A_ROW).order_by("-id")[:MAX_CANDIDATES])
    return [other for other in newest if other.repository.source.project == item.repository.source.project]


def _overlap_reason(shared: list[tuple[Overlap, int]]) -> str:
    lines, first = sum(count for _, count in shared), shared[0][0]
    elsewhere = " and elsewhere" if any(meeting.title != first.title for meeting, _ in shared) else ""
    return f"changes {f'{lines} of the same lines' if lines > 1 else 'the same line'} in “{first.title}”{elsewhere}"


def _discussion_reason(meeting: Overlap) -> str:
    other = meeting.theirs.item
    if other.kind == "issue":
        return f"{'is about the same text in' if meeting.same_text else 'is also about'} “{meeting.title}”"
    verb = {"merged": "changed", "closed": "proposed to change"}.get(other.status, "changes")
    return f"{verb} {'this text in ' * meeting.same_text}“{meeting.title}”"


def _first(relations: Iterable[Relation]) -> list[Relation]:
    by_item: dict[Item, Relation] = {}
    for relation in relations:
        by_item.setdefault(relation.item, relation)
    return list(by_item.values())[:MAX_SHOWN]
