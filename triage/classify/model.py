"""The model: one weight per clue and category, kept as plain arrays under the clues' hashes."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from triage.classify.feature_types import FACTS, MARKS, Clues, Feature
from triage.classify.features import FEATURES_VERSION
from triage.classify.model_card import Card
from triage.vocabulary import Category

CATEGORIES = tuple(Category)
NOISE = CATEGORIES.index(Category.NOT_DOCS)  # the last column; those before it are the kinds of problem
SHIPPED = Path(__file__).with_name("data") / "model.npz"
MAX_MODEL_BYTES = 50_000_000  # bytes, unpacked
GROUP_WEIGHTS = {
    "title": 1.0,
    "letters": 1.0,
    "body": 1.5,
    "phrasing": 1.8,
    "mood": 0.8,
    "links": 0.6,
    "paths": 0.7,
    "edited": 1.1,
    FACTS: 0.45,
    MARKS: 1.0,
}
UNSEEN_RARITY = 8.0

Floats = NDArray[np.floating[Any]]
Keys = NDArray[np.uint32]


class ModelError(ValueError):
    pass


class Hashed(NamedTuple):
    """A thread's clues, each once."""

    keys: Keys
    values: Floats
    groups: NDArray[np.intp]
    sightings: Sequence[Feature] = ()  # every occurrence of a clue
    positions: Sequence[int] = ()  # of each sighting, in the arrays


def hashed(clues: Clues) -> Hashed:
    positions: dict[int, int] = {}
    sightings: list[Feature] = []
    seen_at: list[int] = []
    groups: list[int] = []
    for number, group in enumerate(GROUP_WEIGHTS):
        seed, some = zlib.crc32(group.encode()), clues.get(group, ())
        keys = [zlib.crc32(name.encode("utf-8", "replace"), seed) for name, _, _ in some]
        seen_at += [positions.setdefault(key, len(positions)) for key in keys]
        sightings += some
        groups += [number] * (len(positions) - len(groups))
    values = np.bincount(seen_at, [clue.value for clue in sightings]).astype(np.float32)
    return Hashed(np.array(list(positions), np.uint32), values, np.array(groups, np.intp), sightings, seen_at)


@dataclass(frozen=True, eq=False)
class Model:
    keys: Keys  # sorted
    rarity: Floats
    weights: Floats  # a row per key, a column per category
    card: Card = field(default_factory=Card)

    def encode(self, item: Hashed) -> tuple[NDArray[np.intp], Floats]:
        """Return each feature's row in the weights, and its value.

        The value is 0 for a feature that the model lacks.
        """
        rows = np.minimum(np.searchsorted(self.keys, item.keys), len(self.keys) - 1)
        known = self.keys[rows] == item.keys
        is_term = item.groups < list(GROUP_WEIGHTS).index(FACTS)
        terms = (1 + np.log(np.maximum(item.values, 1))) * np.where(known, self.rarity[rows], UNSEEN_RARITY)
        lengths = np.sqrt(np.bincount(item.groups, terms**2))
        values = np.where(is_term, terms / lengths[item.groups], item.values)
        return rows, values * known * np.array(list(GROUP_WEIGHTS.values()))[item.groups]

    def votes(self, item: Hashed) -> Floats:
        """Return what each feature adds to each category's score."""
        rows, values = self.encode(item)
        return values[:, None] * self.weights[rows]

    def joined(self, other: "Model") -> "Model":
        """Return this model with the features that only the other one has."""
        keys, first = np.unique(np.r_[self.keys, other.keys], return_index=True)
        rarity, weights = np.r_[self.rarity, other.rarity], np.r_[self.weights, other.weights]
        return Model(keys, rarity[first], weights[first], self.card)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.keys.tobytes() + self.weights.astype(np.float16).tobytes()).hexdigest()[:12]

    def to_bytes(self) -> bytes:
        card = self.card.model_copy(update={"features": FEATURES_VERSION}).model_dump_json().encode()
        file = io.BytesIO()
        np.savez_compressed(
            file,
            keys=self.keys,
            rarity=self.rarity.astype(np.float16),
            weights=self.weights.astype(np.float16),
            card=np.frombuffer(card, np.uint8),
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_MODEL_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_MODEL_BYTES:,} bytes")
            arrays = np.load(io.BytesIO(data), allow_pickle=False)
            model = cls(
                arrays["keys"], arrays["rarity"], arrays["weights"], Card.model_validate_json(arrays["card"].tobytes())
            )
            if model.weights.shape != (len(model.keys), len(CATEGORIES)) or model.rarity.shape != model.keys.shape:
                raise ValueError("its arrays differ in size")
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise ModelError(f"This is not a model file: {error}") from None
        if model.card.features != FEATURES_VERSION:
            raise ModelError("This model was trained for another version of doc-triage. Run `train` again.")
        return model


def to_probabilities(scores: Floats) -> Floats:
    """Turn scores into probabilities. The last score decides docs or not, and the others share what is left."""
    noise = (1 + np.tanh(scores[..., NOISE:] / 2)) / 2
    kinds = np.exp(scores[..., :NOISE] - scores[..., :NOISE].max(axis=-1, keepdims=True))
    return np.concatenate([(1 - noise) * kinds / kinds.sum(axis=-1, keepdims=True), noise], axis=-1)


def choose(odds: Floats) -> int:
    return NOISE if odds[NOISE] > 0.5 else int(odds[:NOISE].argmax())
