"""What the model sees of a thread: named clues, each of which can be put into words."""

from collections.abc import Iterator
from math import log2
from typing import NamedTuple


class OnTopic(str):
    """A reason why a thread is about the docs, which tells a reader nothing about the kind of problem."""


class Quote(str):
    """A reason that quotes a title or a sentence. It gets the weight of all the clues in that sentence."""


class Feature(NamedTuple):
    name: str
    says: str  # the reason shown if this clue weighs enough; empty for one that would mean nothing to a reader
    value: float = 1.0


# Clues by group. Facts and marks keep their values; any other group is a bag of terms, weighted by rarity.
Clues = dict[str, list[Feature]]
FACTS = "facts"
MARKS = "marks"  # labels and title tags that the source's configuration gives a meaning


def count_features(name: str, count: float, says: str) -> Iterator[Feature]:
    """Encode a count as two neighbouring bands, since a linear model cannot otherwise learn "a few, but not none"."""
    place = min(log2(1 + count) / 1.5, 7)
    band, beyond = int(place), place % 1
    yield Feature(f"{name} band {band}", says, 1 - beyond)
    if beyond:
        yield Feature(f"{name} band {band + 1}", says, beyond)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"
