"""A header: its doc comments as text, with Doxygen's commands, and its code as listings."""

import re
from collections.abc import Callable, Mapping
from html import escape
from itertools import groupby

from triage.doctree.blocks import BlockKind, source_code
from triage.render import elements, markdown

SYNTAX = re.compile(
    rf"[@\\](?:code\{{[.\w+]*+\}}|[a-z]++)|^[ \t*]*+\d++[.)](?= )|{markdown.SYNTAX.pattern}", re.MULTILINE
)
_COMMAND = re.compile(r"^[ \t]*+[@\\](?!(?:p|a|b|c|e|ref)\b)([a-z]++|[{}])", re.MULTILINE)
_PARAMETER = re.compile(r"\s*+(\[[^\]\n]*+\])?\s*+(\S*+)(?: +- )?(.*)", re.DOTALL)
_NAMED = re.compile(r"(?<![\w`])(?:[@\\](?:p|a|c|ref)\s++|#(?=[A-Za-z_]))(\w++(?:::\w++)*+)")
_LABELS = {
    **dict.fromkeys(("return", "returns", "result", "retval"), "Returns"),
    **dict.fromkeys(("see", "sa"), "See also"),
    "pre": "Requires",
    "post": "Ensures",
    "throws": "Throws",
    "since": "Since",
}
_PLAIN = {"", "brief", "short", "details", "par", "{", "}"}


def to_html(text: str, definitions: Mapping[str, str]) -> str:
    """Empty if there is no doc comment, since code alone reads best with its line numbers."""
    rows = text.split("\n")
    kinds = [line_type.kind for line_type in source_code.line_types(rows, "cpp")]
    if BlockKind.PROSE not in kinds:
        return ""
    html: list[str] = []
    in_comment = False
    for is_text, group in groupby(
        zip(rows, kinds, strict=True), lambda row: row[1] in (BlockKind.PROSE, BlockKind.MARKUP)
    ):
        lines = [row for row, _ in group]
        if is_text:
            html.append("<hr>" if html and not in_comment else "")
            html.append(_comment("\n".join(map(_without_gutter, lines))))
            in_comment = not lines[-1].endswith("*/")
        else:
            html.append(elements.listing("\n".join(map(_without_gutter, lines) if in_comment else lines)))
    return "".join(html)


def leads(text: str) -> Callable[[int], str]:
    def lead(offset: int) -> str:
        start = text.rfind("/*", 0, offset)
        if start <= text.rfind("*/", 0, offset) or text[text.rfind("\n", 0, start) + 1 : start].strip():
            return ""
        comment = text[start:offset]
        examples = re.findall(r"[@\\](?:end)?(?:code|verbatim)\b", comment)
        opener = "/**\n" if comment.startswith(("/**", "/*!")) else "/*\n"
        return opener + (" * @code\n" if examples and "end" not in examples[-1] else "")

    return lead


def _without_gutter(row: str) -> str:
    gutter = source_code.GUTTER.match(row)
    return (row[gutter.end() :] if gutter and gutter[0].strip() else row).removesuffix("*/")


def _comment(text: str) -> str:
    """A command holds the text up to the next command or blank line."""
    parts = ["", *_COMMAND.split(re.sub(r"(?m)^[ \t]*+(?:[@\\]code\{.*|```.*|~~~.*)$", "", text))]
    html = []
    for command, content in zip(parts[::2], parts[1::2], strict=True):
        own, *rest = re.split(r"\n[ \t]*+\n", content, maxsplit=1)
        html += [_command(command, own), *map(_prose, rest)]
    return "".join(html).replace('</dl><dl class="doc-entries">', "")


def _command(command: str, text: str) -> str:
    if command in _PLAIN or command.endswith(("code", "verbatim")):
        return _prose(text)
    if command in elements.ADMONITIONS or command == "deprecated":
        return elements.admonition(command, _prose(text) or " ")
    if command in ("param", "tparam") and (found := _PARAMETER.fullmatch(text)):
        return _entry(f"{elements.element('em', escape(found[1] or ''))} {elements.code(found[2])}", found[3])
    return _entry(_LABELS[command], text) if command in _LABELS else elements.aside(text.strip(), command)


def _entry(term_html: str, text: str) -> str:
    return elements.element(
        "dl", elements.element("dt", term_html) + elements.element("dd", _prose(text)), "doc-entries"
    )


def _prose(text: str) -> str:
    """Comments are indented at will, so indentation makes no listing here."""
    return markdown.to_html(_NAMED.sub(r"`\1`", "\n".join(line.strip() for line in text.split("\n"))), {})
