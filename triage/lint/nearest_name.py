"""Find the name that another was meant to be."""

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
    """Return the one known name that is a slip or two away, unless it differs by a number."""
    near = nearest(name, known, 1 if len(name) < 12 else 2)
    return near[0] if len(near) == 1 and digits(near[0]) == digits(name) else None


def digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))
