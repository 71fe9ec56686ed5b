"""Weigh all the evidence in an issue, and say which of it led to each passage."""

from collections.abc import Sequence
from itertools import islice
from textwrap import shorten
from typing import NamedTuple

from triage.doctree import Docs
from triage.doctree.index import Span
from triage.doctree.markup import plain
from triage.doctree.postings import Scores
from triage.locate import published_links, quotes, source_links, symbols, text, titles
from triage.locate.clues import Clue, Search, pointing
from triage.locate.passages import Passage, passages
from triage.locate.report import Report, read_comments, read_report
from triage.locate.unmirrored import named_locations
from triage.records import Location, Thread

MOST_PLACES = 3
MOST_REASONS = 3
# Weights are logarithms of odds, fitted on a corpus and rounded.
CLUE_WEIGHTS = (
    (source_links.link_clues, 1.5),
    (source_links.name_clues, 1.5),
    (published_links.clues, 1.0),
    (symbols.title_clues, 0.25),
    (symbols.body_clues, 0.25),
    (titles.number_clues, 0.25),
    (titles.title_clues, 0.1),
)
QUOTE_WEIGHT = 1.5
PUBLISHED_WEIGHT = 2.0
COMMENT_SHARE = 0.5
LIKELY = 0.5


class Weighed(NamedTuple):
    scores: Scores
    clues: list[tuple[float, Clue]]


def locate_issue(thread: Thread, docs: Sequence[Docs], ref: str | None) -> list[Location]:
    report, comments = read_report(thread.title, thread.body), read_comments(thread)
    mirrored = [home for home in docs if home.mirror and home.mirrored]
    at_ref = [home for home in mirrored if ref and home.mirror and home.mirror.resolve(ref)] or mirrored[:1]
    found = []
    for home in at_ref if ref else mirrored:
        found += _search(report, comments, Search(home, home.tree(ref), thread.created_at))
    found += (place for home in docs if not home.mirrored for place in named_locations((report, comments), home.source))
    return _distinct(sorted(found, key=lambda place: place.weak))[:MOST_PLACES]


def _search(report: Report, comments: Report, search: Search) -> list[Location]:
    if not search.tree.documents:
        return []
    own, added = _weigh(report, search), _weigh(comments, search)
    scores = own.scores + COMMENT_SHARE * added.scores + text.scores(report, search.index)
    scores += PUBLISHED_WEIGHT * published_links.is_published(search)
    clues = own.clues + [
        (COMMENT_SHARE * weight, clue._replace(reason=f"a comment {clue.reason}")) for weight, clue in added.clues
    ]
    best = islice(passages(search.index, scores), MOST_PLACES)
    return [place for passage in best if (place := _explain(passage, report, clues, search))]


def _weigh(report: Report, search: Search) -> Weighed:
    scores = QUOTE_WEIGHT * quotes.scores(quotes.pieces(report), search.index)
    weighed = []
    for evidence, weight in CLUE_WEIGHTS:
        if clues := list(evidence(report, search)):
            scores += weight * pointing(search.index, clues)
            weighed += [(weight, clue) for clue in clues]
    return Weighed(scores, weighed)


def _explain(passage: Passage, report: Report, clues: list[tuple[float, Clue]], search: Search) -> Location | None:
    """None if nothing but its being in the docs speaks for the passage."""
    path, start, end = passage.span
    source = search.tree.documents[path].lines(start, end)
    quoted = tuple(dict.fromkeys(quotes.quoted_stretches(quotes.pieces(report), source)))
    reasons = _reasons(passage.span, clues)
    if quoted:
        reasons.insert(0, f"quotes “{shorten(plain(max(quoted, key=len)), 80, placeholder='…')}”")
    firm = bool(reasons)
    if len(reasons) < 2 and (words := text.shared_words(report, source, search.index)):
        reasons.append(f"shares the words {', '.join(words)}")
    if not reasons:
        return None
    section = search.tree.section_at(path, passage.focus)
    return Location(
        repo=search.docs.source.repo,
        path=path,
        commit=search.tree.commit,
        section=section.heading,
        anchor=next(iter(section.anchors), None),
        start_line=start,
        end_line=end,
        reason="; ".join(reasons[:MOST_REASONS]),
        quotes=quoted,
        weak=not (firm and passage.likelihood >= LIKELY),
    )


def _reasons(passage: Span, clues: list[tuple[float, Clue]]) -> list[str]:
    """Of the clues that moved the passage up, the strongest first."""
    strengths = ((weight * clue.strength_at(passage), clue.reason) for weight, clue in clues)
    return list(dict.fromkeys(reason for strength, reason in sorted(strengths, reverse=True) if strength >= 0.25))


def _distinct(places: list[Location]) -> list[Location]:
    """Docs that have moved to another repository are in both. The first of the two stands."""
    kept: list[Location] = []
    for place in places:
        if not any(_same_page(place, other) for other in kept):
            kept.append(place)
    return kept


def _same_page(one: Location, other: Location) -> bool:
    shorter, longer = sorted((f"/{one.path}", f"/{other.path}"), key=len)
    same_part = one.section == other.section or None in (one.section, other.section)
    return one.repo != other.repo and longer.endswith(shorter) and same_part
