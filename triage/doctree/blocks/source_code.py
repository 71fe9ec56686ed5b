"""The type of each line of C and its relatives. A doc comment is prose, and its lines keep their `*` or `///`."""

import re

from triage.doctree.blocks.block import COMMENT, LITERAL, MARKUP, PROSE, LineType, code

GUTTER = re.compile(r"[ \t]*+(?:/\*[*!]++<?|//[/!]++<?|\*++/?+(?=\s|$))?")  # what stands before a doc comment's text
_DOC_COMMENT = re.compile(r"/\*[*!](?![*/])|//[/!](?!/)")
_EXAMPLE_START = re.compile(r"\s*(?:[@\\](code|verbatim)\b(?:\{\.?([\w+]+)\})?|(?:```|~~~)+\s*([\w+]*))\s*$")
_EXAMPLE_END = re.compile(r"[@\\]end(?:code|verbatim)\b|```|~~~")


def line_types(rows: list[str], language: str) -> list[LineType]:
    types: list[LineType] = []
    while (index := len(types)) < len(rows):
        end = _comment_end(rows, index)
        if end == index:
            types.append(code(language))
        elif _DOC_COMMENT.match(rows[index].lstrip()):
            types += _doc_comment(rows[index:end], language)
        else:
            types += [COMMENT] * (end - index)
    return types


def _comment_end(rows: list[str], index: int) -> int:
    """Return the row after the comment that starts at this one. A row with any code on it is code."""
    text = rows[index].lstrip()
    end = index
    if text.startswith("/*"):
        text = text[2:]
        while "*/" not in text and end + 1 < len(rows):
            end += 1
            text = rows[end]
        return end if text.partition("*/")[2].strip() else end + 1
    if text.startswith("//") and not _DOC_COMMENT.match(text):
        return index + 1
    while text.startswith("//") and end < len(rows) and rows[end].lstrip().startswith(text[:3]):
        end += 1
    return end


def _doc_comment(rows: list[str], language: str) -> list[LineType]:
    types = []
    example: LineType | None = None
    for row in rows:
        text = GUTTER.sub("", row, count=1)
        if example:
            example = None if _EXAMPLE_END.search(text) else example
            types.append(example or MARKUP)
        elif start := _EXAMPLE_START.match(text):
            example = LITERAL if start[1] == "verbatim" else code(start[2] or start[3] or language)
            types.append(MARKUP)
        else:
            types.append(PROSE if text.strip() else MARKUP)
    return types
