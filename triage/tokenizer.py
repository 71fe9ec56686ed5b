"""The one tokenizer behind search on both databases. It gives identifiers whole and split."""

import re
import unicodedata
from functools import lru_cache

MAX_TOKEN_LENGTH = 100
_WORD = re.compile(r"\w+(?:::\w+)*")
_SEAM = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def words(text: str) -> list[str]:
    """Return the words and identifiers, whole and in their own letter case."""
    return [word for word in _WORD.findall(unicodedata.normalize("NFKC", text)) if len(word) <= MAX_TOKEN_LENGTH]


def tokens(text: str) -> list[str]:
    """Return the search tokens. `sycl::queue::wait_for` gives itself, each run of its names, `wait` and `for`."""
    return [token for word in words(text) for token in _tokens_of(word)]


@lru_cache(1 << 12)
def _tokens_of(word: str) -> tuple[str, ...]:
    names = word.split("::")
    runs = ["::".join(names[start:end]) for start in range(len(names)) for end in range(start + 1, len(names) + 1)]
    parts = [part for name in names for part in _SEAM.split(name) if part]
    return tuple(dict.fromkeys(token.casefold() for token in (*runs, *parts)))
