"""Find text that left one place and arrived at another, within a file or across files."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from triage.diff.align import phrases
from triage.diff.words import Words, same_layout

MIN_MOVED_WORDS = 4  # shorter phrases recur by chance,
MIN_WORDS_MOVED_FAR = 8  # and more so in another section
MAX_CANDIDATES = 16  # places that one phrase is tried against


class Unmatched(NamedTuple):
    side: Words
    words: range


def mark_moves(removed: Iterable[Unmatched], added: Iterable[Unmatched]) -> None:
    """Fill in each side's `moved`. A word moves once, so a second copy is an addition."""
    origins: defaultdict[tuple[str, ...], list[Unmatched]] = defaultdict(list)
    for side, words in removed:
        for at, phrase in enumerate(phrases(side.words[words.start : words.stop], MIN_MOVED_WORDS)):
            origins[phrase].append(Unmatched(side, words[at:]))
    for side, words in added if origins else ():
        while len(words) >= MIN_MOVED_WORDS:
            target = Unmatched(side, words)
            phrase = tuple(side.words[words.start : words.start + MIN_MOVED_WORDS])
            words = words[_mark_longest(origins.get(phrase, []), target) or 1 :]


def _mark_longest(origins: list[Unmatched], target: Unmatched) -> int:
    """Mark the longest move from one of these places, if there is one, and return its length."""
    origins[:MAX_CANDIDATES] = [
        origin for origin in origins[:MAX_CANDIDATES] if _length(origin, target, MIN_MOVED_WORDS)
    ]
    if not origins:
        return 0
    lengths = [_length(origin, target, len(target.words)) for origin in origins[:MAX_CANDIDATES]]
    length = max(lengths)
    (old, left), (new, right) = origins[lengths.index(length)], target
    came_from, went_to = old.section_at(old.start(left.start)), new.section_at(new.start(right.start))
    if length < MIN_WORDS_MOVED_FAR and (old.document.path, came_from) != (new.document.path, went_to):
        return 0
    for step in range(length):
        # A word that is spaced differently is shown as changed, or the move would hide that.
        if not step or same_layout(old, left[step], new, right[step]):
            old.moved[left[step]], new.moved[right[step]] = went_to, came_from
    return length


def _length(origin: Unmatched, target: Unmatched, most: int) -> int:
    """How many words, up to `most`, could have moved from the origin to the target. None if they are too few."""
    length = 0
    for old, new in zip(origin.words[:most], target.words, strict=False):
        if old in origin.side.moved or origin.side.words[old] != target.side.words[new]:
            break
        length += 1
    return length if length >= MIN_MOVED_WORDS else 0
