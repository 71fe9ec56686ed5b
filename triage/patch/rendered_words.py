"""Apply a correction that quotes the published page, whose words lack the markup of the source."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from triage.lint.pieces import DocFile
from triage.lint.replacements import Replacement, summary_of
from triage.patch.corrections import Correction

CONTEXT_TOKENS = 2  # a word and its space on either side of what differs: a quotation may be loose beyond them

_MARKUP = r"\[\w++\](?=#)|:[\w:]++(?=`)|[*_`#{}+]"
_TOKEN = re.compile(rf"(?P<markup>{_MARKUP})|[^\W_]++(?:_++[^\W_]++)*+|\s++|.")


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def replace_rendered(file: DocFile, correction: Correction, lines: range) -> list[list[Replacement]]:
    """Return the replacements for each spot in `lines` that has the wrong words. Markup and line ends stay."""
    old, new = ([token.text for token in _tokens(side, 0, len(side))] for side in correction)
    changes = [change for change in Levenshtein.opcodes(old, new) if change.tag != "equal"]
    if not changes or re.findall(_MARKUP, correction.wrong) != re.findall(_MARKUP, correction.right):
        return []
    first = max(changes[0].src_start - CONTEXT_TOKENS, 0)
    wanted = old[first : changes[-1].src_end + CONTEXT_TOKENS]
    starts = [*file.line_starts, len(file.text)]
    source = _tokens(file.text, *(starts[min(line, len(starts)) - 1] for line in (lines.start, lines.stop)))
    texts = [token.text for token in source]
    spots = []
    for shift in (index - first for index in range(len(texts)) if texts[index : index + len(wanted)] == wanted):
        spans = [_span(source, shift + change.src_start, shift + change.src_end) for change in changes]
        if not any(token["markup"] for span in spans for token in _TOKEN.finditer(file.text, *span)):
            words = ("".join(new[change.dest_start : change.dest_end]) for change in changes)
            summary = summary_of(*correction)
            spots.append(
                [Replacement(file.path, *span, text, summary) for span, text in zip(spans, words, strict=True)]
            )
    return spots


def _tokens(text: str, start: int, end: int) -> list[_Token]:
    matches = (match for match in _TOKEN.finditer(text, start, end) if not match["markup"])
    return [_Token(" " if match[0].isspace() else match[0], *match.span()) for match in matches]


def _span(source: list[_Token], first: int, stop: int) -> tuple[int, int]:
    """An insertion goes outside the markup of its neighbours."""
    if first < stop:
        return source[first].start, source[stop - 1].end
    follows_space = first > 0 and source[first - 1].text == " "
    offset = source[first - 1].end if follows_space or first == len(source) else source[first].start
    return offset, offset
