"""A file as the pieces that are checked one by one: paragraphs, table rows, examples and markup."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from triage.doctree.blocks import BlockKind, blocks_of
from triage.lint import c_code, inline
from triage.lint.defects import DefectKind
from triage.lint.inline import FOREIGN_WORD, Syntax

SYNTAXES = {
    **dict.fromkeys((".adoc", ".asciidoc", ".asc"), Syntax.ASCIIDOC),
    **dict.fromkeys((".md", ".markdown"), Syntax.MARKDOWN),
    **dict.fromkeys((".h", ".hh", ".hpp", ".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".cl", ".dox"), Syntax.C),
    ".rst": Syntax.RST,
}
DOC_FOLDERS = ("doc", "docs", "adoc")
MAX_SAMPLE = 20_000  # characters that decide a file's language
MAX_FOREIGN_WORDS = 3
TEXT_KINDS = (BlockKind.PROSE, BlockKind.HEADING, BlockKind.TABLE)
_ASCIIDOC_SIGNS = re.compile(r"^(?:=+ \w|include::|\[\[\w|:[\w-]+: |\[source|\[open,|\|===|// )", re.MULTILINE)
_RST_SIGNS = re.compile(r"\n\.\. (?:_.*:|[\w-]++::)")
_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)


def text_of(data: bytes) -> str:
    """Return a file's text with LF and no BOM. A byte that is not UTF-8 is one character, and can be written back."""
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


class DocFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.text = "" if b"\0" in data else text_of(data)
        suffix = PurePosixPath(path).suffix.lower()
        self.syntax = SYNTAXES.get(suffix)
        if suffix == ".txt" and _ASCIIDOC_SIGNS.search(self.text) and not _RST_SIGNS.search(self.text):
            self.syntax = Syntax.ASCIIDOC

    @cached_property
    def is_program(self) -> bool:
        """Whether it is code that no page shows. The project's build checks that, so only its comments are docs."""
        folders = set(self.path.split("/"))
        return self.syntax is Syntax.C and folders.isdisjoint(DOC_FOLDERS) and not folders >= {"source", "examples"}

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it is written in another language than English."""
        sample = self.text[:MAX_SAMPLE]
        return len(FOREIGN_WORD.findall(sample)) > sample.count(" the ") + MAX_FOREIGN_WORDS

    @cached_property
    def pieces(self) -> list["Piece"]:
        return list(self._pieces()) if self.syntax else []

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=0))

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def _pieces(self) -> Iterator["Piece"]:
        for block in blocks_of(self.path, self.text):
            if block.kind is BlockKind.TABLE:
                for paragraph in _PARAGRAPH.finditer(self.text, block.start, block.end):
                    yield Piece(self, block.kind, paragraph.start(), paragraph[0])
            else:
                yield Piece(self, block.kind, block.start, self.text[block.start : block.end], block.language)


@dataclass(eq=False)
class Piece:
    file: DocFile
    kind: BlockKind
    start: int
    text: str
    language: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_text(self) -> bool:
        return self.kind in TEXT_KINDS

    @cached_property
    def is_c(self) -> bool:
        """Whether it is code in C or a relative."""
        if self.kind is BlockKind.CODE and self.language:
            return self.language in c_code.LANGUAGES
        return self.kind in (BlockKind.CODE, BlockKind.LITERAL) and c_code.looks_like_c(self.text)

    @cached_property
    def prose(self) -> str:
        """The text with all that is not English hidden, and each character in its place. Of code, the comments."""
        if self.file.is_foreign:
            return ""
        if self.is_text and self.file.syntax:
            return inline.prose_of(self.text, self.file.syntax)
        if self.is_c or (self.kind is BlockKind.COMMENT and self.file.syntax is Syntax.C):
            return inline.prose_of(c_code.comments_of(self.text), Syntax.C)
        return ""

    def finding(self, kind: DefectKind, span: tuple[int, int], message: str, right: str | None = None) -> "Finding":
        return Finding(self.file, kind, self.start + span[0], self.start + span[1], message, right)


class Finding(NamedTuple):
    """What a check says of the characters from `start` to `end` of a file's text."""

    file: DocFile
    kind: DefectKind
    start: int
    end: int
    message: str
    right: str | None = None
