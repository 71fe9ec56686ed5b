"""Markdown: code and bold text that are never closed, and mistyped links and headings."""

import re
from collections.abc import Iterator

from triage.doctree.blocks import BlockKind
from triage.lint.checks.markup.patterns import find_slips, slip
from triage.lint.defects import DefectKind
from triage.lint.inline import BACKTICKED, hide
from triage.lint.pieces import Finding, Piece

_CODE = re.compile(rf"\\[`*\[]|{BACKTICKED}|``[^`']{{1,200}}+''", re.DOTALL)  # the last is a quotation as in TeX
_BOLD = re.compile(r"\*\*(?=\S).{1,1000}?(?<=\S)\*\*", re.DOTALL)
_FENCE = re.compile(r"^[ >]*+(`{3,}+|~{3,}+)[^`\n]*+\Z", re.MULTILINE)
_SLIPS = (
    slip(r"(?<![^\s`\x01])[^\s`\x01]*+`[^\s\x01]*+", "This “`” has no partner."),
    slip(r"(?<![^\s(])\*\*[A-Z]\w*+", "This “**” opens bold text that is never closed."),
    slip(
        r"\] (\((?:https?://|#|\.{1,2}/)[^()\s]++\))",
        "No space may stand between a link's text and its target.",
        r"]\1",
    ),
    slip(r"(?<!\])\(([^()\n]{2,200}+)\)\[(https?://[^\[\]\s]++)\]", "This link's brackets are swapped.", r"[\1](\2)"),
    slip(r"\]\((?:https?://|#|\.{1,2}/)[^()\s]++(?=\s++[^\s\"'()]|\Z)", "This link's target is never closed."),
    slip(r"\A(#{2,6})(?=[A-Z]\w)", "A heading needs a space after its “#”.", r"\1 "),
)


def check(piece: Piece) -> Iterator[Finding]:
    if piece.kind is BlockKind.TABLE:
        for row in re.finditer(".+", piece.text):
            yield from find_slips(piece, hide(_BOLD, hide(_CODE, row[0])), _SLIPS, row.start())
    elif piece.is_text:
        yield from find_slips(piece, hide(_BOLD, hide(_CODE, piece.text)), _SLIPS)
    elif piece.kind is BlockKind.CODE and piece is piece.file.pieces[-1] and len(piece.file.pieces) > 1:
        opening = piece.file.pieces[-2]
        if fence := _FENCE.search(opening.text):
            yield opening.finding(DefectKind.MARKUP, fence.span(1), "This code block is never closed.")
