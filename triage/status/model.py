"""What a sentence does in a conversation: one learned weight for each term and act, kept as plain arrays."""

import zlib
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from triage.status.features import terms

DATA = Path(__file__).with_name("data")
SHIPPED = DATA / "acts.npz"
LENGTH_DAMPING = 0.35  # 0.5 would give every sentence the same norm, and drown a long one's few telling words


class Act(StrEnum):
    ASKS = auto()  # for details, or to try something
    ANSWERS = auto()
    ACCEPTS = auto()  # the fault, or promises work on it
    OBJECTS = auto()  # that the problem, or a part of it, is still there
    DEFERS = auto()
    SETTLES = auto()  # is content with an answer, or takes the report back
    WORKS = auto()  # says that the problem has gone, without saying that anything was changed
    FIXED = auto()
    REFUSES = auto()
    DUPLICATE = auto()
    STALE = auto()
    CLOSES = auto()  # and gives none of these reasons
    THANKS = auto()
    OTHER = auto()


def term_keys(sentence: str) -> NDArray[np.uint32]:
    return np.unique(np.array([zlib.crc32(term.encode()) for term in terms(sentence)], np.uint32))


def term_value(keys: NDArray[np.uint32]) -> float:
    """Return what each of a sentence's terms counts for."""
    return float(len(keys) ** -LENGTH_DAMPING)


@dataclass(frozen=True, eq=False)
class ActModel:
    keys: NDArray[np.uint32]  # the terms' hashes, sorted
    weights: NDArray[np.float16]  # a row for each key, a column for each act
    biases: NDArray[np.float16]

    def chances(self, sentence: str) -> dict[Act, float]:
        keys = term_keys(sentence)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        votes = self.weights[rows[self.keys[rows] == keys]].sum(axis=0, dtype=float)
        scores = votes * term_value(keys) + self.biases
        odds = np.exp(scores - scores.max())  # SciPy's softmax would add a fifth of a second to every start
        return dict(zip(Act, (odds / odds.sum()).tolist(), strict=True))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, keys=self.keys, weights=self.weights, biases=self.biases)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)


@cache
def shipped_model() -> ActModel:
    return ActModel.load(SHIPPED)
