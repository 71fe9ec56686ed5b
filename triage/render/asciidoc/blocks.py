"""Paragraphs, lists, tables and delimited blocks. A block that is not closed ends with the passage."""

import re
from collections.abc import Mapping

from triage.render import elements
from triage.render.asciidoc import syntax
from triage.render.asciidoc.inline import MACROS, NAME_MACROS, ROLE, InlineWriter
from triage.render.asciidoc.tables import CELL_SPEC, AsciiDocTable, TableCell
from triage.render.formulas import formula

SYNTAX = re.compile(
    rf"(?:^|(?<=[|@])) ?(?:{syntax.ATTRIBUTE_LIST.pattern}|{syntax.ANCHOR.pattern}|```\w++)[ \t\r]*+$"
    rf"|^(?:ifn?def|ifeval|endif|include|image)::|\b(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION):|pass:[a-z,]*+|(?:{MACROS}):"
    rf"|\b{NAME_MACROS}:|{ROLE}(?=#)|(?<!\S){CELL_SPEC}[|@!]|^[ \t|]*+(?:\d++|[a-z])\.(?=\s)|\{{empty\}}|<wbr>",
    re.MULTILINE,
)
_HEADING = re.compile(r"={1,6}\s+(\S.*)")
_CAPTION = re.compile(r"\.([^\s.].*)")
_ATTRIBUTE_ENTRY = re.compile(r"(:!?\w[\w-]*+!?:)(?:\s+(.*))?")
_IMAGE = re.compile(r"image::(.*\])")
_ADMONITION = re.compile(r"(NOTE|TIP|IMPORTANT|WARNING|CAUTION):\s(.*)", re.DOTALL)
_UNSHOWN = re.compile(r"//(?!/).*|(?:ifn?def|ifeval|endif|include)::.*\]")
_EMPTY_CELL = re.compile(r"<t[dh][^>]*></t[dh]>")
_VERBATIM_STYLES = {"source", "listing", "literal", "pass"}
_MATH_STYLES = {"latexmath", "stem", "asciimath"}


def to_html(text: str, definitions: Mapping[str, str]) -> str:
    return _BlockWriter(text.split("\n"), InlineWriter(definitions), 0).html()


class _BlockWriter:
    def __init__(self, lines: list[str], inline: InlineWriter, depth: int) -> None:
        self.lines, self.inline, self.depth = lines, inline, depth
        self.at = 0

    def html(self) -> str:
        html = []
        while self.at < len(self.lines):
            html.append(self._block(()))
        return "".join(html)

    def _peek(self) -> str:
        return self.lines[self.at] if self.at < len(self.lines) else ""

    def _take(self) -> str:
        line = self._peek()
        self.at += 1
        return line

    def _nested(self, text: str) -> str:
        return _BlockWriter(text.split("\n"), self.inline, elements.deeper(self.depth)).html()

    def _block(self, markers: tuple[str, ...]) -> str:
        """One block with the caption and attributes above it. `markers` are those of the lists around it."""
        above: list[str] = []
        attributes: dict[str, str] = {}
        while self.at < len(self.lines):
            line = self._peek()
            if syntax.ATTRIBUTE_LIST.fullmatch(line):
                attributes |= syntax.attributes_of(line)
            elif caption := _CAPTION.fullmatch(line):
                above.append(elements.caption(self.inline.html(caption[1])))
            elif _UNSHOWN.fullmatch(line):
                above.append(self.inline.html(line))
                if line.startswith("include"):
                    self.at += 1
                    return "".join(above)
            elif line not in ("", "+", "<<<") and not syntax.ANCHOR.fullmatch(line):
                break
            self.at += 1
        if "refpage" in attributes:
            above.append(elements.aside(f"{attributes['refpage']}: {attributes.get('desc', '')}", "Reference page"))
        above.append(elements.caption(self.inline.html(attributes.get("title", ""))))
        return "".join(above) + (self._content(attributes, markers) if self.at < len(self.lines) else "")

    def _content(self, attributes: dict[str, str], markers: tuple[str, ...]) -> str:
        line, style = self._peek(), re.split("[#.%]", attributes.get("style", ""))[0].lower()
        if syntax.FENCE.fullmatch(line):
            return self._delimited(style, attributes)
        if single := self._single_line(line):
            self.at += 1
            return single
        if _ATTRIBUTE_ENTRY.fullmatch(line):
            return self._attribute_entry()
        if _marker(line) and style not in _VERBATIM_STYLES:
            return self._list(markers, attributes)
        text = "\n".join([self._take(), *self._rest_of_paragraph(in_list=bool(markers))])
        if style in _VERBATIM_STYLES or style in _MATH_STYLES or (line[0].isspace() and not self.depth and not markers):
            return self._verbatim(text, style)
        if labelled := _ADMONITION.fullmatch(text):
            style, text = labelled[1].lower(), labelled[2]
        html = self._paragraph(text)
        return elements.admonition(style, html) if style in elements.ADMONITIONS else html

    def _single_line(self, line: str) -> str:
        if title := _HEADING.fullmatch(line):
            return elements.heading(self.inline.html(title[1]))
        if image := _IMAGE.fullmatch(line):
            return elements.aside(image[1].removesuffix("[]"), "Image")
        return "<hr>" if line == "'''" else ""

    def _attribute_entry(self) -> str:
        lines = [self._take()]
        while lines[-1].endswith(" \\") and self._peek():
            lines.append(self._take())
        name, _, value = " ".join(line.removesuffix("\\") for line in lines).partition(" ")
        return elements.element("p", f"{elements.code(name)} {self.inline.html(value)}")

    def _paragraph(self, text: str) -> str:
        html = self.inline.html(text).strip()
        return html and elements.element("p", html)

    def _rest_of_paragraph(self, *, in_list: bool) -> list[str]:
        lines = []
        while (line := self._peek()) and not (_interrupts(line) or (in_list and (line == "+" or _marker(line)))):
            lines.append(self._take())
        return lines

    def _verbatim(self, text: str, style: str) -> str:
        if style in _MATH_STYLES:
            return formula(text, block=True)
        if all(line.startswith("include::") for line in text.strip().split("\n")):
            return self.inline.html(text)
        return elements.listing(text)

    def _delimited(self, style: str, attributes: dict[str, str]) -> str:
        fence, lines = self._take(), []
        while self.at < len(self.lines) and (line := self._take()) != syntax.closing(fence):
            lines.append(line)
        text = "\n".join(lines)
        if fence.startswith("/"):
            return elements.aside(text)
        if syntax.is_table(fence):
            return self._table(AsciiDocTable(fence, attributes, text))
        if syntax.is_verbatim(fence) or style in _VERBATIM_STYLES:
            return self._verbatim(text, style)
        html = self._nested(text)
        if style in elements.ADMONITIONS:
            return elements.admonition(style, html)
        return html if fence == "--" or not html else elements.element("blockquote", html)

    def _table(self, table: AsciiDocTable) -> str:
        rows = [
            "".join(self._cell(cell, header=table.has_header and not index) for cell in row)
            for index, row in enumerate(table.rows)
        ]
        rows = [row for row in rows if _EMPTY_CELL.sub("", row)]  # such as the row in which the passage starts
        return self._nested(table.preamble) + (elements.table(rows) if rows else "")

    def _cell(self, cell: TableCell, *, header: bool) -> str:
        html = elements.listing(cell.text) if cell.style == "l" else self._nested(cell.text.strip())
        return elements.cell(html, header=header or cell.style == "h", columns=cell.columns, rows=cell.rows)

    def _list(self, outer: tuple[str, ...], attributes: dict[str, str]) -> str:
        elements.deeper(self.depth + len(outer))
        marker, first = _marker(self._peek()), self._peek()
        items = []
        while self._next_marker() == marker:
            items.append(self._item((*outer, marker)))
        if not syntax.ITEM.fullmatch(first):
            return elements.element("dl", "".join(items))
        if marker[0] in "*-":
            return elements.item_list(items)
        start = re.match(r"\s*<?([0-9]{1,6})", attributes.get("start", first))
        return elements.item_list(items, int(start[1]) if start else 1)

    def _next_marker(self) -> str:
        """Moves on to the next line that is not blank, and returns its list marker."""
        while self.at < len(self.lines) and not self._peek():
            self.at += 1
        return _marker(self._peek())

    def _item(self, markers: tuple[str, ...]) -> str:
        line = self._take()
        item = syntax.ITEM.fullmatch(line)
        term = None if item else syntax.TERM.fullmatch(line)
        text = item[2] if item else (term and term[3]) or ""
        if not text:
            self._next_marker()
        html = self._paragraph("\n".join([text, *self._rest_of_paragraph(in_list=True)]))
        while attached := self._attached(markers):
            html += attached[0]
        if term:
            return elements.element("dt", self.inline.html(term[1])) + (html and elements.element("dd", html))
        return html

    def _attached(self, markers: tuple[str, ...]) -> list[str]:
        """The next block, if it belongs to the item: it follows a `+`, or is indented, or is a list of a new kind."""
        adjacent = bool(self._peek())
        marker, line = self._next_marker(), self._peek()
        if marker:
            is_outer = marker in markers or (markers[-1].startswith(marker) and marker[0] in "*.")
            return [] if is_outer else [self._list(markers, {})]
        if line == "+" or line[:1].isspace() or (adjacent and syntax.ATTRIBUTE_LIST.fullmatch(line)):
            return [self._block(markers)]
        return [self.inline.html(self._take())] if syntax.CONDITION.fullmatch(line) else []


def _marker(line: str) -> str:
    """What the items of one list have in common. Empty for a line that starts no item."""
    if item := syntax.ITEM.fullmatch(line):
        return re.sub(r"[a-z]", "a", re.sub(r"\d+", "1", item[1]))
    return term[2] if ("::" in line or ";;" in line) and (term := syntax.TERM.fullmatch(line)) else ""


def _interrupts(line: str) -> bool:
    return bool(syntax.FENCE.fullmatch(line) or syntax.ATTRIBUTE_LIST.fullmatch(line) or syntax.ANCHOR.fullmatch(line))
