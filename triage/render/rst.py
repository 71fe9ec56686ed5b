"""reStructuredText, parsed by docutils.

Every directive is disguised as a comment first, so docutils runs none. `sphinx` renders them from their text.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from html import escape

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser

from triage.render import elements, sphinx

MAX_LEAD_LINES = 2000  # that are searched for the blocks around a passage
# docutils starts a parser for each item and indented block, and reads a long name anew from each of its parts.
MAX_BLOCKS = 800  # lines and bullets
MAX_NAME_WORK = 500_000  # the sum of the squares of long words' lengths
_BULLET = re.compile(r"(?<!\S)(?:[*+•-]|\(?[\w#]{1,4}[.)]|:\w++:)(?= [^a-z]| [a-z][.)])")
_LONG_WORD = re.compile(r"(?<!\S)(?=\S*\w)\S{60,}+")
_NAME = r"[\w.+-]++(?::[\w.+-]++)*+"
SYNTAX = re.compile(
    rf"\.\. ++(?:code|code-block|sourcecode)::.*|\.\. ++(?:\|[^|\n]++\| ++)?{_NAME} ?::|\.\. _[^\n:]++:$"
    rf"|:{_NAME}:(?=`)|{sphinx.OPTION_SYNTAX}|^[ \t]*+\(?(?:\d++|[a-zA-Z]|[ivx]++)[.)](?= )",
    re.MULTILINE,
)
# Each disguise is one character for one, so that drawn tables keep their columns.
_DIRECTIVE_COLON = re.compile(rf"(\.\. ++{_NAME} ?:):")
_SUBSTITUTION_BAR = re.compile(r"(\.\. ++)\|")
_UNDISGUISE = str.maketrans("\ue000\ue001", ":|")
_DIRECTIVE = re.compile(rf"({_NAME}) ?::(?!\S)(.*)\n?((?s:.*))")
_ROLE = re.compile(rf":({_NAME}):`(.*)`", re.DOTALL)
_TITLE = re.compile(r"[^\w\s]{4,}+\n(.++)(?:\n[^\w\s]{4,}+)?|(.++)\n[^\w\s]{4,}+")
_LABEL = re.compile(r"^\.\. _([\w.:-]+):\n\s*+(?:[^\w\s]{4,}+\n)?(.++)\n[^\w\s]{4,}+$", re.MULTILINE)
_REPLACEMENT = re.compile(r"^\.\. (\|[\w-]++\|) replace:: (.++)$(?!\n )", re.MULTILINE)
_OPENER = re.compile(rf"( *+(?:(?:[*+-]|#\.|\d++\.)(?: ++|$))*+)(\.\. ++{_NAME} ?::|\.\.(?= |$))?")
_SETTINGS = frontend.get_default_settings(Parser)
_SETTINGS.file_insertion_enabled = _SETTINGS.raw_enabled = False
_SETTINGS.report_level = _SETTINGS.halt_level = 5  # a passage is a fragment: errors are expected
_TAGS = {
    "paragraph": "p",
    "emphasis": "em",
    "strong": "strong",
    "literal": "code",
    "title_reference": "em",
    "subscript": "sub",
    "superscript": "sup",
    "table": "table",
    "row": "tr",
    "line": "div",
    "attribution": "p",
    "definition_list": "dl",
    "term": "dt",
    "definition": "dd",
    "classifier": "em",
    "label": "b",
    "field_list": "dl",
    "field_name": "dt",
    "field_body": "dd",
    "footnote_reference": "sup",
    "option_list": "dl",
    "option_group": "dt",
    "description": "dd",
    "option_argument": "em",
}


def to_html(text: str, definitions: Mapping[str, str], depth: int = 0) -> str:
    blocks = sum(1 + len(_BULLET.findall(line)) for line in text.split("\n") if line)
    if blocks > MAX_BLOCKS or sum(len(word) ** 2 for word in _LONG_WORD.findall(text)) > MAX_NAME_WORK:
        raise elements.TooComplexError
    return _RstWriter(definitions, depth).blocks(text)


def definitions(text: str) -> Iterator[tuple[str, str]]:
    yield from ((f"#{label}", title.strip().replace("`", "")) for label, title in _LABEL.findall(text))
    yield from _REPLACEMENT.findall(text)


def leads(text: str) -> Callable[[int], str]:
    return lambda offset: _lead(text[:offset].rsplit("\n", MAX_LEAD_LINES)[:-1], text[offset : offset + 1000])


def _lead(above: list[str], passage: str) -> str:
    """The bullets and directives of the lines that the passage is indented under, without their text."""
    limit = _indent(next((line for line in passage.split("\n") if line.strip()), ""))
    openers: list[str] = []
    for index, line in reversed(list(enumerate(above))):
        if not limit:
            break
        opener = _OPENER.match(line)
        if not opener or not line.strip() or _indent(line) > limit:
            continue
        if _indent(line) < limit:
            limit = _indent(line)
            literal = line.endswith("::") and not opener[2]
            if opener[0].endswith("list-table::") and (header := _header_row(above[index + 1 :])):
                openers.append("\n".join([opener[0], *header]))
                continue
            openers.append(opener[1] + "::\n" if literal else opener[0] + "\n" * (opener[2] != ".."))
        elif opener[1].strip() == "-":  # an earlier cell of a list table's row
            openers.append(opener[1])
    lead = "".join(f"{opener}\n" for opener in reversed(openers) if opener.strip())
    return lead.removesuffix("\n") if lead.endswith("\n\n") and sphinx.OPTION.match(passage.lstrip(" ")) else lead


def _header_row(table: list[str]) -> list[str]:
    """The option and the first row of a list table, if it has a header and the lines reach its second row."""
    rows = [index for index, line in enumerate(table) if line.lstrip().startswith("*")]
    rows = [index for index in rows if _indent(table[index]) == _indent(table[rows[0]])]
    options = [line for line in table[: rows[0]] if ":header-rows:" in line] if len(rows) > 1 else []
    return options and [options[0], "", *table[rows[0] : rows[1]]]


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _parsed(text: str) -> nodes.document:
    text = "\n".join(statemachine.string2lines(text, convert_whitespace=True))  # as docutils is going to see it
    document = utils.new_document("passage", copy(_SETTINGS))
    try:
        Parser().parse(_SUBSTITUTION_BAR.sub("\\1\ue001", _DIRECTIVE_COLON.sub("\\1\ue000", text)), document)
    except Exception as error:  # deep nesting and malformed tables make docutils raise errors of many kinds
        raise elements.TooComplexError from error
    return document


class _RstWriter:
    def __init__(self, definitions: Mapping[str, str], depth: int) -> None:
        self.definitions, self.depth = definitions, depth

    def blocks(self, text: str) -> str:
        return self._children(_parsed(text)).translate(_UNDISGUISE) if text.strip() else ""

    def inline(self, text: str) -> str:
        """Each line is read as one of a line block, where nothing but inline markup counts."""
        lines = text.split("\n")
        document = _parsed("\n".join(f"| {line.strip()}" for line in lines)) if text else nodes.Element()
        shown = zip(lines, document.findall(nodes.line), strict=False)
        return "\n".join(" " * _indent(line) + self._children(node) for line, node in shown).translate(_UNDISGUISE)

    def _nested(self) -> "_RstWriter":
        return _RstWriter(self.definitions, elements.deeper(self.depth))

    def _children(self, node: nodes.Node) -> str:
        return "".join(self._html(child) for child in node.children)

    def _html(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        if role := isinstance(node, nodes.Inline) and _ROLE.fullmatch(node.rawsource):
            return sphinx.role_html(role[1], role[2], self.definitions)
        match node.tagname:
            case "comment":
                return self._comment(node.astext().translate(_UNDISGUISE))
            case "system_message":
                return "".join(self._unparsed(block.astext()) for block in node.findall(nodes.literal_block))
            case "literal_block" | "doctest_block":
                return elements.listing(node.astext())
            case "title":
                return elements.heading(self._children(node))
            case "bullet_list" | "enumerated_list":
                start = node.get("start", 1) if node.tagname == "enumerated_list" else None
                return elements.item_list(map(self._children, node.children), start)
            case "block_quote":
                return elements.element("div", self._children(node), "doc-indented")
            case "entry":
                header = isinstance(node.parent.parent, nodes.thead)
                columns, rows = node.get("morecols", 0) + 1, node.get("morerows", 0) + 1
                return elements.cell(self._children(node), header=header, columns=columns, rows=rows)
            case "reference":
                titled = node.rawsource.rstrip("`_").endswith(">") and node.rawsource.rpartition("<")[2].rstrip(">`_")
                return elements.link(node.get("refuri") or titled or "", self._children(node))
            case "target" if node.get("refuri") and node.rawsource.startswith(".."):
                return elements.aside(node.rawsource.lstrip(". _"), "Link")
            case "substitution_reference":
                return self._substitution(f"|{node.astext()}|")
            case "transition":
                return "<hr>"
        html = self._children(node)
        return elements.element(_TAGS[node.tagname], html) if node.tagname in _TAGS else html

    def _unparsed(self, text: str) -> str:
        """Text that docutils gave up on: a cut table, or a title whose level makes no sense in a fragment."""
        title = None if text.startswith("+-") else _TITLE.fullmatch(text)
        if not title:
            return elements.listing(text)
        return elements.heading(self._nested().inline((title[1] or title[2]).strip()))

    def _substitution(self, name: str) -> str:
        if name not in self.definitions:
            return elements.element("span", escape(name), "doc-reference")
        return elements.substitution(name, _RstWriter({}, self.depth).inline(self.definitions[name]))

    def _comment(self, text: str) -> str:
        if not (found := _DIRECTIVE.fullmatch(text)):
            return elements.aside(text) if text else ""
        directive, nested = sphinx.SphinxDirective.read(*found.groups()), self._nested()
        if directive.name == "list-table":
            return elements.caption(nested.inline(directive.argument)) + nested._list_table(directive)
        return sphinx.directive_html(directive, nested.blocks, nested.inline)

    def _list_table(self, directive: sphinx.SphinxDirective) -> str:
        html, has_header = [], directive.options.get("header-rows", "0") != "0"
        for node in _parsed(directive.body).children:
            if isinstance(node, nodes.bullet_list):
                rows = (self._row(row, header=has_header and not index) for index, row in enumerate(node.children))
                html.append(elements.table(rows))
                has_header = False
            else:
                html.append(self._html(node))
        return "".join(html)

    def _row(self, row: nodes.Node, *, header: bool) -> str:
        cells = [cell for part in row.children for cell in (part if isinstance(part, nodes.bullet_list) else [part])]
        return "".join(elements.cell(self._html(cell), header=header) for cell in cells)
