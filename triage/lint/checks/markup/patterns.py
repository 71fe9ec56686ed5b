"""A slip is a pattern that well-formed markup never matches."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from triage.lint.defects import DefectKind
from triage.lint.pieces import Finding, Piece


class MarkupPattern(NamedTuple):
    pattern: re.Pattern[str]
    mark: str  # that every match has. Looking for it first is much quicker
    message: str
    repair: str | None  # a template, as for `re.sub`


def slip(pattern: str, message: str, repair: str | None = None, mark: str = "") -> MarkupPattern:
    return MarkupPattern(re.compile(pattern, re.MULTILINE), mark, message, repair)


def find_slips(piece: Piece, text: str, slips: Iterable[MarkupPattern], offset: int = 0) -> Iterator[Finding]:
    """Yield the first match of each slip in `text`, which is the piece's from `offset` on, with parts hidden."""
    for pattern, mark, message, repair in slips:
        if mark in text and (match := pattern.search(text)):
            start, end = offset + match.start(), offset + match.end()
            is_whole = piece.text[start:end] == match[0]
            right = match.expand(repair) if repair is not None and is_whole else None
            yield piece.finding(DefectKind.MARKUP, (start, end), message, right)
