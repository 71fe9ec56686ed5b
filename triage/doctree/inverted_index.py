"""An inverted index in one sorted array, so that the indexes of files merge into a commit's in milliseconds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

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


@lru_cache(1 << 16)
def _terms(word: str) -> tuple[int, ...]:
    """Return the hashes of a word: the whole word first, and then its parts if it is an identifier."""
    kept = [token for token in tokens(word) if token not in _STOP_WORDS]
    return tuple(crc32(_ENDING.sub("", token).encode()) & _HASH_MASK for token in kept)


def _words(text: str) -> list[tuple[int, ...]]:
    return [terms for terms in map(_terms, WORD.findall(text)) if terms]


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


class Postings:
    def __init__(self, files: Sequence[Entries], sizes: Sequence[int]) -> None:
        """Merge the files' entries. Units are numbered through all the files, and file n has `sizes[n]` of them."""
        firsts = np.cumsum([0, *sizes])
        self.size = int(firsts[-1])
        shifted = [entries + first for entries, first in zip(files, firsts, strict=False)]
        self._entries = np.concatenate([np.empty(0, np.int64), *shifted])
        self._entries.sort()
        self.lengths = np.bincount(self._entries & _LOW_HALF, minlength=self.size)

    def bm25(self, query: Mapping[int, float], groups: Ints | None = None) -> Scores:
        """Return the BM25 score of each unit, or of each group. Groups are runs of units, numbered in order."""
        lengths = self.lengths if groups is None else np.bincount(groups, self.lengths)
        terms, found, counts = self._occurrences(list(query), groups)
        weights = np.array(list(query.values())) * _rarity(terms, len(query), len(lengths))
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths[found] / max(lengths.mean(), 1))
        scores = np.bincount(found, weights[terms] * counts / (counts + damping), len(lengths)).astype(
            float, copy=False
        )
        return scores if groups is None else scores[groups]

    def coverage(self, query: Iterable[int]) -> Scores:
        """Return the share of the query that each unit holds, with rare terms counting for more."""
        wanted = list(set(query))
        terms, found, _ = self._occurrences(wanted)
        weights = _rarity(terms, len(wanted), self.size)
        return np.bincount(found, weights[terms] / max(weights.sum(), 1), self.size).astype(float, copy=False)

    def frequency(self, term: int) -> int:
        start, end = np.searchsorted(self._entries, (term << 32, (term + 1) << 32))
        return int(end - start)

    def _occurrences(self, query: list[int], groups: Ints | None = None) -> tuple[Ints, Ints, Ints]:
        """Return three parallel arrays: a position in the query, a group that has this term, and how often."""
        hashes = np.array(query, np.int64)
        starts, ends = np.searchsorted(self._entries, (hashes << 32, (hashes + 1) << 32))
        runs = [self._entries[start:end] for start, end in zip(starts, ends, strict=True)]
        units = np.concatenate([np.empty(0, np.int64), *runs]) & _LOW_HALF
        keys = np.repeat(np.arange(len(query)), ends - starts) << 32 | (units if groups is None else groups[units])
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        return keys[firsts] >> 32, keys[firsts] & _LOW_HALF, np.diff(firsts, append=len(keys))


def _rarity(terms: Ints, count: int, size: int) -> Scores:
    frequency = np.bincount(terms, minlength=count)
    return np.log1p((size - frequency + 0.5) / (frequency + 0.5))
