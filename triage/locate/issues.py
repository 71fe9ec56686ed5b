"""Weigh all the evidence in an issue."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from triage.doctree import Docs
from triage.doctree.inverted_index import Scores, terms_of
from triage.locate import published_links, quotes, shared_words, source_links, symbols, titles, which_spec
from triage.locate.clues import Clue, Search, clue_scores, favor_linked
from triage.locate.explain import explain
from triage.locate.issue_parts import Report, read_comments, read_report
from triage.locate.passages import CandidatePassage, passages
from triage.locate.unmirrored import named_locations
from triage.records import Location, Thread

MAX_PLACES = 3
# Scores are logarithms of odds. These weights, like those of the other modules, were fitted on a corpus and rounded.
CLUE_WEIGHTS = (
    (source_links.link_clues, 1.5),
    (source_links.name_clues, 1.25),
    (published_links.page_clues, 1.25),
    (published_links.anchor_clues, 1.0),
    (symbols.title_clues, 0.25),
    (symbols.body_clues, 0.4),
    (titles.number_clues, 0.25),
    (titles.title_clues, 0.1),
)
QUOTE_WEIGHT = 1.0
COMMENT_SHARE = 0.5


class Weighed(NamedTuple):
    scores: Scores
    clues: list[tuple[float, Clue]]


class IssuePlaces(NamedTuple):
    places: list[Location]
    shared_words: int = 0  # with the first place. Unlike scores, it compares between repositories


def locate_issue(thread: Thread, docs: Sequence[Docs], ref: str | None) -> list[Location]:
    report, comments = read_report(thread.title, thread.body), read_comments(thread)
    found = [
        _search(report, comments, Search(home, home.tree(ref), thread.created_at))
        for home in _docs_with_commit(ref, docs)
    ]
    found.sort(key=lambda each: -each.shared_words)
    found += (IssuePlaces(named_locations((report, comments), home.source)) for home in docs if not home.mirrored)
    places = sorted((place for each in found for place in each.places), key=lambda place: place.weak)
    return _without_copies(places)[:MAX_PLACES]


def _docs_with_commit(ref: str | None, docs: Sequence[Docs]) -> list[Docs]:
    """Return the mirrored docs that have the commit or, if none has, the first, whose error will then name it."""
    mirrored = [home for home in docs if home.mirrored]
    return [home for home in mirrored if not ref or (home.mirror and home.mirror.resolve(ref))] or mirrored[:1]


def _search(report: Report, comments: Report, search: Search) -> IssuePlaces:
    if not search.tree.documents:
        return IssuePlaces([])
    own, added = _weigh(report, search), _weigh(comments, search)
    scores = (
        own.scores
        + COMMENT_SHARE * added.scores
        + shared_words.scores(report, search.index)
        + which_spec.scores(report, search)
    )
    clues = own.clues + [
        (COMMENT_SHARE * weight, clue._replace(reason=f"a comment {clue.reason}")) for weight, clue in added.clues
    ]
    best = _best_passages(report, [clue for _, clue in own.clues if clue.aim], scores, search)
    shared = set(terms_of(report.text)).intersection(terms_of(_source(best[0], search))) - shared_words.TALK
    places = [place for passage in best if (place := explain(passage, report, clues, search))]
    return IssuePlaces(places or _guesses(report, clues, scores, search), len(shared))


def _best_passages(report: Report, links: list[Clue], scores: Scores, search: Search) -> list[CandidatePassage]:
    """Return the likeliest passages. What the reporter links to comes first, unless they quote another passage."""
    best = list(islice(passages(search.index, scores), MAX_PLACES))
    if not links or quotes.quoted_in(_source(best[0], search), report):
        return best
    linked = next(passages(search.index, favor_linked(search.index, scores, links)))
    others = (each._replace(likelihood=0) for each in best if not each.span.meets(linked.span))
    return [linked, *others][:MAX_PLACES]


def _guesses(report: Report, clues: list[tuple[float, Clue]], scores: Scores, search: Search) -> list[Location]:
    """Return weak places where the clues point. A faint clue, such as a section's number, is otherwise lost."""
    pointed = clue_scores(search.index, [clue for _, clue in clues]) > 0
    if not pointed.any():
        return []
    best = islice(passages(search.index, np.where(pointed, scores, -np.inf)), MAX_PLACES)
    return [replace(place, weak=True) for passage in best if (place := explain(passage, report, clues, search))]


def _source(passage: CandidatePassage, search: Search) -> str:
    path, start, end = passage.span
    return search.tree.documents[path].lines(start, end)


def _weigh(report: Report, search: Search) -> Weighed:
    scores = QUOTE_WEIGHT * quotes.scores(report, search.index)
    weighed = []
    for evidence, weight in CLUE_WEIGHTS:
        if clues := list(evidence(report, search)):
            scores += weight * clue_scores(search.index, clues)
            weighed += [(weight, clue) for clue in clues]
    return Weighed(scores, weighed)


def _without_copies(places: list[Location]) -> list[Location]:
    """Keep the first of two places on the same page, as when the docs have moved to another repository."""
    kept: list[Location] = []
    for place in places:
        if not any(_same_page(place, other) for other in kept):
            kept.append(place)
    return kept


def _same_page(one: Location, other: Location) -> bool:
    shorter, longer = sorted((f"/{one.path}", f"/{other.path}"), key=len)
    same_part = one.section == other.section or None in (one.section, other.section)
    return one.repo != other.repo and longer.endswith(shorter) and same_part
