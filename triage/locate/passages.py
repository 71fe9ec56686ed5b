"""From a score for each block to the few stretches of lines that most likely hold the fault."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.doctree.index import MAX_PASSAGE_LENGTH, Index, Span
from triage.doctree.inverted_index import Scores

NEGLIGIBLE = 0.002  # of a passage's likelihood: blocks with less are trimmed from its ends


class CandidatePassage(NamedTuple):
    span: Span
    focus: int  # a line of the section that has its likeliest blocks
    likelihood: float


def passages(index: Index, scores: Scores) -> Iterator[CandidatePassage]:
    """Yield passages that do not overlap, likeliest first. The scores are log odds."""
    likelihood = np.exp(scores - scores.max())
    likelihood /= likelihood.sum()
    stops = index.beyond.copy()
    free = np.ones(index.size, bool)
    while free.any():
        totals = np.concatenate(([0], np.cumsum(likelihood * free)))
        within = np.where(free, totals[stops] - totals[:-1], -1)
        first = int(within.argmax())
        window = likelihood[first : stops[first]]
        telling = first + np.flatnonzero(window >= min(NEGLIGIBLE * window.sum(), window.max()))
        first, last = _widened(index, int(telling[0]), int(telling[-1]), free)
        sections = index.section[first : last + 1] - index.section[first]
        focus = first + int(np.bincount(sections, likelihood[first : last + 1] ** 2)[sections].argmax())
        span = Span(index.paths[index.file[first]], int(index.start[first]), int(index.end[last]))
        yield CandidatePassage(span, int(index.start[focus]), float(likelihood[first : last + 1].sum()))
        free[first : last + 1] = False
        stops[:first] = np.minimum(stops[:first], first)


def _widened(index: Index, first: int, last: int, free: NDArray[np.bool]) -> tuple[int, int]:
    """Add context on both sides, as far as the section and the limit allow."""

    def fits(block: int, edge: int) -> bool:
        if not (0 <= block < index.size and free[block] and index.section[block] == index.section[edge]):
            return False
        return bool(index.end[max(block, last)] - index.start[min(block, first)] < MAX_PASSAGE_LENGTH)

    before = None
    while before != (first, last):
        before = first, last
        first -= fits(first - 1, first)
        last += fits(last + 1, last)
    return first, last
