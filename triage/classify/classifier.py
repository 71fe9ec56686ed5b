"""Thread -> category, confidence and reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from triage.classify.feature_types import quoted
from triage.classify.features import FEATURES_VERSION, gather
from triage.classify.follow_up_features import FixLabel
from triage.classify.model import CATEGORIES, NOISE, SHIPPED, Floats, Hashed, Model, choose, hashed, to_probabilities
from triage.classify.reasons import explain
from triage.classify.scope import outside_scope
from triage.records import Diff, Label, Thread
from triage.sources import Source
from triage.vocabulary import Category

DOUBTFUL_BELOW = 0.5
DOUBTFUL_NOISE_BELOW = 0.9  # a hidden report does more harm than a wrong kind
SHARPNESS = {"issue": 1.0, "pull": 1.2}  # without it, a pull request's label is right more often than it claims


@dataclass(frozen=True)
class Classifier:
    model: Model

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        return cls(Model.from_bytes((path or SHIPPED).read_bytes()))

    @property
    def version(self) -> str:
        return f"{FEATURES_VERSION}-{self.model.fingerprint}"

    def classify(
        self, thread: Thread, source: Source, diff: Diff | None = None, fixes: Sequence[FixLabel] = (), quotes: str = ""
    ) -> Label:
        """`quotes` is a sentence of our docs that the thread has word for word. Such a thread is never noise."""
        if foreign := outside_scope(thread, source):
            return foreign
        item = hashed(gather(thread, source, diff, fixes))
        votes = self.model.votes(item)
        odds = to_probabilities(votes.sum(axis=0) * SHARPNESS[thread.kind])
        best = choose(odds)
        if best == NOISE and quotes:
            return _despite_the_model(item, votes, quotes)
        category, confidence = CATEGORIES[best], min(round(float(odds[best]), 2), 0.99)
        return Label(
            category=category,
            confidence=confidence,
            reasons=explain(item, votes, best),
            doubtful=confidence < (DOUBTFUL_NOISE_BELOW if category is Category.NOT_DOCS else DOUBTFUL_BELOW),
        )


def _despite_the_model(item: Hashed, votes: Floats, quotes: str) -> Label:
    """Return the likeliest kind of problem, for a person to check."""
    kinds = to_probabilities(np.append(votes.sum(axis=0)[:NOISE], -np.inf))
    best = int(kinds.argmax())
    return Label(
        category=CATEGORIES[best],
        confidence=round(float(kinds[best]) * DOUBTFUL_BELOW, 2),
        reasons=(f"quotes our docs: {quoted(quotes)}", *explain(item, votes, best)[:1]),
        doubtful=True,
    )
