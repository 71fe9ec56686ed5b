"""Find where a commit took a line from, when it moved text between files or converted it to other markup."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from triage import caches
from triage.git.listing import doc_pathspecs, list_changes
from triage.git.mirror import Mirror
from triage.lines import NumberedLines
from triage.plain_text import plain

MIN_DISTINCT_LENGTH = 20  # shorter lines recur by chance
MAX_NEIGHBOUR_DISTANCE = 10


class MovedFrom(NamedTuple):
    path: str
    line: int | None  # None for what came along, such as new markup or a line that is too short to find


class _RemovedText:
    """The words of the lines that a commit took out of one file, joined so that line breaks do not matter."""

    def __init__(self, old: str, new: str) -> None:
        kept = set(new.split("\n"))
        removed = ((number, plain(line)) for number, line in enumerate(old.split("\n"), 1) if line not in kept)
        lines = {number: f" {words}" for number, words in removed if words}
        self._numbers = list(lines)
        self._ends = list(accumulate(map(len, lines.values())))
        self._words = "".join(lines.values()) + " "

    def find(self, words: str) -> int | None:
        """Return the number of the old line in which these words begin."""
        position = self._words.find(f" {words} ")
        return self._numbers[bisect_right(self._ends, position)] if position >= 0 else None


@caches.large
@lru_cache(1 << 14)  # passages overlap
def find_move(mirror: Mirror, parent: str, commit: str, path: str, number: int) -> MovedFrom | None:
    """Return where a line that `commit` added stood in another doc at `parent`, or None if the commit wrote it."""
    removed = _removed_texts(mirror, parent, commit)
    if len(removed) <= (path in removed):
        return None
    lines = _lines(mirror, commit, path)
    for neighbour, words in _distinct_lines_near(lines, number):
        for other, text in removed.items():
            if other != path and (found := text.find(words)):
                line = found + number - neighbour
                same = _lines(mirror, parent, other).get(line).split() == lines.get(number).split()
                return MovedFrom(other, line if neighbour == number or same else None)
    return None


def _distinct_lines_near(lines: NumberedLines, number: int) -> list[tuple[int, str]]:
    """Return the line with its words if it is long enough to search for, and else the next such line on each side."""
    found = {}
    for step in (1, -1):
        for neighbour in range(number, number + step * MAX_NEIGHBOUR_DISTANCE, step):
            words = plain(lines.get(neighbour))
            if len(words) >= MIN_DISTINCT_LENGTH:
                found[neighbour] = words
                break
    return list(found.items())


@caches.large
@lru_cache(24)
def _lines(mirror: Mirror, commit: str, path: str) -> NumberedLines:
    return NumberedLines(mirror.text(commit, path))


@caches.large
@lru_cache(256)
def _removed_texts(mirror: Mirror, parent: str, commit: str) -> dict[str, _RemovedText]:
    changes = list_changes(mirror.git, parent, commit, doc_pathspecs(mirror.source))
    docs = [change for change in changes if mirror.source.is_doc(change.path)]
    if len(docs) < 2:
        return {}
    return {
        change.path: _RemovedText(mirror.read(change.old), mirror.read(change.new) if change.new else "")
        for change in docs
        if change.old
    }
