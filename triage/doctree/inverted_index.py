"""An inverted index in one sorted array, so that the indexes of files merge into a commit's in milliseconds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from triage import caches
from triage.plain_text import WORD
from triage.tokenizer import tokens

Entries = NDArray[np.int64]  # one for each occurrence: a term's hash in the high half, and its unit in the low half
Ints = NDArray[np.int64]
Scores = NDArray[np.float64]

SATURATION, LENGTH_EFFECT = 1.2, 0.6  # BM25's k1 and b
_LOW_HALF = 0xFFFFFFFF
_HASH_MASK = 0x3FFFFFFF
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ations?|ions?|ies|ied|ings?|ed|es|(?<!s)s|ly|e|y)$")
_STOP_WORDS = frozenset(
    WORD.findall(
        """a about also am an and any are as at be because been being both but by can could d did do does doesn don
        for from had has have here how i if in into is isn it its just like ll m me might my of on or our s seems
        should so some such t than that the their them then there these they think this those to too us ve was we
        were what when where whether which while who why will with would you your"""
    )
)


@caches.large
@lru_cache(1 << 16)
def _terms(word: str) -> tuple[int, ...]:
    """Return the hashes of a word: the whole word first, and then its parts if it is an identifier."""
    kept = [token for token in tokens(word) if token not in _STOP_WORDS]
    return tuple(crc32(_ENDING.sub("", token).encode()) & _HASH_MASK for token in kept)


def _words(text: str) -> list[tuple[int, ...]]:
    return list(filter(None, map(_terms, WORD.findall(text))))


def _pairs(words: list[tuple[int, ...]]) -> list[int]:
    return [(first[0] * 40503 + second[0] + 1) & _HASH_MASK for first, second in pairwise(words)]


def terms_of(text: str) -> list[int]:
    return [term for terms in _words(text) for term in terms]


def whole_terms_of(text: str) -> list[int]:
    return [terms[0] for terms in _words(text)]


def pairs_of(text: str) -> list[int]:
    """Return a term for each two neighbouring words."""
    return _pairs(_words(text))


def entries_of(units: Iterable[str]) -> Entries:
    found: list[int] = []
    counts = []
    for text in units:
        before, words = len(found), _words(text)
        for terms in words:
            found += terms
        found += _pairs(words)
        counts.append(len(found) - before)
    entries: Entries = np.array(found, np.int64) << 32 | np.repeat(np.arange(len(counts)), counts)
    return entries


class Scale(NamedTuple):
    """One size at which text is read, such as a section."""

    groups: Ints  # of each unit; groups are runs of units, numbered in order
    share: float
    padding: int  # terms that are added to each group's length, since a short one proves little


class Postings:
    def __init__(self, files: Sequence[Entries], sizes: Sequence[int]) -> None:
        """Merge the files' entries. Units are numbered through all the files, and file n has `sizes[n]` of them."""
        firsts = np.cumsum([0, *sizes])
        self.size = int(firsts[-1])
        shifted = [entries + first for entries, first in zip(files, firsts, strict=False)]
        self._entries = np.concatenate([np.empty(0, np.int64), *shifted])
        self._entries.sort()
        self.lengths = np.bincount(self._entries & _LOW_HALF, minlength=self.size)

    def bm25(self, query: Mapping[int, float]) -> Scores:
        terms, found, counts = self._occurrences(list(query))
        weights = np.array(list(query.values())) * _rarity(terms, len(query), self.size)
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * self.lengths[found] / max(self.lengths.mean(), 1))
        return np.bincount(found, weights[terms] * counts / (counts + damping), self.size).astype(float, copy=False)

    def likelihood(self, query: Mapping[int, float], scales: Sequence[Scale]) -> list[Scores]:
        """Return what each scale adds to the log odds that the query was written about each unit.

        Each scale's groups lie within those of the one before. A term is drawn from any scale or from the docs at
        large, so one that a paragraph has counts only a little more for being in its section too.
        """
        terms, units, counts = self._occurrences(list(query))
        weights = np.array(list(query.values()))
        at_large = (np.bincount(terms, counts, len(query)) + 0.5) / max(len(self._entries), 1)
        odds = np.ones(len(terms))
        gains = []
        for groups, share, padding in scales:
            lengths = np.bincount(groups, self.lengths) + padding
            firsts = np.flatnonzero(np.diff(terms << 32 | groups[units], prepend=-1))
            term, group = terms[firsts], groups[units[firsts]]
            added = share * np.add.reduceat(counts, firsts) / lengths[group] / at_large[term]
            gains.append(np.bincount(group, weights[term] * np.log1p(added / odds[firsts]), len(lengths))[groups])
            odds += np.repeat(added, np.diff(firsts, append=len(terms)))
        return [gain.astype(float, copy=False) for gain in gains]

    def nearby(self, query: Iterable[int], positions: Ints, reach: int) -> Scores:
        """Return how much of the query stands within reach of each unit. Each term counts once, by its rarity."""
        wanted = list(set(query))
        terms, found, _ = self._occurrences(wanted)
        starts = np.searchsorted(positions, positions[found] - reach)
        stops = np.searchsorted(positions, positions[found] + reach, "right")
        starts[1:] = np.where(np.diff(terms), starts[1:], np.maximum(starts[1:], stops[:-1]))
        weights = _rarity(terms, len(wanted), self.size)[terms]
        steps = np.bincount(starts, weights, self.size + 1) - np.bincount(stops, weights, self.size + 1)
        return np.cumsum(steps[:-1], dtype=float)

    def coverage(self, query: Iterable[int]) -> Scores:
        """Return the share of the query that each unit holds, with rare terms counting for more."""
        wanted = list(set(query))
        terms, found, _ = self._occurrences(wanted)
        weights = _rarity(terms, len(wanted), self.size)
        return np.bincount(found, weights[terms] / max(weights.sum(), 1), self.size).astype(float, copy=False)

    def frequency(self, term: int) -> int:
        start, end = np.searchsorted(self._entries, (term << 32, (term + 1) << 32))
        return int(end - start)

    def _occurrences(self, query: list[int]) -> tuple[Ints, Ints, Ints]:
        """Return three parallel arrays: a position in the query, a unit that has this term, and how often."""
        hashes = np.array(query, np.int64)
        starts, ends = np.searchsorted(self._entries, (hashes << 32, (hashes + 1) << 32))
        runs = [self._entries[start:end] for start, end in zip(starts, ends, strict=True)]
        units = np.concatenate([np.empty(0, np.int64), *runs]) & _LOW_HALF
        keys = np.repeat(np.arange(len(query)), ends - starts) << 32 | units
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        return keys[firsts] >> 32, keys[firsts] & _LOW_HALF, np.diff(firsts, append=len(keys))


def _rarity(terms: Ints, count: int, size: int) -> Scores:
    frequency = np.bincount(terms, minlength=count)
    return np.log1p((size - frequency + 0.5) / (frequency + 0.5))
