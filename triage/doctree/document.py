"""One version of one file. Each view of it is worked out when first asked for."""

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from triage.doctree.inverted_index import Entries, entries_of
from triage.doctree.parsers import asciidoc, c_header, markdown, rst, xml_registry
from triage.doctree.parsers.outline import ENTRY, IDENTIFIER, Declaration, Heading, Parser, looks_like_code
from triage.lines import line_offsets
from triage.plain_text import without_markup

SEPARATOR = " > "
MAX_PREAMBLE_LINES = 30  # lines above the first heading that still belong to it
MAX_HEADING_LENGTH = 400  # of a heading path, which databases index
MAX_BLOCK_LINES = 12
PLAIN_TEXT = Parser(lambda text: (), lambda text: ())
ASCIIDOC = Parser(asciidoc.headings, asciidoc.declarations)
CODE = Parser(c_header.headings, c_header.declarations)
PARSERS = {
    **dict.fromkeys((".adoc", ".asciidoc", ".asc", ".txt"), ASCIIDOC),
    **dict.fromkeys((".md", ".markdown"), Parser(markdown.headings, markdown.declarations)),
    **dict.fromkeys((".h", ".hh", ".hpp", ".c", ".cc", ".cpp", ".cu", ".hip", ".cl", ".dox"), CODE),
    ".rst": Parser(rst.headings, rst.declarations),
    ".xml": Parser(xml_registry.headings, xml_registry.declarations),
}
_START_LINE = attrgetter("start_line")
_ITEM = re.compile(r"\s*(?:[*.-]+ |\d+\. |a?[|@] |<\w)")


class DocSection(NamedTuple):
    """A heading's own lines, up to the next heading of any level. The sections of a file cover it exactly."""

    path: str
    heading: str  # the heading path, joined by " > "; it may repeat within a file
    start_line: int
    end_line: int
    anchors: tuple[str, ...] = ()  # the first is the one to link to
    symbols: tuple[str, ...] = ()
    level: int = 0

    @property
    def title(self) -> str:
        return self.heading.rpartition(SEPARATOR)[2]


class Document:
    def __init__(self, path: str, text: str) -> None:
        """Take `text` as a mirror gives it, without a BOM and with LF for CRLF."""
        self.path = path
        self.text = text.removesuffix("\n")
        self.length = self.text.count("\n") + 1
        self.parser = PARSERS.get(PurePosixPath(path).suffix.lower(), PLAIN_TEXT)

    @cached_property
    def headings(self) -> list[Heading]:
        by_line = {heading.line: heading for heading in self.parser.headings(self.text) if heading.line <= self.length}
        return sorted(by_line.values())

    @cached_property
    def declarations(self) -> list[Declaration]:
        return sorted(self.parser.declarations(self.text))

    @cached_property
    def outline(self) -> list[DocSection]:
        """Return the sections with only what their headings tell, which is cheaper than `sections`."""
        headings = self.headings
        if not headings or not headings[0].title or headings[0].line > MAX_PREAMBLE_LINES:
            headings = [Heading(1, ENTRY, ""), *(heading for heading in headings if heading.line > 1)]
        starts = [1, *(heading.line for heading in headings[1:]), self.length + 1]
        name = self.path.rpartition("/")[2]
        sections: list[DocSection] = []
        above: list[DocSection] = []
        for heading, (start, end) in zip(headings, pairwise(starts), strict=True):
            while above and above[-1].level >= heading.level:
                above.pop()
            if above and not heading.title:
                sections.append(DocSection(self.path, above[-1].heading, start, end - 1, above[-1].anchors, (), ENTRY))
                continue
            trail = above[-1].heading + SEPARATOR + heading.title if above else heading.title or name
            trail = trail[-MAX_HEADING_LENGTH:]
            sections.append(DocSection(self.path, trail, start, end - 1, heading.anchors, (), heading.level))
            above.append(sections[-1])
        return sections

    @cached_property
    def sections(self) -> list[DocSection]:
        """Return the sections with every anchor and symbol that they declare."""
        declarations: list[list[Declaration]] = [[] for _ in self.outline]
        for declared in self.declarations:
            declarations[self.index_at(declared.line)].append(declared)
        return [
            section._replace(
                anchors=tuple(dict.fromkeys((*section.anchors, *_names(own, "anchor", "term")))),
                symbols=tuple(dict.fromkeys((*title_symbols(section), *_names(own, "symbol", "term")))),
            )
            for section, own in zip(self.outline, declarations, strict=True)
        ]

    @cached_property
    def blocks(self) -> list[int]:
        """Return the first line of each paragraph, list item or table cell. Evidence is weighed on these units."""
        section_starts = {section.start_line for section in self.outline}
        starts, after_blank = [1], False
        for line, row in enumerate(self.text.split("\n"), 1):
            blank = len(row.strip()) < 2
            fresh = not blank and (after_blank or line - starts[-1] >= MAX_BLOCK_LINES or _ITEM.match(row))
            if line > 1 and (fresh or line in section_starts or line - starts[-1] >= 2 * MAX_BLOCK_LINES):
                starts.append(line)
            after_blank = blank
        return starts

    @cached_property
    def offsets(self) -> "array[int]":
        """Return the offset at which each line starts, and one more for the end."""
        return line_offsets(self.text)

    @cached_property
    def entries(self) -> Entries:
        text = without_markup(self.text)
        cuts = [*(self.offsets[line - 1] for line in self.blocks), len(text)]
        return entries_of(text[start:end] for start, end in pairwise(cuts))

    @cached_property
    def heading_entries(self) -> Entries:
        return entries_of(f"{PurePosixPath(self.path).stem} {section.heading}" for section in self.outline)

    def index_at(self, line: int) -> int:
        return max(0, bisect_right(self.outline, line, key=_START_LINE) - 1)

    def last_line_under(self, index: int) -> int:
        """Return the last line of a section, including its subsections."""
        level = self.outline[index].level
        while index + 1 < len(self.outline) and self.outline[index + 1].level > level:
            index += 1
        return self.outline[index].end_line

    def lines(self, start: int, end: int) -> str:
        return self.text[self.offsets[min(start - 1, self.length)] : self.offsets[min(end, self.length)] - 1]


def title_symbols(section: DocSection) -> list[str]:
    names = IDENTIFIER.findall(section.title)
    if section.level == ENTRY and names == [section.title]:
        return names
    return [name for name in names if looks_like_code(name)]


def _names(declarations: list[Declaration], *kinds: str) -> list[str]:
    return [declared.name for declared in declarations if declared.kind in kinds]
