"""Weigh all the evidence in an issue."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from triage.doctree import Docs
from triage.doctree.inverted_index import Scores, terms_of
from triage.locate import quotes, shared_words
from triage.locate.clues import Clue, Search, clue_scores, favor_linked
from triage.locate.explain import explain
from triage.locate.issue_parts import Report, read_comments, read_report
from triage.locate.passages import CandidatePassage, passages
from triage.locate.ranker import WEIGHTS, ReportEvidence, evidence_of, pointers, weighted
from triage.locate.unmirrored import named_locations
from triage.plain_text import plain
from triage.records import Location, Thread

MAX_PLACES = 3
COMMENT_SHARE = 0.5
MIN_DECISIVE_WORDS = 6  # of a quotation that settles which passage is meant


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


def quoted_sentence(thread: Thread, places: Sequence[Location]) -> str:
    """Return a sentence that an issue quotes word for word from its first place, if that is firm."""
    if thread.kind != "issue" or not places or places[0].weak:
        return ""
    in_place = " ".join(f" {plain(text)} " for text in places[0].quotes)
    for text, kind in quotes.pieces(read_report(thread.title, thread.body)) if in_place else ():
        if kind != "code" and len(plain(text).split()) >= MIN_DECISIVE_WORDS and f" {plain(text)} " in in_place:
            return text
    return ""


def _docs_with_commit(ref: str | None, docs: Sequence[Docs]) -> list[Docs]:
    """Return the mirrored docs that have the commit or, if none has, the first, whose error will then name it."""
    mirrored = [home for home in docs if home.mirrored]
    return [home for home in mirrored if not ref or (home.mirror and home.mirror.resolve(ref))] or mirrored[:1]


def _search(report: Report, comments: Report, search: Search) -> IssuePlaces:
    if not search.tree.documents:
        return IssuePlaces([])
    own, added = evidence_of(report, search), pointers(comments, search)
    scores = weighted(own.signals) + COMMENT_SHARE * weighted(added.signals)
    clues = [(WEIGHTS[name], clue) for name, clue in own.clues] + [
        (COMMENT_SHARE * WEIGHTS[name], clue._replace(reason=f"a comment {clue.reason}")) for name, clue in added.clues
    ]
    best = _best_passages(report, own, scores, search)
    shared = set(terms_of(report.text)).intersection(terms_of(_source(best[0], search))) - shared_words.TALK
    places = [place for passage in best if (place := explain(passage, report, clues, search))]
    return IssuePlaces(places or _guesses(report, clues, scores, search), len(shared))


def _best_passages(report: Report, evidence: ReportEvidence, scores: Scores, search: Search) -> list[CandidatePassage]:
    """Return the likeliest passages. One that the reporter quotes comes first, or else one that they link to."""
    best = list(islice(passages(search.index, scores), MAX_PLACES))
    decisive = [found for found in evidence.quotations if _is_decisive(found)]
    verbatim = {found.quotation.text for found in decisive}
    if any(quote.exact or quote.text not in verbatim for quote in quotes.quoted_in(_source(best[0], search), report)):
        return best
    links = [clue for _, clue in evidence.clues if clue.aim]
    is_linked = any(best[0].span.meets(span) for clue in links if clue.aim == "part" for span in clue.spans)
    if decisive and not is_linked:
        quoted = [block for found in decisive for block in found.blocks]
        favored = np.where(np.isin(np.arange(search.index.size), quoted), scores, -np.inf)
    elif links and not _defines_subject(best[0], evidence):
        favored = favor_linked(search.index, scores, links)
    else:
        return best
    first = next(passages(search.index, favored))
    others = (each._replace(likelihood=0) for each in best if not each.span.meets(first.span))
    return [first, *others][:MAX_PLACES]


def _defines_subject(passage: CandidatePassage, evidence: ReportEvidence) -> bool:
    """Tell whether it defines the symbol in the title. If it is the likeliest too, the links are background."""
    spans = (span for name, clue in evidence.clues if name == "subject_defined" for span in clue.spans)
    return any(map(passage.span.meets, spans))


def _is_decisive(found: quotes.FoundQuotation) -> bool:
    """Tell whether it is a sentence that the docs have word for word. Code is often the reporter's own."""
    return found.exact and found.quotation.kind != "code" and found.length >= MIN_DECISIVE_WORDS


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
