"""The type of each line of AsciiDoc, by Asciidoctor's rules."""

import re
from bisect import bisect_right
from collections import defaultdict

from triage.doctree.blocks.block import COMMENT, HEADING, LITERAL, MARKUP, PROSE, TABLE, LineType, code

_VERBATIM_FENCE = re.compile(r"-{4,}|\.{4,}|/{4,}|\+{4,}|```(?!`)\s*([^`\s]*)")
_TABLE_FENCE = re.compile(r"[|,:!]={3,}")
_COMPOUND_FENCE = re.compile(r"--|={4,}|\*{4,}|_{4,}")
_ATTRIBUTE_LIST = re.compile(r"\[(?:[\w.#%{,\"'][^\]]*+|[\w.#%{,\"'].*[\"'])?\]")
_CELL_STYLE = re.compile(r"[|@] ?(\[source\b[^\[\]]*+\])$")
_ANCHOR = re.compile(r"\[\[[^\]]*+\]\]")
_DIRECTIVE = re.compile(r"(?:include|ifdef|ifndef|ifeval|endif)::[^\s\[]*+\[.*\]")
_BLOCK_MARKUP = re.compile(r":!?\w[\w-]*+!?:(?:\s.*)?|\w++::[^\s\[]*+\[.*\]|'{3,}|<{3,}")
_HEADING = re.compile(r"={1,6}[ \t]+\S")
_CAPTION = re.compile(r"\.[^\s.]")
_LIST_ITEM = re.compile(r"\s*+(?:(?:[*.]++|-|\d++\.|[a-zA-Z]\.|<\d++>)\s|.*?\S(?:::|;;)(?:\s|$))")
_STYLE = re.compile(r"\[(\w*+)[^,\]]*+(?:,\s*+([\w+#-]++)\s*+[,\]])?")
_VERBATIM_STYLES = {"literal", "listing", "latexmath", "asciimath", "stem", "pass"}


def line_types(rows: list[str]) -> list[LineType]:
    return _AsciiDocScanner(rows).scan()


class _AsciiDocScanner:
    def __init__(self, rows: list[str]) -> None:
        self.rows = rows
        self.types: list[LineType] = []
        self.table_end = -1  # the row that closes the table we are in
        self.paragraph: LineType | None = None  # the type of the paragraph we are in
        self.style: LineType | None = None  # what an attribute list has made of the next block
        self.in_list = False  # where indented text is not literal
        self.fences: defaultdict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            if row == "--" or _VERBATIM_FENCE.fullmatch(row) or _TABLE_FENCE.fullmatch(row):
                self.fences[row].append(index)

    def scan(self) -> list[LineType]:
        while (index := len(self.types)) < len(self.rows):
            self.types += self._verbatim_block(index) or [self._line(index)]
        return self.types

    def _closing(self, fence: str, index: int) -> int | None:
        """Return the row that closes a fence, or None if no row does before the end of the file or the table."""
        later = self.fences[fence]
        position = bisect_right(later, index)
        if position == len(later) or index < self.table_end < later[position]:
            return None
        return later[position]

    def _verbatim_block(self, index: int) -> list[LineType]:
        row = self.rows[index]
        match = _VERBATIM_FENCE.fullmatch(row)
        if not match and not (row == "--" and self.style):
            return []
        end = self._closing("```" if row.startswith("`") else row, index)
        if end is None:
            return []
        style, self.style, self.paragraph = self.style, None, None
        if row.startswith("/"):
            self.style = style
            return [COMMENT] * (end - index + 1)
        if match and row.startswith("`"):
            style = code(match[1])
        return [MARKUP, *[style or LITERAL] * (end - index - 1), MARKUP]

    def _line(self, index: int) -> LineType:
        row = self.rows[index]
        text = TABLE if index < self.table_end else PROSE
        if not row:
            self.paragraph = None
            return text
        if index == self.table_end:
            self.paragraph = self.style = None
            return TABLE
        if _TABLE_FENCE.fullmatch(row) and text is PROSE and (end := self._closing(row, index)):
            self.table_end, self.paragraph, self.style = end, None, None
            return TABLE
        if row.startswith("//") and not row.startswith("///") and self.paragraph in (None, PROSE, TABLE):
            return COMMENT
        if _DIRECTIVE.fullmatch(row):
            return MARKUP
        if row.endswith("]") and text is TABLE and (cell := _CELL_STYLE.search(row)):
            self.paragraph, self.style = None, _styled(cell[1])
            return TABLE
        if index and self.types[-1] is MARKUP and self.rows[index - 1].endswith(" \\"):
            return MARKUP  # an attribute's value goes on
        if self._starts_a_block(row):
            self.paragraph = None
            return MARKUP
        if self.paragraph and not (text is TABLE and "|" in row):
            self.in_list = self.in_list or bool(_LIST_ITEM.match(row))
            return self.paragraph
        return self._first_line(row, text)

    def _starts_a_block(self, row: str) -> bool:
        if _ATTRIBUTE_LIST.fullmatch(row):
            self.style = _styled(row) or self.style
            return True
        if _COMPOUND_FENCE.fullmatch(row):
            self.style = None
            return True
        return row == "+" or bool(_ANCHOR.fullmatch(row))

    def _first_line(self, row: str, text: LineType) -> LineType:
        if _BLOCK_MARKUP.fullmatch(row):
            return MARKUP
        if _CAPTION.match(row):
            return text
        style, self.style = self.style, None
        if text is PROSE and _HEADING.match(row):
            self.in_list = False
            return HEADING
        indented = row[0].isspace()
        continues_list = self.in_list and (indented or self.types[-1] is MARKUP)
        self.in_list = continues_list or bool(_LIST_ITEM.match(row))
        self.paragraph = style or (LITERAL if indented and text is PROSE and not self.in_list else text)
        return self.paragraph


def _styled(attribute_list: str) -> LineType | None:
    match = _STYLE.match(attribute_list)
    style, language = (match[1], match[2] or "") if match else ("", "")
    if style == "source" or (not style and language):
        return code(language)
    if style == "comment":
        return COMMENT
    return LITERAL if style in _VERBATIM_STYLES else None
