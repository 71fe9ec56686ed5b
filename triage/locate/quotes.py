"""Evidence: quotations. Reporters paste rendered text, so we compare words, not characters."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from triage.doctree.index import Index
from triage.doctree.inverted_index import Scores, pairs_of
from triage.locate.issue_parts import Quotation, Report
from triage.plain_text import plain, without_markup, word_spans

MAX_PIECES = 80
MAX_PIECE_LENGTH = 500
MIN_PAIRS = 2  # to be shown as quoted
ALIKE = 0.9
TELLING_WORDS = 8  # a quotation of this many counts in full
MIN_COVERAGE = 0.75  # of a quotation's pairs of words, for a block to come close to it
MAX_COPIES = 60
_SENTENCE_END = re.compile(r"(?<=[.:;!?])\s+(?=[^a-z])|\n\s*\n|\n(?=\s*[-*•] )|\[?(?:\.\.\.|…)\]?")


class Match(NamedTuple):
    start: int
    end: int
    similarity: float


class Quoted(NamedTuple):
    text: str
    source: str
    exact: bool


class FoundQuotation(NamedTuple):
    quotation: Quotation
    length: int  # in words
    blocks: list[int]
    exact: bool


@lru_cache(4)
def pieces(report: Report) -> tuple[Quotation, ...]:
    """Split the quotations into sentences and lines of code, since a longer one rarely stands in one block."""
    found = (
        Quotation(piece.strip()[:MAX_PIECE_LENGTH], kind)
        for text, kind in report.quotations
        for piece in (text.split("\n") if kind == "code" else _SENTENCE_END.split(text))
    )
    telling = [piece for piece in dict.fromkeys(found) if pairs_of(piece.text)]
    return tuple(sorted(telling, key=lambda piece: piece.kind == "code")[:MAX_PIECES])


def found_in(report: Report, index: Index) -> list[FoundQuotation]:
    """Return where each quotation stands word for word or, if nowhere, nearly so."""
    words_of = cache(lambda block: f" {plain(index.text_of(block))} ")
    found = []
    for piece in pieces(report):
        held = index.text.coverage(pairs_of(without_markup(piece.text)))
        close = sorted(np.flatnonzero(held > MIN_COVERAGE).tolist(), key=lambda block: -held[block])[:MAX_COPIES]
        words = plain(piece.text)
        exact = [block for block in close if f" {words} " in words_of(block)]
        if close:
            found.append(FoundQuotation(piece, len(words.split()), exact or close, bool(exact)))
    return found


def signals(found: list[FoundQuotation], index: Index) -> dict[str, Scores]:
    """Score each block by its most telling quotation. Text that is short, or stands in many places, says less."""
    scores: dict[str, Scores] = defaultdict(lambda: np.zeros(index.size))
    for _, length, blocks, exact in found:
        best = scores["exact_quotation" if exact else "close_quotation"]
        best[blocks] = np.maximum(best[blocks], min(length / TELLING_WORDS, 1) / len(blocks) ** 0.5)
    return dict(scores)


def align(quote: str, source: str) -> Match | None:
    """Return the stretch of the source that reads most like the quotation."""
    wanted, words = plain(quote), list(word_spans(source))
    text = " ".join(word for word, _, _ in words)
    found = fuzz.partial_ratio_alignment(wanted, text) if wanted and text else None
    if found is None:
        return None
    starts = [0, *accumulate(len(word) + 1 for word, _, _ in words)]
    first = min(bisect_right(starts, found.dest_start + 1) - 1, len(words) - 1)
    last = max(bisect_left(starts, found.dest_end - 1) - 1, first)
    similarity = fuzz.ratio(wanted, text[starts[first] : starts[last + 1] - 1]) / 100
    return Match(words[first][1], words[last][2], similarity)


def quoted_in(source: str, report: Report) -> list[Quoted]:
    """Return what the report quotes of a passage, the longest quotation first."""
    held = set(pairs_of(without_markup(source))) if report.quotations else set()
    found = []
    for piece in pieces(report):
        pairs = pairs_of(without_markup(piece.text))
        likely = len(pairs) >= MIN_PAIRS and 2 * sum(pair in held for pair in pairs) >= len(pairs)
        if likely and (match := align(piece.text, source)) and match.similarity >= ALIKE:
            found.append(Quoted(piece.text, source[match.start : match.end], match.similarity == 1))
    return sorted(found, key=lambda quote: -len(quote.text))
