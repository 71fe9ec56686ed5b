"""Clues from the diff: what kinds of line a pull request changes, and what a reader of the page will see of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from triage.classify.feature_types import Feature, count_features, counted, quoted
from triage.records import Hunk

MAX_LINES = 240  # a side, shared among the hunks
MAX_LINE_LENGTH = 200
MAX_TEXT_LENGTH = 60_000  # characters a side, shared likewise
MAX_SMALL_EDIT_WORDS = 4

# A line is of the first kind that fits it. The patterns must capture nothing, since `_KIND` has a group for each.
_LINE_KINDS = {
    "copyright or licence lines": r".*(?:Copyright|SPDX|[Ll]icen[sc]e)",
    "dated lines": r".*\b20\d\d-\d\d-\d\d",
    "anchors": r"\[\[.*\]\]$|\.\. _|\\label",
    "includes or images": r"include::|image:|\.\. (?:(?:literal)?include|figure|image)::|\\lstinput",
    "headings": r"={1,6} \w|#{1,6} \w|\\(?:sub)*section",
    "notes": r"\W*(?:NOTE|[Nn]ote\b|warning\b|Please note)",
    "lines of markup or punctuation": r"\[.*\]$|\W*$|:[\w-]+:(?: |$)|\.\. \w|if\w*def::|endif::",
    "lines on reserved values": r"<unused|.*[Rr]eserved",
    "constants": r"<enum |#define",
    "XML or HTML elements": r"</?\w",
    "lines on errors": r".*(?:_INVALID_|[a-z]Error[A-Z]|errc::|\b[Tt]hrows?\b)",
    "comments": r"//|/\*|%",
    "lines with links": r".*(?:https?://|\]\()",
    "lines of code": (
        r"(?:template ?<|typedef |using \w+ =|(?:struct|class|namespace) [\w:]+ ?(?:[{;:]|$))"
        r"|[^(]*\w\(.*[;{]$|[^ ]+(?: [^ ]+){0,3};$|[\w:<>&*]+ [\w:<>&*]+\([^.]*(?:,|\)|const|noexcept)$"
    ),
    "lines that state a rule": r".*\b(?:must|shall|undefined|implementation.defined|require[ds]?|only|unspecified)\b",
    "table cells": r"\||a?@[ \[]",
    "list items": r"[*.-]+ ",
}
_KIND_NAMES = ("lines of text", *_LINE_KINDS)
_KIND = re.compile("|".join(f"({pattern})" for pattern in _LINE_KINDS.values()))
_MARKUP = re.compile(
    r"\[\w+\]#|\\\w+\{|_(?:TYPE|anchor|EXT)\}|&#\d+;|</?\w+>|:\w+:`|^\[.{0,200}\]$"  # roles, tags and attributes
    r"|<<[\w:.-]+,|\]\([^()\n]*\)|https?://\S+",  # the targets of links
    re.MULTILINE,
)
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r"\b_*([^\W_]+(?:_+[^\W_]+)+|[a-z]+[A-Z][^\W_]*)")


class ShownText(NamedTuple):
    """One side of a hunk, without its markup and the targets of its links."""

    text: str
    is_whole: bool


def line_clues(hunks: Sequence[Hunk]) -> Iterator[Feature]:
    lines, length = (max(1, limit // len(hunks)) for limit in (MAX_LINES, MAX_TEXT_LENGTH))
    yield from _line_kinds(
        [line for hunk in hunks for line in _first_lines(hunk.removed, lines)],
        [line for hunk in hunks for line in _first_lines(hunk.added, lines)],
    )
    old = [_shown(hunk.removed, length) for hunk in hunks]
    new = [_shown(hunk.added, length) for hunk in hunks]
    for effect, count in Counter(map(_effect, old, new)).items():
        yield Feature(f"effect {effect}", effect, (count / len(hunks)) ** 0.5)
    yield from _names(" ".join(side.text for side in old), " ".join(side.text for side in new))


def _first_lines(side: Sequence[str], count: int) -> Iterator[str]:
    return islice(filter(None, (line.strip()[:MAX_LINE_LENGTH] for line in side)), count)


def _shown(side: Sequence[str], length: int) -> ShownText:
    text = "\n".join(side)
    return ShownText(_MARKUP.sub(" ", text[:length]), is_whole=len(text) <= length)


def _kind_of(line: str) -> str:
    match = _KIND.match(line)
    return _KIND_NAMES[(match and match.lastindex) or 0]


def _line_kinds(old: list[str], new: list[str]) -> Iterator[Feature]:
    before, after = Counter(map(_kind_of, old)), Counter(map(_kind_of, new))
    total = (before | after).total()
    for verb, kinds in (("adds", after - before), ("removes", before - after), ("changes", before & after)):
        for kind, count in kinds.items():
            yield Feature(f"line {verb} {kind}", f"{verb} {kind}", (count / total) ** 0.5)


def _effect(old: ShownText, new: ShownText) -> str:
    """Return the phrase for what a hunk does to the words that a reader sees."""
    before, after = (Counter(_WORD.findall(side.text.lower())) for side in (old, new))
    gained, lost = (after - before).total(), (before - after).total()
    amount = "a few words" if gained + lost <= MAX_SMALL_EDIT_WORDS else "several words"
    if bool(before) != bool(after):
        return "inserts new lines" if after else "deletes whole lines"
    if not (old.is_whole and new.is_whole):
        return "changes a long passage"
    if not gained + lost:
        return "keeps the words of a passage, and changes its form or links"
    if not lost:
        return f"adds {amount} to a passage"
    return f"replaces {amount} of a passage" if gained else f"drops {amount} from a passage"


def _names(old: str, new: str) -> Iterator[Feature]:
    """Yield the features of identifiers that stand on one side of the diff only."""
    before, after = (dict.fromkeys(_NAME.findall(text)) for text in (old, new))
    for verb, side, other in (("brings in", after, before), ("takes out", before, after)):
        names = [name for name in side if name not in other]
        more = f" and {counted(len(names) - 1, 'other name')}" if len(names) > 1 else ""
        yield from count_features(f"{verb} names", len(names), f"{verb} {quoted(names[0])}{more}" if names else "")
