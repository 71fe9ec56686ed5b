"""Items related to one: likely duplicates, others about the same passage, and pull requests that collide with it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
from triage.queries.named_items import collected
from triage.tokenizer import words

MAX_SHOWN = 5
MAX_CANDIDATES = 200
MAX_PLACES = 40
SWEEPING = 5  # places; a pull request with more is not about any one of them
SEARCHED_WORDS = 3
MIN_QUOTE_LENGTH = 19  # characters; a shorter quote is shared by chance
_IN_A_ROW = ("repository", "number", "kind", "title", "category", "status", "updated_at")
Reasons = dict[int, str]  # why items are related, by their keys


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


class OtherPlace(NamedTuple):
    """Another item's place. Hundreds are compared and a few are shown, so they are not loaded as models."""

    repo: str
    path: str
    section: str
    commit: str | None
    start_line: int | None
    end_line: int | None
    quotes: list[str]
    item_id: int
    kind: str
    title: str
    status: str


_OF_OTHER_PLACE = (
    *("repo", "path", "section", "commit", "start_line", "end_line", "quotes"),
    *("item", "item__kind", "item__title", "item__status"),
)


@dataclass(frozen=True)
class Overlap:
    """Another item's place in the same section as one of ours."""

    ours: Place
    theirs: OtherPlace

    @property
    def title(self) -> str:
        return (self.ours.section or "").rpartition(" > ")[2]

    @cached_property
    def same_text(self) -> bool:
        if not (self.ours.quotes and self.theirs.quotes):
            return False
        ours, theirs = (_telling_words(tuple(place.quotes)) for place in (self.ours, self.theirs))
        return _holds_any(ours, theirs) or _holds_any(theirs, ours)

    @property
    def same_lines(self) -> bool:
        ours, theirs = (range(place.start_line or 0, (place.end_line or 0) + 1) for place in (self.ours, self.theirs))
        common = range(max(ours.start, theirs.start), min(ours.stop, theirs.stop))
        return self.ours.commit == self.theirs.commit and 2 * len(common) > min(len(ours), len(theirs))


@lru_cache(512)  # our quotes are compared with those of hundreds of other places
def _telling_words(quotes: tuple[str, ...]) -> list[str]:
    return [f" {words} " for words in map(plain, quotes) if len(words) >= MIN_QUOTE_LENGTH]


def _holds_any(texts: list[str], parts: list[str]) -> bool:
    whole = "\n".join(texts)
    return any(part in whole for part in parts)


def related(item: Item) -> Related:
    places = list(item.places.filter(visible_places(), section__isnull=False, weak=False)[:MAX_PLACES])
    overlaps = _overlaps(item, places) if item.kind == "pull" and item.state == "open" else {}
    meetings = _same_passage(item, places) if len(places) <= SWEEPING else []
    duplicates = _duplicates(item, places, meetings) if item.kind == "issue" else {}
    linked = collected([*item.fixes, *item.fixed_by] if meetings else [], Item.objects.all()).values()
    shown = {*overlaps, *duplicates, *(other.id for other in linked)}
    discussions = _first(
        (meeting.theirs.item_id, _discussion_reason(meeting))
        for meeting in meetings
        if meeting.theirs.item_id not in shown
    )
    groups = duplicates, overlaps, discussions
    others = Item.objects.only(*_IN_A_ROW).in_bulk([key for group in groups for key in group])
    with_repositories(others.values())
    return Related(*([Relation(others[key], reason) for key, reason in group.items()] for group in groups))


def _meetings(item: Item, places: list[Place], condition: Q) -> list[Overlap]:
    if not places:
        return []
    by_section = defaultdict(list)
    for place in places:
        by_section[place.repo, place.path, place.section].append(place)
    sections = Q()
    for repo, path, section in by_section:
        # A range, since SQLite would put an equal section's text in place of the column, and miss the index.
        sections |= Q(size=len(section or ""), section__range=(section, section), path=path, repo=repo)
    others = Place.objects.alias(size=Length("section")).filter(sections, condition, present_items(), weak=False)
    newest = others.exclude(item=item).order_by("item__kind", "-item__created_at", "item", "rank")
    return [
        Overlap(ours, theirs)
        for theirs in map(OtherPlace._make, newest.values_list(*_OF_OTHER_PLACE)[:MAX_CANDIDATES])
        for ours in by_section[theirs.repo, theirs.path, theirs.section]
    ]


def _overlaps(item: Item, places: list[Place]) -> Reasons:
    """Line numbers differ from one base commit to another, so lines are known by their section and their text."""
    shared: dict[int, list[tuple[Overlap, int]]] = {}
    # Both conditions are answered from an index, so that the rows of few places are read.
    open_pulls = Item.objects.open().filter(kind="pull").values("id")
    in_open_pull = Q(item__in=open_pulls, path__in={place.path for place in places})
    for meeting in _meetings(item, places, in_open_pull):
        if count := len({*meeting.ours.quotes} & {*meeting.theirs.quotes}):
            shared.setdefault(meeting.theirs.item_id, []).append((meeting, count))
    most_first = sorted(shared, key=lambda other: -sum(count for _, count in shared[other]))[: 4 * MAX_SHOWN]
    rivals = Item.objects.select_related("facts", "repository").in_bulk(most_first)
    return _first(
        (other, _overlap_reason(shared[other]))
        for other in most_first
        if rivals[other].thread.base_ref == item.thread.base_ref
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
    return sorted(close, key=lambda each: (each.theirs.kind, not each.same_text))


def _duplicates(item: Item, places: list[Place], meetings: list[Overlap]) -> Reasons:
    namesakes = [other for other in _namesakes(item) if title_likeness(item.title, other.title) >= MIN_LIKENESS]
    found = [(other.id, "has nearly the same title") for other in _not_elsewhere(namesakes, places)]
    for meeting in meetings:
        other = meeting.theirs
        likeness = title_likeness(item.title, other.title, meeting.ours.section or "") if other.kind == "issue" else 0
        if meeting.same_text and likeness >= MIN_LIKENESS_IN_QUOTE:
            found.insert(0, (other.item_id, "quotes the same text, under a similar title"))
        elif likeness >= MIN_LIKENESS_IN_PLACE:
            found.append((other.item_id, f"has a similar title, and is also about “{meeting.title}”"))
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
    newest = with_repositories(others.only("repository", "title").order_by("-id")[:MAX_CANDIDATES])
    return [other for other in newest if other.repository.source.project == item.repository.source.project]


def _overlap_reason(shared: list[tuple[Overlap, int]]) -> str:
    lines, first = sum(count for _, count in shared), shared[0][0]
    elsewhere = " and elsewhere" if any(meeting.title != first.title for meeting, _ in shared) else ""
    return f"changes {f'{lines} of the same lines' if lines > 1 else 'the same line'} in “{first.title}”{elsewhere}"


def _discussion_reason(meeting: Overlap) -> str:
    other = meeting.theirs
    if other.kind == "issue":
        return f"{'is about the same text in' if meeting.same_text else 'is also about'} “{meeting.title}”"
    verb = {"merged": "changed", "closed": "proposed to change"}.get(other.status, "changes")
    return f"{verb} {'this text in ' * meeting.same_text}“{meeting.title}”"


def _first(found: Iterable[tuple[int, str]]) -> Reasons:
    reasons: Reasons = {}
    for key, reason in found:
        reasons.setdefault(key, reason)
        if len(reasons) == MAX_SHOWN:
            break
    return reasons
