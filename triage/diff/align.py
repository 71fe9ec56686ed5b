"""Find what two sequences have in common, in order, as a reader would pair it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count, pairwise
from operator import ne
from typing import NamedTuple

from rapidfuzz.distance import Indel

MAX_DEPTH = 4
MAX_PAIRS = 100_000_000  # that the search for a longest common subsequence weighs, at one bit each
MAX_SLIDE = 200


class Common(NamedTuple):
    """`size` equal elements, from `old` in one sequence and from `new` in the other."""

    old: int
    new: int
    size: int

    @property
    def old_end(self) -> int:
        return self.old + self.size

    @property
    def new_end(self) -> int:
        return self.new + self.size


def gaps(found: Sequence[Common], old: range, new: range) -> Iterator[tuple[range, range]]:
    """What lies before, between and after the common stretches: one more pair than there are stretches."""
    for above, below in pairwise([Common(old.start, new.start, 0), *found, Common(old.stop, new.stop, 0)]):
        yield range(above.old_end, below.old), range(above.new_end, below.new)


def anchored(old: Sequence[str], new: Sequence[str], width: int) -> list[Common]:
    """Patience diff: the common ends, and the stretches around phrases of `width` that each side has once."""
    return joined(sorted(_anchored(old, new, range(len(old)), range(len(new)), width, MAX_DEPTH)))


def _anchored(
    old: Sequence[str], new: Sequence[str], left: range, right: range, width: int, depth: int
) -> Iterator[Common]:
    before, after = old[left.start : left.stop], new[right.start : right.stop]
    head = _common_start(before, after)
    tail = _common_start(before[head:][::-1], after[head:][::-1])
    yield from (Common(left.start, right.start, head), Common(left.stop - tail, right.stop - tail, tail))
    left, right = left[head : len(left) - tail], right[head : len(right) - tail]
    if depth and min(len(left), len(right)) >= width:
        in_new = _unique_phrases(new, right, width)
        pairs = [(at, in_new[phrase]) for phrase, at in _unique_phrases(old, left, width).items() if phrase in in_new]
        if anchors := _stretches(_longest_rising(pairs)):
            yield from anchors
            for gap in gaps(anchors, left, right):
                yield from _anchored(old, new, *gap, width, depth - 1)


def _common_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _stretches(pairs: Iterable[tuple[int, int]]) -> list[Common]:
    """Pairs of positions, with those that follow each other as one stretch."""
    found = []
    old = new = size = 0
    for left, right in pairs:
        if left != old + size or right != new + size:
            found.append(Common(old, new, size))
            old, new, size = left, right, 0
        size += 1
    return joined([*found, Common(old, new, size)])


def phrases(words: Sequence[str], width: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(width)), strict=False)


def _unique_phrases(words: Sequence[str], within: range, width: int) -> dict[tuple[str, ...], int]:
    found = list(phrases(words[within.start : within.stop], width))
    positions = dict(zip(found, count(within.start), strict=False))
    if len(positions) < len(found):
        # The dictionary has each phrase's last position, so a repeated one is also found at one that it lacks.
        for at in set(within[: len(found)]).difference(positions.values()):
            positions.pop(found[at - within.start], None)
    return positions


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs whose second members rise as their first members do."""
    tops: list[int] = []
    piles = []
    for _, value in pairs:
        if not tops or value > tops[-1]:
            piles.append(len(tops))
            tops.append(value)
        else:
            piles.append(bisect_left(tops, value))
            tops[piles[-1]] = value
    chosen, wanted = [], len(tops) - 1
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == wanted:
            chosen.append(pair)
            wanted -= 1
    return chosen[::-1]


def closest(old: Sequence[str], new: Sequence[str], left: Sequence[int], right: Sequence[int]) -> list[Common]:
    """A longest common subsequence of the elements at these positions. Nothing, if there are too many."""
    if not 0 < len(left) * len(right) <= MAX_PAIRS:
        return []
    blocks = Indel.editops([old[at] for at in left], [new[at] for at in right]).as_matching_blocks()
    pairs = ((left[block.a + step], right[block.b + step]) for block in blocks for step in range(block.size))
    found = _stretches(pairs)
    return _gathered(old, new, found, set(left), set(right))


def _gathered(
    old: Sequence[str], new: Sequence[str], found: list[Common], left: set[int], right: set[int]
) -> list[Common]:
    """Let long stretches take over the common words that the search paired with something further off."""

    def equal(first: int, second: int) -> bool:
        return first in left and second in right and old[first] == new[second]

    kept: list[Common] = []
    for stretch in found:
        while kept and all(equal(stretch.old - back, stretch.new - back) for back in range(1, kept[-1].size + 1)):
            size = kept.pop().size
            stretch = Common(stretch.old - size, stretch.new - size, stretch.size + size)
        if kept and all(equal(kept[-1].old_end + on, kept[-1].new_end + on) for on in range(stretch.size)):
            kept[-1] = kept[-1]._replace(size=kept[-1].size + stretch.size)
        else:
            kept.append(stretch)
    return kept


def joined(found: Sequence[Common]) -> list[Common]:
    """Without empty stretches, and with those that touch as one."""
    kept: list[Common] = []
    for stretch in found:
        if kept and (kept[-1].old_end, kept[-1].new_end) == (stretch.old, stretch.new):
            kept[-1] = Common(kept[-1].old, kept[-1].new, kept[-1].size + stretch.size)
        elif stretch.size:
            kept.append(stretch)
    return kept


def slid(
    found: Sequence[Common], old: Sequence[str], new: Sequence[str], boundary: Callable[[bool, int], int]
) -> list[Common]:
    """Move each pure insertion or deletion along its repeated words to where it starts and ends best.

    `boundary(in_new, position)` says how good it is to start or end there."""
    kept = [Common(0, 0, 0), *found, Common(len(old), len(new), 0)]
    for index in range(1, len(kept)):
        above, below = kept[index - 1], kept[index]
        in_new = above.old_end == below.old
        if in_new == (above.new_end == below.new):
            continue
        words, start, end = (new, above.new_end, below.new) if in_new else (old, above.old_end, below.old)
        back = on = 0
        while back < min(above.size, MAX_SLIDE) and words[start - back - 1] == words[end - back - 1]:
            back += 1
        while on < min(below.size, MAX_SLIDE) and words[start + on] == words[end + on]:
            on += 1
        _, shift = max((boundary(in_new, start + by) + boundary(in_new, end + by), by) for by in range(-back, on + 1))
        kept[index - 1] = above._replace(size=above.size + shift)
        kept[index] = Common(below.old + shift, below.new + shift, below.size - shift)
    return joined(kept)


def without_chance(found: Sequence[Common], old: range, new: range) -> list[Common]:
    """Drop the odd word that a rewritten sentence shares with the old one, which would only chop it up."""
    sizes = [max(map(len, gap)) for gap in gaps(found, old, new)]
    return [
        stretch
        for stretch, (before, after) in zip(found, pairwise(sizes), strict=True)
        if stretch.size > 2 or min(before, after) <= 2 * stretch.size
    ]
