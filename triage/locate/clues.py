"""What every kind of evidence gives: clues, each pointing at some lines."""

from dataclasses import dataclass
from datetime import datetime
from math import log1p
from typing import NamedTuple

import numpy as np

from triage.doctree import Docs, DocTree
from triage.doctree.history import commit_at
from triage.doctree.index import Index, Span
from triage.doctree.postings import Scores
from triage.records import NO_DATE

BROAD = 5_000  # lines; a clue that is spread over more says next to nothing
NARROW = 20  # and fewer than these make it no stronger


@dataclass(frozen=True)
class Search:
    """Where we look."""

    docs: Docs
    tree: DocTree
    filed_at: datetime = NO_DATE

    @property
    def index(self) -> Index:
        return self.tree.index

    def commit_when_filed(self) -> str:
        dated = self.docs.mirror and self.filed_at != NO_DATE and commit_at(self.docs.mirror, self.filed_at)
        return dated or self.tree.commit


class Clue(NamedTuple):
    reason: str
    spans: list[Span]  # it means one of these
    trust: float = 1.0

    def density(self, span: Span) -> float:
        """The fewer lines a clue is spread over, the more it says of each."""
        return self.trust * BROAD / len(self.spans) / max(span.end - span.start + 1, NARROW)

    def strength_at(self, passage: Span) -> float:
        path, start, end = passage
        met = (span for span in self.spans if span.path == path and span.start <= end and start <= span.end)
        return log1p(max(map(self.density, met), default=0))


def pointing(index: Index, clues: list[Clue]) -> Scores:
    """How strongly the clues point at each block."""
    density = np.zeros(index.size)
    for clue in clues:
        for span in clue.spans:
            density[index.blocks(span)] += clue.density(span)
    return np.log1p(density)


def with_included(index: Index, spans: list[Span]) -> list[Span]:
    """An included header or example belongs to the lines that include it."""
    return [*spans, *(included for span in spans for included in index.included_in(span))]
