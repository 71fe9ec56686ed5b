"""The type of each line of Markdown and MyST."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from triage.doctree.blocks import rst
from triage.doctree.blocks.block import COMMENT, HEADING, LITERAL, MARKUP, PROSE, TABLE, LineType, code

MAX_NESTING = 8  # of directives; what lies deeper is literal

_PARSER = (
    MarkdownIt("commonmark")
    .enable("table")
    .disable(["inline", "text_join"])
    .use(front_matter_plugin)
    .use(colon_fence_plugin)
)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_OPTION = re.compile(r"\s*:[\w-]+:(?:\s|$)")
_TARGET = re.compile(r"\([^()]+\)=")
_LANGUAGE = re.compile(r"[\s{,]")


def line_types(rows: list[str], depth: int = 0) -> list[LineType]:
    # What no token covers is a link definition or the marker of an empty item.
    types = [MARKUP if row else PROSE for row in rows]
    covered = 0
    for token in _PARSER.parse("\n".join(rows).replace("\r", " ") + "\n"):
        if token.map and token.map[0] >= covered:
            first, end = token.map
            if found := _token_types(token, rows[first:end] if token.nesting == 0 else [], depth):
                found = found[: len(rows) - first]
                covered = first + len(found)
                types[first:covered] = found
    return types


def _token_types(token: Token, rows: list[str], depth: int) -> list[LineType]:
    length = token.map[1] - token.map[0] if token.map else 0
    match token.type:
        case "heading_open":
            return [HEADING] if length == 1 else [*[HEADING] * (length - 1), MARKUP]
        case "inline":
            return [MARKUP if _TARGET.fullmatch(row) else PROSE for row in rows]
        case "table_open":
            return [TABLE] * length
        case "code_block":
            return [LITERAL] * length
        case "html_block":
            return [_html(token.content.lstrip().lower())] * length
        case "front_matter":
            return [MARKUP] * length
        case "fence" | "colon_fence":
            inside = [row.rstrip() for row in token.content.split("\n")[:-1]]
            return [MARKUP, *_fenced(token, inside, depth), MARKUP][:length]
    return []


def _html(content: str) -> LineType:
    if content.startswith("<!--"):
        return COMMENT
    if content.startswith(("<table", "<tr", "<td", "<th")):
        return TABLE
    return LITERAL if content.startswith(("<pre", "<script", "<style")) else PROSE


def _fenced(token: Token, rows: list[str], depth: int) -> list[LineType]:
    info = token.info.strip()
    directive = _DIRECTIVE.match(info)
    if not directive and token.type == "fence":
        return [code(_LANGUAGE.split(info)[0])] * len(rows)
    name, argument = directive.groups() if directive else ("", "")
    if name == "eval-rst":
        return rst.line_types(rows)
    options = next((index for index, row in enumerate(rows) if not _OPTION.match(row)), len(rows))
    body, rows = rst.directive_body(name, argument), rows[options:]
    if body not in (PROSE, TABLE):
        return [MARKUP] * options + [body] * len(rows)
    inner = line_types(rows, depth + 1) if depth < MAX_NESTING else [LITERAL] * len(rows)
    return [MARKUP] * options + [body if found is PROSE else found for found in inner]
