"""Carries marks from the source over to the HTML, by aligning the words and signs of the two.

No renderer has to keep track of positions, and a mark can't change how the markup is read.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

MarkKind = Literal["quoted", "added", "removed", "moved"]
_TOKEN = re.compile(r"[^\W_]+|\S")
# The cleaner has quoted every attribute, and has escaped each "<" of the text.
_PIECE = re.compile(r'<data title="(?P<source>[^"]*)">.*?</data>|(?P<tag><(?:[^>"]|"[^"]*")*+>)|[^<]+', re.DOTALL)


class Mark(NamedTuple):
    """`text[start:end]` of a passage's source."""

    start: int
    end: int
    kind: MarkKind = "quoted"


class _ShownToken(NamedTuple):
    text: str
    piece: int
    start: int  # in the piece's text


def marked_text(text: str, kinds: Sequence[str]) -> str:
    """Text as HTML, given the kind of mark on each character, or "" for none."""
    if not any(kinds):
        return escape(text, quote=False)
    html, at = [], 0
    for kind, run in groupby(kinds):
        end = at + len(list(run))
        html.append(_wrapped(escape(text[at:end], quote=False), kind))
        at = end
    return "".join(html)


def kinds_by_character(text: str, marks: Sequence[Mark]) -> list[str]:
    kinds = [""] * len(text)
    done = 0
    for start, end, kind in sorted(marks):
        start, end = max(start, done), min(end, len(text))
        if start < end:
            kinds[start:end], done = [kind] * (end - start), end
    return kinds


def apply_marks(html: str, source: str, marks: Sequence[Mark]) -> tuple[str, list[Mark]]:
    """Return cleaned HTML with the marks in it, and those marks that fell on nothing that it shows."""
    pieces = list(_PIECE.finditer(html))
    texts = [unescape(piece["source"] or ("" if piece["tag"] else piece[0])) for piece in pieces]
    wanted, seen = kinds_by_character(source, marks), bytearray(len(source))
    kinds = [[""] * len(text) for text in texts]
    for (start, end), token in _aligned(source, texts, wanted):
        kinds[token.piece][token.start : token.start + end - start] = wanted[start:end]
        _mark_spaces_beside(
            token, texts[token.piece], kinds[token.piece], wanted[start - 1 : start], wanted[end : end + 1]
        )
        seen[start:end] = b"\1" * (end - start)
    unseen = [mark for mark in marks if source[mark.start : mark.end].strip() and 1 not in seen[mark.start : mark.end]]
    return "".join(map(_marked_piece, pieces, texts, kinds)), unseen


def _aligned(source: str, texts: list[str], wanted: list[str]) -> Iterator[tuple[tuple[int, int], _ShownToken]]:
    """Yield the source's tokens that have or touch a mark, each with the one that shows it."""
    written = list(_TOKEN.finditer(source))
    shown = [(index, match) for index, text in enumerate(texts) for match in _TOKEN.finditer(text)]
    steps = Indel.opcodes([match[0] for match in written], [match[0] for _, match in shown])
    for block in steps.as_matching_blocks():
        for offset in range(block.size):
            start, end = written[block.a + offset].span()
            if any(wanted[max(start - 1, 0) : end + 1]):
                piece, match = shown[block.b + offset]
                yield (start, end), _ShownToken(match[0], piece, match.start())


def _mark_spaces_beside(token: _ShownToken, text: str, kinds: list[str], before: list[str], after: list[str]) -> None:
    """They are marked as the characters beside the token are in the source."""
    for at, step, kind in ((token.start - 1, -1, before), (token.start + len(token.text), 1, after)):
        while any(kind) and 0 <= at < len(text) and text[at].isspace():
            kinds[at] = kind[0]
            at += step


def _marked_piece(piece: re.Match[str], text: str, kinds: list[str]) -> str:
    if not any(kinds):
        return piece[0]
    if piece["source"]:
        return _wrapped(piece[0], max(kinds))
    return marked_text(text, kinds)


def _wrapped(html: str, kind: str) -> str:
    if not kind:
        return html
    return f"<mark>{html}</mark>" if kind == "quoted" else f'<mark class="{kind}">{html}</mark>'
