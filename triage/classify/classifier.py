"""Thread -> category, confidence and reasons."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from triage.classify.features import FEATURES_VERSION, gather
from triage.classify.model import CATEGORIES, SHIPPED, Model, chances, hashed
from triage.classify.scope import in_scope
from triage.records import Diff, Label, Thread
from triage.sources import Source
from triage.vocabulary import Category


@dataclass(frozen=True)
class Classifier:
    model: Model

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        return cls(Model.from_bytes((path or SHIPPED).read_bytes()))

    @property
    def version(self) -> str:
        return f"{FEATURES_VERSION}-{self.model.fingerprint}"

    def classify(self, thread: Thread, source: Source, diff: Diff | None = None) -> Label:
        if not in_scope(thread, source):
            return Label(category=Category.NOT_DOCS, confidence=0.9, reasons=(f"is not about {source.project}",))
        item = hashed(gather(thread, source, diff))
        votes = self.model.votes(item)
        odds = chances(votes.sum(axis=0))
        best = int(odds.argmax())
        pull: dict[str, float] = defaultdict(float)
        for says, vote in zip(item.says, votes[:, best].tolist(), strict=True):
            pull[says] += vote
        reasons = sorted((says for says in pull if says and pull[says] > 0), key=lambda says: -pull[says])[:3]
        return Label(
            category=CATEGORIES[best],
            confidence=round(float(odds[best]), 2),
            reasons=tuple(reasons),
            doubtful=bool(odds[best] < 0.5),
        )
