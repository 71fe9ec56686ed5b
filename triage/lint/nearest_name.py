"""Find the name that another was meant to be."""

import re
from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA
from rapidfuzz.utils import default_process

MAX_NAME_LENGTH = 200


def nearest(name: str, known: Collection[str], max_slips: int) -> list[str]:
    """Return the other names that the fewest slips of the keyboard lead to, whatever their letter case."""
    if len(name) > MAX_NAME_LENGTH:
        return []
    matches = process.extract(
        name, known, scorer=OSA.distance, processor=default_process, score_cutoff=max_slips, limit=None
    )
    found = [(slips, other) for other, slips, _ in matches if other != name]
    return sorted(other for slips, other in found if slips == found[0][0])


def sure_repair(name: str, known: Collection[str]) -> str | None:
    """Return the one known name that is a slip or two away, unless it differs by a number or a short word."""
    near = nearest(name, known, 1 if len(name) < 12 else 2)
    if len(near) != 1 or digits(near[0]) != digits(name):
        return None
    words, others = (set(re.findall(r"[a-z]+", text.lower())) for text in (name, near[0]))
    is_another_word = len(words) == len(others) and any(len(word) < 3 for word in words ^ others)  # as “gl” and “egl”
    return None if is_another_word else near[0]


def digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))
