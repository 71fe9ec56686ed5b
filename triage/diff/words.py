"""Some whole sections of one version of a file, as words and the spaces between them."""

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from operator import attrgetter
from pathlib import PurePosixPath

import numpy as np

from triage.doctree.blocks import Block, BlockKind, blocks_of
from triage.doctree.document import CODE, Document

VERBATIM = {BlockKind.CODE, BlockKind.LITERAL, BlockKind.TABLE}
NESTED_BY_INDENT = {".rst", ".md", ".markdown"}
_START = attrgetter("start")
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # no later character is one
_GUTTER = re.compile(r"^[ \t]*+\*(?!\S)", re.MULTILINE)
_LIST_MARKER = re.compile(r"[*.+-]{1,5}|\d{1,3}\.|#\.")


class Words:
    """Word `n` is `text[start(n):end(n)]`, and space `n` comes before it. There is one more space than words."""

    def __init__(self, document: Document, sections: range) -> None:
        self.document = document
        starts = [section.start_line for section in document.outline[sections.start : sections.stop + 1]]
        lines = [*starts, document.length + 1][: len(sections) + 1]
        offsets = [document.offsets[line - 1] for line in lines]
        self.first_line = lines[0]
        self.text = (document.text[offsets[0] : offsets[-1] - 1] + "\n") if sections else ""
        self.section_starts = [offset - offsets[0] for offset in offsets[:-1]]
        self._first_section = sections.start
        self._nested_by_indent = PurePosixPath(document.path).suffix.lower() in NESTED_BY_INDENT
        visible = self._without_gutters() if document.parser is CODE else self.text
        self.words, self._edges = visible.split(), _edges_of_words(visible)
        self.moved: dict[int, str] = {}  # by word, the section at the other end of its move

    def _without_gutters(self) -> str:
        """The `*` that starts each line of a comment is layout."""

        def blank(match: re.Match[str]) -> str:
            return match[0] if self.kind_at(match.end() - 1) == BlockKind.CODE else " " * len(match[0])

        return _GUTTER.sub(blank, self.text)

    def start(self, word: int) -> int:
        return self._edges[2 * word + 1]

    def end(self, word: int) -> int:
        return self._edges[2 * word + 2]

    def space(self, word: int) -> str:
        return self.text[self._edges[2 * word] : self._edges[2 * word + 1]]

    def spaces(self, first: int, stop: int) -> list[str]:
        edges = self._edges[2 * first : 2 * stop]
        return [self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def word_from(self, offset: int) -> int:
        """The word that has this offset, or else the next one."""
        return (bisect_right(self._edges, offset) - 1) // 2

    def line_start(self, word: int) -> int:
        """Where the word's indentation starts, or the word itself if it is not the first on its line."""
        newline = self.text.rfind("\n", self.end(word - 1), self.start(word))
        return newline + 1 if newline >= 0 else self.start(word) if word else 0

    def line_at(self, offset: int) -> int:
        offsets = self.document.offsets
        return bisect_right(offsets, offsets[self.first_line - 1] + offset)

    def section_at(self, offset: int) -> str:
        index = self._first_section + max(bisect_right(self.section_starts, offset) - 1, 0)
        return self.document.outline[min(index, len(self.document.outline) - 1)].heading

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.document.path, self.text)

    def kind_at(self, offset: int) -> BlockKind | None:
        return self.blocks[self._block_index(offset)].kind if self.blocks else None

    def _block_index(self, offset: int) -> int:
        return max(bisect_right(self.blocks, offset, key=_START) - 1, 0)

    def layout(self, word: int) -> tuple[object, ...]:
        """What the space before a word means to a reader. Wrapping and indenting prose mean nothing."""
        if not 0 < word < len(self.words):
            return ()
        index = self._block_index(self.start(word))
        block, lines = self.blocks[index], self.space(word).split("\n")
        opens_block = self.end(word - 1) <= block.start
        if block.kind in VERBATIM:
            margin = self._margins[index] if len(lines) > 1 else 0
            return block.kind, 0 if opens_block else len(lines), lines[-1][margin:]
        is_item = len(lines) > 1 and bool(_LIST_MARKER.fullmatch(self.words[word]))
        if not (opens_block or is_item):
            return (BlockKind.COMMENT, "break") if len(lines) > 2 else ()
        return block.kind, len(lines) > 2, self._nesting(index if opens_block else index + 1, lines[-1])

    def _nesting(self, index: int, indent: str) -> int:
        """Whether a line is indented more or less than the block before `index`, where that nests it."""
        if not self._nested_by_indent or not index:
            return 0
        return (len(indent) > self._margins[index - 1]) - (len(indent) < self._margins[index - 1])

    @cached_property
    def _margins(self) -> list[int]:
        """The indentation that each block owes to what it is nested in."""
        if not self._nested_by_indent:
            return [0] * len(self.blocks)
        rows = (self.text[block.start : block.end].split("\n") for block in self.blocks)
        return [min(len(row) - len(row.lstrip()) for row in own if row.strip()) for own in rows]

    def boundary(self, word: int) -> int:
        """How good a place the start of this word is for a change to start or end."""
        if not 0 < word < len(self.words):
            return 6
        return 2 * min(self.space(word).count("\n"), 3) + 3 * self.words[word - 1].endswith((".", ";"))


def _edges_of_words(text: str) -> "array[int]":
    """0, then each word's start and end, and then the text's length."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "replace"), "<u4")
    is_space = _IS_SPACE.take(codes, mode="clip")
    edges = np.flatnonzero(is_space[1:] != is_space[:-1])
    return array("q", np.concatenate(([0], edges, [len(text)]), dtype=np.int64).tobytes())


def same_layout(old: Words, old_word: int, new: Words, new_word: int) -> bool:
    """Whether the spaces before two words are interchangeable."""
    before, after = old.space(old_word), new.space(new_word)
    if before == after:
        return True
    if not (before and after) or before.split() != after.split():  # the text's start, or a comment's gutter
        return False
    return old.layout(old_word) == new.layout(new_word)
