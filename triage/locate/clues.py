"""What every kind of evidence gives: clues, each pointing at some lines."""

from dataclasses import dataclass, field
from datetime import datetime
from math import log1p
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.doctree import Docs, DocTree
from triage.doctree.index import Index, Span
from triage.doctree.inverted_index import Scores
from triage.git.history import commit_at, follow, former_paths
from triage.records import NO_DATE

BROAD = 5_000  # lines; a clue that is spread over more says next to nothing
NARROW = 20  # and fewer than these make it no stronger
MAX_FOLLOWED = 5  # pages that are gone; looking for one may mean reading all the docs
LINKED_ODDS = 2  # the least that a link has against all the rest of the docs
Aim = Literal["page", "part"] | None  # what a link leads to, if the reporter chose it


@dataclass(frozen=True)
class Search:
    """Where we look."""

    docs: Docs
    tree: DocTree
    filed_at: datetime = NO_DATE
    _followed: dict[str, list[str]] = field(default_factory=dict)

    @property
    def index(self) -> Index:
        return self.tree.index

    def today(self, path: str) -> list[str]:
        """Return the files that hold this path's text at the commit being searched."""
        mirror, present = self.docs.mirror, self.tree.documents
        if path in present:
            return [path]
        may_follow = path not in self._followed and len(self._followed) < MAX_FOLLOWED
        if mirror and may_follow and path in former_paths(mirror, self.tree.commit):
            self._followed[path] = [heir for heir in follow(mirror, path, self.tree.commit) if heir in present]
        return self._followed.get(path, [])

    def commit_when_filed(self) -> str:
        dated = self.docs.mirror and self.filed_at != NO_DATE and commit_at(self.docs.mirror, self.filed_at)
        return dated or self.tree.commit


class Clue(NamedTuple):
    reason: str
    spans: list[Span]  # it means one of these
    trust: float = 1.0
    aim: Aim = None
    lines: int = 0  # of all the spans, if they are the files of one page
    may_be_theirs: bool = False  # it may mean a file of the reporter's own, so it makes no place firm

    def density(self, span: Span) -> float:
        """Return the clue's weight for each line of the span.

        The fewer lines a clue covers, the more it says of each.
        """
        lines = self.lines or len(self.spans) * max(span.end - span.start + 1, NARROW)
        return self.trust * BROAD / max(lines, NARROW)

    def strength_at(self, passage: Span) -> float:
        return log1p(max(map(self.density, filter(passage.meets, self.spans)), default=0))


def clue_scores(index: Index, clues: list[Clue]) -> Scores:
    """Return how strongly the clues point at each block."""
    density = np.zeros(index.size)
    for clue in clues:
        for span in clue.spans:
            density[index.blocks(span)] += clue.density(span)
    return np.log1p(density)


def favor_linked(index: Index, scores: Scores, clues: list[Clue]) -> Scores:
    """Raise linked blocks until they are the likeliest, since a few shared words would outweigh a link."""
    for aim in ("page", "part"):
        scores = _favor(scores, clue_scores(index, [clue for clue in clues if clue.aim == aim]) > 0)
    return scores


def _favor(scores: Scores, chosen: NDArray[np.bool]) -> Scores:
    """Raise the chosen blocks until they are likelier than all the others together."""
    if chosen.all() or not chosen.any():
        return scores
    likelihood = np.exp(scores - scores.max())
    odds = likelihood[chosen].sum() / likelihood[~chosen].sum()
    raised: Scores = scores + chosen * np.log(max(LINKED_ODDS / odds, 1))
    return raised


def with_included(index: Index, spans: list[Span]) -> list[Span]:
    """Return the spans together with the headers and examples that their lines include."""
    return [*spans, *(included for span in spans for included in index.included_in(span))]
