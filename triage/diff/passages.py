"""Cut a compared region into passages: by section, without what is far from any change, and none too long."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from triage.diff.notable_changes import find_callouts
from triage.diff.records import ChangedPassage, Op, Run
from triage.diff.region import Region, RunOffsets
from triage.diff.words import Words
from triage.doctree.blocks import BlockKind

MAX_BLOCK_LINES = 30  # a longer block is shown only around its changes
MAX_PASSAGE_CHARACTERS = 8_000  # past this, a passage ends at the next chance


def passages_of(region: Region, with_callouts: bool) -> Iterator[ChangedPassage]:
    spans = region.spans()
    if any(span.op != Op.SAME for span in spans):
        for group in _PassageCutter(region).cut(spans):
            yield _passage(region, group, with_callouts)


class _PassageCutter:
    def __init__(self, region: Region) -> None:
        self.region = region
        self.stops = _stops(region.old), _stops(region.new)
        self.done: list[list[RunOffsets]] = []
        self.current: list[RunOffsets] = []
        self.size = 0

    def cut(self, spans: list[RunOffsets]) -> list[list[RunOffsets]]:
        for index, span in enumerate(spans):
            if span.op == Op.SAME:
                self._add_context(span, is_last=index == len(spans) - 1)
            else:
                self._add_change(span)
        self._close()
        return self.done

    def _add(self, span: RunOffsets) -> None:
        if span.old or span.new:
            self.current.append(span)
            self.size += len(span.old) + len(span.new)

    def _close(self) -> None:
        if any(span.op != Op.SAME for span in self.current):
            self.done.append(self.current)
        self.current, self.size = [], 0

    def _add_context(self, span: RunOffsets, is_last: bool) -> None:
        """Keep the rest of the last change's paragraph, and what leads up to the next change."""
        # Words that were removed from the start of a paragraph stay with the rest of it.
        first = span.new.start + (not _within(self.stops[False], span.old.start, span.old.start))
        stops = _within(self.stops[True], first, span.new.stop)
        sections = _within(self.region.new.section_starts, first, span.new.stop)
        if not stops:
            self._add(span)
            return
        after_last = stops[0]
        # A change that starts a paragraph is shown under the paragraph before it.
        before_next = max(stops[-2 if len(stops) > 1 and stops[-1] == span.new.stop else -1], *sections, 0)
        if after_last == before_next and not (sections or is_last or self.size > MAX_PASSAGE_CHARACTERS):
            self._add(span)
            return
        self._add(
            RunOffsets(
                Op.SAME, range(span.old.start, self._in_old(span, after_last)), range(span.new.start, after_last)
            )
        )
        self._close()
        self._add(
            RunOffsets(
                Op.SAME, range(self._in_old(span, before_next), span.old.stop), range(before_next, span.new.stop)
            )
        )

    def _in_old(self, span: RunOffsets, offset: int) -> int:
        """The offset into the old text that answers to one in the new text of a span that is the same."""
        old, new = self.region.old, self.region.new
        if offset == span.new.stop:
            return span.old.stop
        new_word = new.word_from(offset)
        word = old.word_from(span.old.start) + new_word - new.word_from(span.new.start)
        gutters, found = new.text[offset : new.start(new_word)].count("*"), old.line_start(word)
        while old.text.count("*", found, old.start(word)) < gutters and found > span.old.start:
            found = old.text.rfind("\n", 0, found - 1) + 1
        return min(max(found, span.old.start), span.old.stop)

    def _add_change(self, span: RunOffsets) -> None:
        in_new = bool(span.new)
        side, offsets = self.region.side(in_new), span.new or span.old
        first_word = side.start(side.word_from(offsets.start))
        stops = _within(self.stops[in_new], offsets.start, offsets.stop - 1) if first_word < offsets.stop else []
        sections, start = set(_within(side.section_starts, offsets.start, offsets.stop)), offsets.start
        for stop in stops:
            follows_words = stop > first_word or self._has_words(in_new)
            if follows_words and (stop in sections or self.size + stop - start > MAX_PASSAGE_CHARACTERS):
                self._add(_part(span, range(start, stop)))
                self._close()
                start = stop
        self._add(_part(span, range(start, offsets.stop)))

    def _has_words(self, in_new: bool) -> bool:
        return any(span.new if in_new else span.old for span in self.current)


def _part(change: RunOffsets, offsets: range) -> RunOffsets:
    return change._replace(new=offsets) if change.new else change._replace(old=offsets)


def _within(offsets: list[int], first: int, last: int) -> list[int]:
    return offsets[bisect_left(offsets, first) : bisect_right(offsets, last)]


def _stops(side: Words) -> list[int]:
    """The starts of the lines at which a passage may start or end."""
    stops, last_line = set(side.section_starts), -1
    for block in side.blocks:
        if block.start_line > last_line + 1:
            stops.add(block.start)
        last_line = block.end_line
        if block.kind == BlockKind.TABLE or block.end_line - block.start_line >= MAX_BLOCK_LINES:
            stops.update(_stops_inside(side.text[block.start : block.end], block.start))
    return sorted(stops)


def _stops_inside(text: str, offset: int) -> Iterator[int]:
    """After each blank line, or else every so many lines."""
    since, after_blank = 0, False
    for row in text.split("\n"):
        blank = not row.strip()
        if not blank and (after_blank or since >= MAX_BLOCK_LINES // 2):
            yield offset
            since = 0
        offset, since, after_blank = offset + len(row) + 1, since + 1, blank


def _passage(region: Region, spans: list[RunOffsets], with_callouts: bool) -> ChangedPassage:
    old, new = region.old, region.new
    changes = [span for span in spans if span.op != Op.SAME]
    named_by = next((span for span in changes if span.new and _count(new, span.new)), changes[0])
    side, offsets = region.side(bool(named_by.new)), named_by.new or named_by.old
    old_start, new_start = spans[0].old.start, spans[0].new.start
    return ChangedPassage(
        path=new.document.path,
        section=side.section_at(min(side.start(side.word_from(offsets.start)), offsets.stop - 1)),
        old_line=old.line_at(old_start),
        new_line=new.line_at(new_start),
        runs=tuple(_run(region, span) for span in spans),
        callouts=find_callouts(region, spans) if with_callouts else (),
    )


def _run(region: Region, span: RunOffsets) -> Run:
    old, new = region.old, region.new
    words = 0 if span.op == Op.SAME else _count(old, span.old) + _count(new, span.new)
    return Run(
        span.op,
        old.text[span.old.start : span.old.stop],
        new.text[span.new.start : span.new.stop],
        words,
        span.elsewhere,
    )


def _count(side: Words, offsets: range) -> int:
    return side.word_from(offsets.stop) - side.word_from(offsets.start)
