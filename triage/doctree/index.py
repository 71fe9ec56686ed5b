"""A commit's docs, searchable: its blocks in one numbered row, and which of them each word and name leads to."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.doctree.book import FileLine, Includes
from triage.doctree.document import Document, title_symbols
from triage.doctree.inverted_index import Ints, Postings
from triage.plain_text import plain


class Span(NamedTuple):
    path: str
    start: int
    end: int

    def meets(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end


MAX_PASSAGE_LENGTH, STRETCH = 120, 50  # lines
_HISTORY = re.compile(r"(?i)\b(?:summary of changes|changed|change ?log|history|release notes|revisions?)\b")
Names = dict[str, list[Span]]
_title_key = lru_cache(1 << 14)(plain)


class Index:
    def __init__(self, documents: Mapping[str, Document], includes: Includes) -> None:
        self.documents, self.includes = documents, includes
        self.paths = list(documents)
        files = list(documents.values())
        sizes = [len(file.blocks) for file in files]
        self.size = sum(sizes)
        self._first_block = dict(zip(self.paths, np.cumsum([0, *sizes]).tolist(), strict=False))

        # For each block: its file, its first and last line, its section, and its stretch of that section.
        self.file = np.repeat(np.arange(len(files)), sizes)
        self.start = _joined([file.blocks for file in files])
        self.end = _joined([[*file.blocks[1:], file.length + 1] for file in files]) - 1
        opens = [self.block_at(part.path, part.start_line) for file in files for part in file.outline]
        self.section: Ints = np.cumsum(np.bincount(np.array(opens, np.int64), minlength=self.size)) - 1
        depth = self.start - self.start[opens][self.section]
        self.stretch: Ints = np.cumsum(np.diff(self.section << 32 | depth // STRETCH, prepend=-1) > 0) - 1
        history = [_is_history(part.heading) for file in files for part in file.outline]
        self.is_history: NDArray[np.float64] = np.array(history, float)[self.section]
        # For a passage from each block, the first block that it cannot hold.
        self.beyond: Ints = np.searchsorted(
            self.file << 32 | self.end, (self.file << 32 | self.start) + MAX_PASSAGE_LENGTH
        )

        self.text = Postings([file.entries for file in files], sizes)
        self.headings = Postings([file.heading_entries for file in files], [len(file.outline) for file in files])

        # Keys are in lower case. A section's span takes in its subsections.
        self.anchors: Names = defaultdict(list)
        self.symbols: Names = defaultdict(list)
        self.titles: Names = defaultdict(list)
        for file in files:
            for names, name, span in (*self._section_names(file), *self._declared_names(file)):
                names[name.lower()].append(span)

    def block_at(self, path: str, line: int) -> int:
        return int(self._first_block[path]) + max(0, bisect_right(self.documents[path].blocks, line) - 1)

    def blocks(self, span: Span) -> slice:
        return slice(self.block_at(span.path, span.start), self.block_at(span.path, span.end) + 1)

    def text_of(self, block: int) -> str:
        return self.documents[self.paths[self.file[block]]].lines(self.start[block], self.end[block])

    def whole(self, path: str) -> Span:
        return Span(path, 1, self.documents[path].length)

    def under(self, path: str, line: int) -> Span:
        """Return the span from a line to the end of its section and subsections."""
        document = self.documents[path]
        return Span(path, line, document.last_line_under(document.index_at(line)))

    def included_in(self, span: Span) -> list[Span]:
        """Return the files that these lines include."""
        lines = (declared.line for declared in self.documents[span.path].declarations if declared.kind == "include")
        within = (FileLine(span.path, line) for line in lines if span.start <= line <= span.end)
        targets = map(self.includes.targets.get, within)
        return [self.whole(target) for target in targets if target]

    def _section_names(self, file: Document) -> Iterator[tuple[Names, str, Span]]:
        for heading in file.headings:
            if heading.title:
                position = file.index_at(heading.line)
                span = Span(file.path, heading.line, file.last_line_under(position))
                yield self.titles, _title_key(heading.title), span
                yield from ((self.anchors, anchor, span) for anchor in heading.anchors)
                yield from ((self.symbols, symbol, span) for symbol in title_symbols(file.outline[position]))

    def _declared_names(self, file: Document) -> Iterator[tuple[Names, str, Span]]:
        """Yield each declared name with its span, which runs to the next name of its kind or to the section's end."""
        stops = {"anchor": file.length + 1, "symbol": file.length + 1, "table": file.length + 1}
        for declared in reversed(file.declarations):
            if declared.kind == "include":
                continue
            section = file.outline[file.index_at(declared.line)]
            kind = "symbol" if declared.kind == "term" else declared.kind
            span = Span(file.path, declared.line, max(declared.line, min(stops[kind] - 1, section.end_line)))
            stops[kind] = declared.line
            if kind == "symbol":
                yield self.symbols, declared.name, span
            if kind == "table":
                yield self.titles, _title_key(declared.name), span
            if declared.kind in ("anchor", "term") and declared.name not in section.anchors:
                yield self.anchors, declared.name, span


@lru_cache(1 << 13)
def _is_history(heading: str) -> bool:
    return bool(_HISTORY.search(heading))


def _joined(rows: list[list[int]]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *(np.array(row, np.int64) for row in rows)])
