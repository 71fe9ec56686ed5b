"""What a block is, and how typed lines are joined into blocks."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import accumulate, groupby
from typing import NamedTuple


class BlockKind(StrEnum):
    PROSE = "prose"  # a paragraph, a list or a caption, with its inline markup
    HEADING = "heading"
    CODE = "code"  # without its fences
    LITERAL = "literal"  # verbatim but not code: output, mathematics, raw HTML, a file of unknown type
    TABLE = "table"  # code and comments inside a cell are blocks of their own
    COMMENT = "comment"
    MARKUP = "markup"  # fences, underlines, anchors, attributes, directives and their options


class Block(NamedTuple):
    """Whole lines of one kind. `text[start:end]` is the block, without its last line end."""

    kind: BlockKind
    start: int
    end: int
    start_line: int  # from 1
    end_line: int  # inclusive
    language: str = ""  # of code, in lower case, as the document names it; empty if it does not


class LineType(NamedTuple):
    kind: BlockKind
    language: str = ""


PROSE = LineType(BlockKind.PROSE)
HEADING = LineType(BlockKind.HEADING)
LITERAL = LineType(BlockKind.LITERAL)
TABLE = LineType(BlockKind.TABLE)
COMMENT = LineType(BlockKind.COMMENT)
MARKUP = LineType(BlockKind.MARKUP)
_ENDED_BY_A_BLANK_LINE = {BlockKind.PROSE, BlockKind.HEADING, BlockKind.MARKUP}


def code(language: str) -> LineType:
    return LineType(BlockKind.CODE, language.strip().lower())


def joined(lines: Sequence[str], types: Sequence[LineType]) -> Iterator[Block]:
    """Yield each run of neighbouring lines of one type as a block. No block starts or ends with a blank line."""
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    for line_type, group in groupby(range(len(lines)), key=types.__getitem__):
        filled = [index for index in group if lines[index].lstrip("\ufeff").strip()]
        for first, last in _stretches(filled, line_type.kind):
            start = offsets[first] + (first == 0 and lines[0].startswith("\ufeff"))
            end = offsets[last] + len(lines[last].removesuffix("\r"))
            yield Block(line_type.kind, start, end, first + 1, last + 1, line_type.language)


def _stretches(filled: list[int], kind: BlockKind) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for index in filled:
        if stretches and (stretches[-1][1] == index - 1 or kind not in _ENDED_BY_A_BLANK_LINE):
            stretches[-1] = (stretches[-1][0], index)
        else:
            stretches.append((index, index))
    return stretches
