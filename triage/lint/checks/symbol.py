"""A name that is nearly, but not, one that the API has."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache

from triage.doctree.blocks import BlockKind
from triage.lint.api_names import ApiNames
from triage.lint.c_code import comments_of
from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.inline import URL, Syntax, hide
from triage.lint.memo import memoized
from triage.lint.pieces import DocFile, Finding, Piece

# A word with an underscore or a capital inside, or a plain one that is marked as code. Not `hipMem*Async`.
_NAME = re.compile(
    r"(?<![A-Za-z0-9$%/\\-])(?<!\w_)[A-Za-z][a-z0-9]*+"
    r"(?:(?:_?[A-Z0-9][a-z0-9]*+|_[a-z0-9]++)++(?!\w*[*/-]\w|_\w)|(?=::|[`#](?![\w`])|``))"
)
_NOT_NAMES = re.compile(
    rf"{URL}|\[\[[^\]\n]*+\]\]|<<[^,<>\s]++|\]\([^()\s]++\)|:(?:ref|doc):`[^`]++`"
    r"|(?<![\w./-])[\w./-]+\.(?:h|hpp|cpp|md|rst|txt|a\w*doc|html|png|svg|py)\b"
)
_ATTRIBUTE = re.compile(r"\{[\w-]++\}")  # the check of references knows these
_HISTORY = re.compile(r"changes|changed|change.?log|release|histor|revision|^\W*issues", re.IGNORECASE)
_GONE = re.compile(
    r"\b(?:renam|remov|replac|former|previous|no longer|deprecat|typo|instead of|non-?exist)", re.IGNORECASE
)


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    meant_by = cache(ApiNames(checkout).meant_by)
    for piece in pieces:
        is_comment = piece.kind is BlockKind.COMMENT and piece.file.syntax is Syntax.C
        if not (piece.is_text or piece.is_c or is_comment):
            continue
        is_comment = is_comment or (piece.is_c and piece.file.is_program)
        text = _text_with_names(piece)
        if not any(map(meant_by, _NAME.findall(text))):
            continue
        for match in _NAME.finditer(hide(_NOT_NAMES, text)):
            meant = meant_by(match[0])
            if not meant or (is_comment and not meant.is_slip) or _tells_of_the_past(piece, match, meant.is_slip):
                continue
            if not meant.is_slip and piece.text.startswith("*", match.end()) and piece.text[match.start() - 1] != "*":
                continue  # the beginning of several names
            message = f"The API has no “{match[0]}”. It has {' and '.join(f'“{name}”' for name in meant.names[:3])}."
            right = meant.names[0] if meant.is_slip and len(meant.names) == 1 else None
            yield piece.finding(DefectKind.SYMBOL, match.span(), message, right)


def _text_with_names(piece: Piece) -> str:
    if piece.is_c and piece.file.is_program:
        return comments_of(piece.text)
    return hide(_ATTRIBUTE, piece.text) if piece.is_text and piece.file.syntax is Syntax.ASCIIDOC else piece.text


def _tells_of_the_past(piece: Piece, match: re.Match[str], is_slip: bool) -> bool:
    """Return whether the name may be one that the API had, or was to have."""
    if _HISTORY.search(piece.file.path.rpartition("/")[2]):
        return True
    if _GONE.search(piece.text, max(match.start() - 60, 0), match.end() + 40):
        return True
    headings = _headings(piece.file)
    above = bisect_left(headings, piece.start, key=lambda heading: heading.start)
    return not is_slip and above > 0 and any(_HISTORY.search(headings[index].text) for index in (0, above - 1))


@memoized
def _headings(file: DocFile) -> list[Piece]:
    return [piece for piece in file.pieces if piece.kind is BlockKind.HEADING]
