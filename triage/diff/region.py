"""Neighbouring sections that differ between two versions of a file, compared word by word."""

from collections.abc import Iterator
from itertools import compress, groupby
from operator import ne
from typing import NamedTuple

from triage.diff.align import Common, anchored, closest, gaps, joined, slid, without_chance
from triage.diff.moves import MIN_MOVED_WORDS
from triage.diff.records import Op
from triage.diff.words import Words, same_layout

ANCHOR_WORDS = 6


class RunOffsets(NamedTuple):
    """A run as offsets into the region's two texts."""

    op: Op
    old: range
    new: range
    elsewhere: str = ""


class Region:
    """It pairs the long common stretches at once. The short ones wait until moves are marked, not to break those up."""

    def __init__(self, old: Words, new: Words) -> None:
        self.old, self.new = old, new
        self._all = range(len(old.words)), range(len(new.words))
        found = self._refined(anchored(old.words, new.words, ANCHOR_WORDS))
        self._sure = self._slid([stretch for stretch in found if self._is_sure(stretch)])

    @property
    def unmatched(self) -> list[tuple[range, range]]:
        return list(gaps(self._sure, *self._all))

    def _is_sure(self, stretch: Common) -> bool:
        at_an_end = stretch.old == stretch.new == 0 or (stretch.old_end, stretch.new_end) == tuple(map(len, self._all))
        return at_an_end or stretch.size >= MIN_MOVED_WORDS

    def _refined(self, found: list[Common]) -> list[Common]:
        more = []
        for left, right in gaps(found, *self._all):
            staying = [at for at in left if at not in self.old.moved], [at for at in right if at not in self.new.moved]
            more += closest(self.old.words, self.new.words, *staying)
        return joined(sorted([*found, *more]))

    def _slid(self, found: list[Common]) -> list[Common]:
        return slid(found, self.old.words, self.new.words, lambda in_new, at: self.side(in_new).boundary(at))

    def side(self, new: bool) -> Words:
        return self.new if new else self.old

    def spans(self) -> list[RunOffsets]:
        """Both texts, whole and in order."""
        found = without_chance(self._refined(self._sure), *self._all)
        if not self.old.moved and not self.new.moved:
            found = self._slid(found)
        spans, old_at, new_at = [], 0, 0
        for left, right in gaps([part for stretch in found for part in self._evenly_spaced(stretch)], *self._all):
            old, new = self._extent(left, right)
            if old or new:
                spans.append(RunOffsets(Op.SAME, range(old_at, old.start), range(new_at, new.start)))
                spans += (RunOffsets(op, own, new[:0], to) for op, own, to in _split(self.old, left, old, Op.REMOVED))
                spans += (
                    RunOffsets(op, old[len(old) :], own, to) for op, own, to in _split(self.new, right, new, Op.ADDED)
                )
                old_at, new_at = old.stop, new.stop
        spans.append(RunOffsets(Op.SAME, range(old_at, len(self.old.text)), range(new_at, len(self.new.text))))
        return [span for span in spans if span.old or span.new]

    def _evenly_spaced(self, stretch: Common) -> Iterator[Common]:
        """Split a common stretch wherever its layout changes."""
        old, new, first = self.old, self.new, 0
        before = old.text[old.start(stretch.old) : old.end(stretch.old_end - 1)]
        if before != new.text[new.start(stretch.new) : new.end(stretch.new_end - 1)]:
            spaces = old.spaces(stretch.old + 1, stretch.old_end), new.spaces(stretch.new + 1, stretch.new_end)
            for step in compress(range(1, stretch.size), map(ne, *spaces)):
                if not same_layout(old, stretch.old + step, new, stretch.new + step):
                    yield Common(stretch.old + first, stretch.new + first, step - first)
                    first = step
        yield Common(stretch.old + first, stretch.new + first, stretch.size - first)

    def _extent(self, left: range, right: range) -> tuple[range, range]:
        """The offsets of changed words, with the spaces around them unless those stay as they are."""
        old, new = self.old, self.new
        starts = old.end(left.start - 1), new.end(right.start - 1)
        stops = old.start(left.stop), new.start(right.stop)
        at_an_end = left.start == right.start == 0 or (left.stop, right.stop) == tuple(map(len, self._all))
        if at_an_end and not (left or right or self._indents_differ(left.start, right.start)):
            return range(0), range(0)
        keeps_first = same_layout(old, left.start, new, right.start)
        if keeps_first:
            starts = old.start(left.start), new.start(right.start)
        if (bool(left and right) or not keeps_first) and same_layout(old, left.stop, new, right.stop):
            stops = old.end(left.stop - 1), new.end(right.stop - 1)
        return range(starts[0], stops[0]), range(starts[1], stops[1])

    def _indents_differ(self, old_word: int, new_word: int) -> bool:
        """At a region's ends blank lines mean nothing, but the first word's indentation or a gutter may."""
        old, new = self.old, self.new
        if old.space(old_word).split() != new.space(new_word).split():
            return True
        indented_anew = old_word < len(old.words) and old.space(0) != new.space(0)
        return indented_anew and old.kind_at(old.start(0)) != new.kind_at(new.start(0))


def _split(side: Words, words: range, offsets: range, op: Op) -> Iterator[tuple[Op, range, str]]:
    """One side of a change, in the parts that moved and those that did not. The latter get the spaces between."""
    moved = Op.MOVED_IN if op == Op.ADDED else Op.MOVED_OUT
    groups = [(elsewhere, next(group)) for elsewhere, group in groupby(words, key=side.moved.get)] or [(None, 0)]
    cuts = [side.end(first - 1) if elsewhere is None else side.start(first) for elsewhere, first in groups[1:]]
    for (elsewhere, _), start, stop in zip(groups, [offsets.start, *cuts], [*cuts, offsets.stop], strict=True):
        yield (op if elsewhere is None else moved), range(start, stop), elsewhere or ""
