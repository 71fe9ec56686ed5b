"""reStructuredText with Sphinx's directives. A line scanner, as docutils is too slow for thousands of revisions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from triage.doctree.parsers.outline import IDENTIFIER, MAX_TITLE_LENGTH, Declaration, Heading, tidy

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++")
_LABEL = re.compile(r"\s*\.\. _`?([^`:]+)`?:\s*$")
_DIRECTIVE = re.compile(r"\s*\.\. ([\w:-]+)::\s+(\S.*)")
_DECLARES = re.compile(r"doxygen(?!group|file|page|index)\w+|(?:c|cpp|py):\w+|envvar|option|function|class")
_INLINE = re.compile(r":[\w:]+:(?=`)| <[^<>]*>(?=`)|`__?(?!\w)|`|\*\*|\\(?=\W)")


def headings(text: str) -> Iterator[Heading]:
    rows = [row.rstrip() for row in text.split("\n")]
    styles: list[tuple[str, bool]] = []  # the order in which adornments first appear gives their levels
    used: set[str] = set()  # of equal titles, only the first has an id that can be foretold
    free = 0  # the first row that no heading has used
    for index, (title, under) in enumerate(pairwise(rows)):
        if index < free or not title or not _ADORNMENT.fullmatch(under) or _ADORNMENT.fullmatch(title):
            continue
        overlined = index > free and rows[index - 1] == under
        first = index - overlined
        if len(under) < min(len(title), 4) or (title[0].isspace() and not overlined):
            continue
        if first > free and rows[first - 1] and not rows[first - 1].startswith((".. ", " ")):
            continue
        if (style := (under[0], overlined)) not in styles:
            styles.append(style)
        start, labels = _labels_above(rows, first, free)
        title = tidy(_INLINE.sub("", title[: 2 * MAX_TITLE_LENGTH]))
        anchors = tuple(name for name in dict.fromkeys((_id(title), *labels)) if name not in used)
        used.update(anchors)
        yield Heading(start + 1, styles.index(style) + 1, title, anchors)
        free = index + 2


def declarations(text: str) -> Iterator[Declaration]:
    for line, row in enumerate(text.split("\n"), 1):
        if label := _LABEL.match(row):
            yield Declaration(line, "anchor", _id(label[1]))
        elif directive := _DIRECTIVE.match(row):
            kind, argument = directive[1], directive[2].strip()
            if kind in ("include", "literalinclude"):
                yield Declaration(line, "include", argument)
            elif _DECLARES.fullmatch(kind) and (names := IDENTIFIER.findall(argument.partition("(")[0])):
                yield Declaration(line, "symbol", names[-1])


def _labels_above(rows: list[str], first: int, free: int) -> tuple[int, list[str]]:
    labels = []
    for index in range(first - 1, free - 1, -1):
        if label := _LABEL.match(rows[index]):
            first = index
            labels.append(_id(label[1]))
        elif rows[index]:
            break
    return first, labels


def _id(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).lstrip("-0123456789").rstrip("-")
