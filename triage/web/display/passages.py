"""An item's places as the page shows them: numbered lines with the quoted words marked, and links."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from rapidfuzz.distance import Indel

from triage.models import Item, Passage, Place
from triage.queries.places import edit_urls, source_url
from triage.web.display.decision_menus import place_value

IN_VIEW = 12  # lines that show before the rest is unfolded
LEAD_IN = 3
_WORD = re.compile(r"\s+|\S+")


class NumberedLine(NamedTuple):
    number: int
    runs: list[tuple[str, bool]]  # text, and whether it is quoted

    @property
    def quoted(self) -> bool:
        return any(marked for _, marked in self.runs)


@dataclass(frozen=True)
class ShownPlace:
    place: Place
    passage: Passage | None
    source_url: str
    edit_url: str

    @property
    def value(self) -> str:
        return place_value(self.place)

    @property
    def headings(self) -> list[str]:
        return self.place.section.split(" > ") if self.place.section else []

    @property
    def file_name(self) -> str:
        return self.place.path.rpartition("/")[2]

    @property
    def parts(self) -> list[tuple[int, SafeString]]:
        """The lines before the first quotation, around it and after it, each with their number."""
        lines = numbered(self.passage.text if self.passage else "", self.place.start_line or 1, self.place.quotes)
        first = next((at for at, line in enumerate(lines) if line.quoted), 0)
        start = first - LEAD_IN if first > 2 * LEAD_IN else 0
        end = start + IN_VIEW if len(lines) > start + IN_VIEW + LEAD_IN else len(lines)
        return [(len(part), _html(part)) for part in (lines[:start], lines[start:end], lines[end:])]


def shown_places(item: Item, places: list[Place]) -> list[ShownPlace]:
    passages = Passage.objects.in_bulk({place.passage_key for place in places})
    return [
        ShownPlace(place, passages.get(place.passage_key), source_url(item, place), edit_url)
        for place, edit_url in zip(places, edit_urls(places), strict=True)
    ]


def numbered(text: str, first: int, quotes: list[str]) -> list[NumberedLine]:
    """A quotation may run over several lines."""
    marked = bytearray(len(text))
    for words in quotes:
        if (at := text.find(words)) >= 0:
            marked[at : at + len(words)] = b"\1" * len(words)
    lines, at = [], 0
    for number, line in enumerate(text.removesuffix("\n").split("\n"), first):
        runs = []
        for flag, run in groupby(marked[at : at + len(line)]):
            end = at + len(list(run))
            runs.append((text[at:end], bool(flag)))
            at = end
        lines.append(NumberedLine(number, runs))
        at += 1
    return lines


def compared(before: str, after: str) -> tuple[SafeString, SafeString]:
    """Both texts, with the words that differ marked. A line that was only wrapped anew has none."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    steps = Indel.opcodes([word.strip() for word in old], [word.strip() for word in new])
    return (
        _marked(("".join(old[step.src_start : step.src_end]), step.tag != "equal") for step in steps),
        _marked(("".join(new[step.dest_start : step.dest_end]), step.tag != "equal") for step in steps),
    )


def _html(lines: list[NumberedLine]) -> SafeString:
    cells = ((line.number, _marked(line.runs)) for line in lines)
    return format_html_join("", '<span class="line" data-n="{}"><span>{}</span></span>', cells)


def _marked(runs: Iterable[tuple[str, bool]]) -> SafeString:
    pieces = ([format_html("<mark>{}</mark>", text) if marked else text] for text, marked in runs if text)
    return format_html_join("", "{}", pieces)
