"""Bags of hashed terms, small enough to store for every thread, and their tf-idf similarity."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from triage.doctree.inverted_index import terms_of
from triage.locate.shared_words import TALK
from triage.plain_text import plain

Bag = NDArray[np.uint32]  # sorted; an entry has a term in its high bits and the term's count in the low byte
Floats = NDArray[np.float64]

VOCABULARY = 1 << 22
PHRASE_WORDS = 3
TALK_SHARE = 0.4
UNSEEN_TEXTS = 20  # assumed beside the real ones, so that words count in a repository with few pull requests
_HYPHENATED = re.compile(r"\b([A-Za-z]{2,5})-([a-z]{2,})\b")
_TALK = np.array(sorted(TALK)) % VOCABULARY


def hashed(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def count_words(text: str) -> Counter[int]:
    """Count the text's terms. "sub-group" counts as "subgroup" too."""
    joined = " ".join(first + second for first, second in _HYPHENATED.findall(text)) if "-" in text else ""
    return Counter(terms_of(f"{text} {joined}"))


def phrases_in(words: Sequence[str]) -> list[int]:
    """Return a term for each run of three words, in order."""
    encoded = [word.encode(errors="replace") for word in words]
    return list(map(crc32, map(b" ".join, zip(*(encoded[at:] for at in range(PHRASE_WORDS)), strict=False))))


def count_phrases(text: str) -> Counter[int]:
    return Counter(phrases_in(plain(text).split()))


def bag_of(counts: Mapping[int, int] | Iterable[int], limit: int | None = None) -> Bag:
    """Return a bag of the terms, or of so many of the commonest."""
    counted = counts if isinstance(counts, Mapping) else Counter(counts)
    terms, times = (np.fromiter(column, np.int64, len(counted)) for column in (counted, counted.values()))
    rarest_first = np.argsort(-times, kind="stable")[:limit][::-1]  # of two terms with one hash, the rarer counts
    kept, positions = np.unique(terms[rarest_first] % VOCABULARY, return_index=True)
    return np.array(kept << 8 | np.minimum(times[rarest_first][positions], 0xFF), np.uint32)


def terms_in(bag: Bag) -> Bag:
    return bag >> np.uint32(8)


def count_shared(one: Bag, other: Bag) -> int:
    return len(np.intersect1d(terms_in(one), terms_in(other), assume_unique=True))


def pack(bags: Sequence[Bag]) -> bytes:
    header = np.array([len(bags), *map(len, bags)])
    return np.concatenate([header, *bags]).astype("<u4").tobytes()


def unpack(data: bytes) -> list[Bag]:
    numbers = np.frombuffer(data, "<u4")
    bags, start = [], int(numbers[0]) + 1
    for length in numbers[1:start].tolist():
        bags.append(numbers[start : start + length])
        start += length
    return bags


class Rarity:
    """The inverse document frequency of every term among some bags. Talk about docs counts for less."""

    def __init__(self, bags: Sequence[Bag]) -> None:
        terms, frequencies = np.unique(terms_in(_joined(bags)), return_counts=True)
        texts = len(bags) + UNSEEN_TEXTS
        self._table = np.full(VOCABULARY, np.log(texts), np.float32)
        self._table[terms] = np.log(texts / (1 + frequencies))
        self._table[_TALK] *= TALK_SHARE

    def of(self, term: int) -> float:
        return float(self._table[term % VOCABULARY])

    def weigh(self, entries: Bag) -> NDArray[np.float32]:
        return np.asarray(self._table[terms_in(entries)] * (1 + np.log(entries & 0xFF, dtype=np.float32)))

    def similarities(self, query: Bag, bags: Sequence[Bag]) -> Floats:
        """Return the query's cosine with each of a few bags. For many bags and queries, use `Vectors`."""
        entries, rows = _joined(bags), _rows(bags)
        weights, wanted = self.weigh(entries), self.weigh(query)
        positions, held = _look_up(query, entries)
        products = np.bincount(rows[held], weights[held] * wanted[positions], len(bags))
        lengths = np.sqrt(np.bincount(rows, weights**2, len(bags))) * np.linalg.norm(wanted)
        return np.asarray(products / np.maximum(lengths, 1e-9))


class Vectors:
    """Many bags as unit tf-idf vectors, stored by term, so that a query reads only the terms that it has."""

    def __init__(self, bags: Sequence[Bag], rarity: Rarity) -> None:
        entries, self._rarity = _joined(bags), rarity
        starts = np.cumsum([0, *map(len, bags)], dtype=np.int32)
        columns = terms_in(entries).view(np.int32)
        by_bag = sparse.csr_array((rarity.weigh(entries), columns, starts), shape=(len(bags), VOCABULARY))
        self._lengths = np.sqrt(by_bag.power(2).sum(axis=1))
        self._by_term = by_bag.tocsc()

    def similarities(self, query: Bag) -> Floats:
        wanted = self._rarity.weigh(query)
        products = self._by_term[:, terms_in(query)] @ wanted
        return np.asarray(products / np.maximum(self._lengths * np.linalg.norm(wanted), 1e-9), float)


def weigh_shared(query: Bag, bags: Sequence[Bag]) -> Floats:
    """Return how many of the query's terms each bag has. A term that many of these bags have counts for less."""
    positions, held = _look_up(query, _joined(bags))
    holders = np.bincount(positions, minlength=len(query))
    return np.bincount(_rows(bags)[held], 1 / np.sqrt(holders[positions]), len(bags)).astype(float)


def _joined(bags: Sequence[Bag]) -> Bag:
    return np.concatenate([np.empty(0, np.uint32), *bags])


def _rows(bags: Sequence[Bag]) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(bags)), np.array([len(bag) for bag in bags], int))


def _look_up(query: Bag, entries: Bag) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return where in the query the entries that it has are, and which entries those are."""
    wanted, terms = np.append(terms_in(query), VOCABULARY), terms_in(entries)
    positions = np.searchsorted(wanted, terms)
    held = wanted[positions] == terms
    return positions[held], held
