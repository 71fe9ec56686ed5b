"""What the parsers find in a file. Each takes text whose lines end in a plain newline, and never fails."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

ENTRY = 99  # the level of one API's entry, below every real heading
MAX_TITLE_LENGTH = 200
IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:::\w+)*")
_CODE_LIKE = re.compile(r"\w_\w|::|^[a-z]+[A-Z]")


class Heading(NamedTuple):
    """Where a section starts. One without a title ends an entry and takes up the enclosing section again."""

    line: int
    level: int
    title: str
    anchors: tuple[str, ...] = ()
    numbering: Literal["arabic", "letter", "none"] = "none"


class Declaration(NamedTuple):
    """Something that a line declares. A `term` is a symbol that is also an anchor; a `table` has a numbered caption."""

    line: int
    kind: Literal["anchor", "symbol", "term", "table", "include"]
    name: str


class Parser(NamedTuple):
    """A markup language's two readers. They are apart because a pull request needs only the cheap headings."""

    headings: Callable[[str], Iterable[Heading]]
    declarations: Callable[[str], Iterable[Declaration]]


class LineCounter:
    """Line numbers of offsets, cheap while they are asked for in order."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def __call__(self, offset: int) -> int:
        if offset < self._offset:
            self._offset, self._line = 0, 1
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def tidy(title: str) -> str:
    return " ".join(title[:MAX_TITLE_LENGTH].split())


def looks_like_code(word: str) -> bool:
    return bool(_CODE_LIKE.search(word))
