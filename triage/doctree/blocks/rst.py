"""The type of each line of reStructuredText, with Sphinx's directives."""

import re

from triage.doctree.blocks.block import COMMENT, HEADING, LITERAL, MARKUP, PROSE, TABLE, LineType, code

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++")
_BULLETS = re.compile(r"\s*+(?:(?:[*+-]|#\.|\d++\.)\s++)*+")
_DIRECTIVE = re.compile(r"\.\. ++(?:\|[^|]++\| ++)?([\w.+-]++(?::[\w.+-]++)*+) ?::(?:\s++(.*)|$)")
_OPTION = re.compile(r"\s++:[\w-][\w -]*+:(?:\s|$)")
_GRID_BORDER = re.compile(r"\+[-=+]{3,}")
_SIMPLE_BORDER = re.compile(r"=++(?: ++=++)++")
_CODE_DIRECTIVES = {"code", "code-block", "code-cell", "sourcecode"}
_LITERAL_DIRECTIVES = {"parsed-literal", "math", "raw", "graphviz", "mermaid", "productionlist", "doctest"}
_TABLE_DIRECTIVES = {"table", "list-table", "csv-table", "flat-table"}
_MARKUP_DIRECTIVES = {"toctree", "meta", "include", "literalinclude", "image", "index", "contents", "highlight"}
# Their text may start on the directive's own line.
_PROSE_DIRECTIVES = {
    *("admonition", "attention", "caution", "danger", "error", "hint", "important", "note", "tip", "warning"),
    *("seealso", "deprecated", "versionadded", "versionchanged"),
}


def directive_body(name: str, argument: str) -> LineType:
    """Return the type of the lines inside a directive. MyST has the same directives."""
    if name in _CODE_DIRECTIVES:
        return code(argument)
    if name in _LITERAL_DIRECTIVES:
        return LITERAL
    if name in _TABLE_DIRECTIVES:
        return TABLE
    return MARKUP if name in _MARKUP_DIRECTIVES else PROSE


def line_types(rows: list[str]) -> list[LineType]:
    return _RstScanner([row.expandtabs() for row in rows]).scan()


class _RstScanner:
    def __init__(self, rows: list[str]) -> None:
        self.rows = rows
        self.types: list[LineType] = []
        self.table_end = 0  # the row after the table directive that we are in

    def scan(self) -> list[LineType]:
        while (index := len(self.types)) < len(self.rows):
            in_table = index < self.table_end
            self.types += [TABLE if in_table and found is PROSE else found for found in self._from(index)]
        return self.types

    def _row(self, index: int) -> str:
        return self.rows[index] if 0 <= index < len(self.rows) else ""

    def _from(self, index: int) -> list[LineType]:
        """Return the types of this row and of the following rows that belong to it."""
        row = self.rows[index]
        if not row:
            return [PROSE]
        fresh = not self._row(index - 1) or self.types[-1] not in (PROSE, TABLE)
        if fresh and (found := self._title(index) or self._drawn(index)):
            return found
        column = bullets.end() if (bullets := _BULLETS.match(row)) else 0
        text = row[column:]
        if (text == ".." or text.startswith(".. ")) and (fresh or column != _indent(self.rows[index - 1])):
            return self._explicit(index, column)
        if row.endswith("::") and not self._row(index + 1):
            return [MARKUP if text == "::" else PROSE, *[LITERAL] * self._deeper(index, column)]
        return [PROSE]

    def _title(self, index: int) -> list[LineType]:
        row, below = self.rows[index], self._row(index + 1)
        if _ADORNMENT.fullmatch(row):
            if below and self._row(index + 2) == row:
                return [MARKUP, HEADING, MARKUP]
            return [MARKUP] if len(row) >= 4 and not below else []
        underlined = _ADORNMENT.fullmatch(below) and len(below) >= min(len(row), 4)
        return [HEADING, MARKUP] if underlined and not row[0].isspace() else []

    def _drawn(self, index: int) -> list[LineType]:
        """Return the types of the rows of a grid table, a simple table or an interactive session that starts here."""
        text = self.rows[index].lstrip()
        simple = _SIMPLE_BORDER.fullmatch(text)
        if not (simple or _GRID_BORDER.fullmatch(text) or text.startswith(">>> ")):
            return []
        end = index + 1
        while self._row(end) or (simple and self._row(end + 1) and self.rows[end - 1].lstrip() != text):
            end += 1
        return [code("pycon") if text.startswith(">") else TABLE] * (end - index)

    def _explicit(self, index: int, column: int) -> list[LineType]:
        """Return the types of the rows of a directive, target, footnote or comment."""
        text = self.rows[index][column:]
        if directive := _DIRECTIVE.match(text):
            return self._directive(index, column, directive[1].lower(), directive[2] or "")
        if text.startswith(".. ["):
            return [PROSE]
        if text == ".." and not self._row(index + 1):
            return [COMMENT]
        return [MARKUP if text.startswith(".. _") else COMMENT] * (1 + self._deeper(index, column))

    def _directive(self, index: int, column: int, name: str, argument: str) -> list[LineType]:
        head = [PROSE if argument and name in _PROSE_DIRECTIVES else MARKUP]
        if _OPTION.match(self._row(index + 1)):
            while _indent(self._row(index + len(head))) > column:
                head.append(MARKUP)
        body = directive_body(name, argument)
        if body is TABLE and index >= self.table_end:
            self.table_end = index + 1 + self._deeper(index, column)
        if body in (PROSE, TABLE):
            return head
        return head + [body] * (1 + self._deeper(index, column) - len(head))

    def _deeper(self, index: int, column: int) -> int:
        """Count the rows after this one that are blank or indented past the column."""
        end = index + 1
        while end < len(self.rows) and (not self.rows[end] or _indent(self.rows[end]) > column):
            end += 1
        return end - index - 1


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())
