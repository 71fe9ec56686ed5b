"""Passages as pages show them: as documentation and as numbered source, with words marked.

For one passage, or for two side by side:

    {% include "partials/passage.html" with view=view %}
    {% include "partials/before_after.html" with before=view after=other_view %}

Put `partials/source_switch.html` near them. Their styles and their key are on every page.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel

from triage.models import Item, Passage, Place
from triage.models.analysis import text_fix_key
from triage.models.visibility import visible_places
from triage.queries.place_urls import edit_urls, source_url
from triage.records import TextFix
from triage.render import Mark, PassageContext, render_passage
from triage.render.marks import MarkKind, kinds_by_character, marked_text
from triage.web.display.decision_menus import place_value

IN_VIEW = 12  # lines of source that show before the rest is unfolded
RENDERED_IN_VIEW = 20
LEAD_IN = 3
GLIMPSE_LINES = 6
MAX_GLIMPSES = 3  # for one section of the map
_WORD = re.compile(r"\S+")


class PassagePart(NamedTuple):
    lines: int
    html: SafeString
    fold: str = ""  # "earlier" or "more" if it starts folded


@dataclass(frozen=True)
class PassageView:
    """Some whole lines of the file at `path`.

    `marks` are ranges of `text`. `context` comes from `triage.render.FileContexts`, in a job; if it is None, only
    the source is shown. Without `first_line` the source has no line numbers. With `folded`, only the lines around
    the first mark show at first.
    """

    path: str
    text: str
    context: PassageContext | None = field(default_factory=PassageContext)
    marks: Sequence[Mark] = ()
    first_line: int | None = None
    folded: bool = False

    @cached_property
    def source(self) -> list[PassagePart]:
        return [PassagePart(end - start, self._source(start, end), fold) for start, end, fold in self._cut(IN_VIEW)]

    @cached_property
    def rendered(self) -> list[PassagePart]:
        """Empty if the passage is shown only as source."""
        cuts = self._cut(RENDERED_IN_VIEW, at_blank_lines=True)
        pieces = [self._rendered(start, end) for start, end, _ in cuts]
        if not any(pieces):
            return []
        return [
            PassagePart(end - start, html or self._source(start, end), fold)
            for (start, end, fold), html in zip(cuts, pieces, strict=True)
        ]

    def excerpt(self, skipped: int, lines: int) -> "PassageView":
        """So many of the lines, after those that are skipped."""
        start, end = (self._offsets[min(line, len(self._lines))] for line in (skipped, skipped + lines))
        marks = [
            Mark(max(m.start - start, 0), m.end - start, m.kind) for m in self.marks if start < m.end and m.start < end
        ]
        context = self.context and self.context.within(self.path, self.text, skipped)
        return PassageView(
            self.path, self.text[start:end], context, marks, self.first_line and self.first_line + skipped
        )

    def glimpse(self) -> "PassageView":
        """A few lines from the first mark on, widened to whole paragraphs where those are short."""
        first = self._first_marked_line
        start, end = self._widened(first, min(first + GLIMPSE_LINES, len(self._lines)), reach=LEAD_IN + 1)
        return self.excerpt(start, end - start)

    @cached_property
    def _first_marked_line(self) -> int:
        return self.text.count("\n", 0, min((mark.start for mark in self.marks), default=0))

    def _widened(self, start: int, end: int, reach: int) -> tuple[int, int]:
        """Lines with the rest of their first and last paragraphs, if those end within reach."""
        blank = [-1, *(index for index, line in enumerate(self._lines) if not line.strip()), len(self._lines)]
        return (
            max((index + 1 for index in blank if start - reach <= index < start), default=start),
            min((index for index in blank if end - 1 <= index < end + reach), default=end),
        )

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    def _cut(self, in_view: int, *, at_blank_lines: bool = False) -> list[tuple[int, int, str]]:
        """The lines before the first mark, around it and after it."""
        total = len(self._lines)
        if not self.folded or (at_blank_lines and total <= in_view):
            return [(0, total, "")]
        first = self._first_marked_line
        start = first - LEAD_IN if first > 2 * LEAD_IN else 0
        end = start + in_view
        if at_blank_lines:
            start, end = self._widened(start, end, reach=IN_VIEW)
        cuts = (0, start, end if total > end + LEAD_IN else total, total)
        return [
            (*cut, fold) for cut, fold in zip(pairwise(cuts), ("earlier", "", "more"), strict=True) if cut[0] < cut[1]
        ]

    def _rendered(self, start: int, end: int) -> SafeString:
        part = self.excerpt(start, end - start)
        return mark_safe(render_passage(part.path, part.text, part.context, part.marks) if part.context else "")

    def _source(self, start: int, end: int) -> SafeString:
        kinds = kinds_by_character(self.text, self.marks)
        rows = []
        for index in range(start, end):
            line, at = self._lines[index], self._offsets[index]
            number = self.first_line + index if self.first_line else ""
            escaped = marked_text(line, kinds[at : at + len(line)])
            rows.append(f'<span class="line" data-n="{number}"><span>{escaped}</span></span>')
        return mark_safe("".join(rows))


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

    @cached_property
    def view(self) -> PassageView | None:
        return place_view(self.place, self.passage) if self.passage and self.passage.text else None


def shown_places(item: Item, places: list[Place]) -> list[ShownPlace]:
    passages = Passage.objects.in_bulk({place.passage_key for place in places})
    return [
        ShownPlace(place, passages.get(place.passage_key), source_url(item, place), edit_url)
        for place, edit_url in zip(places, edit_urls(places), strict=True)
    ]


def place_view(place: Place, passage: Passage) -> PassageView:
    """A place's lines, with the words that its item quotes marked."""
    marks = quoted(passage.text, place.quotes)
    return PassageView(place.path, passage.text, stored_context(passage), marks, place.start_line, folded=True)


def section_glimpses(repo: str, path: str, issues: Sequence[Item]) -> list[tuple[str, PassageView]]:
    """What these issues point at in a file, in the file's order, each with its section. A guess shows nothing."""
    found = Place.objects.filter(visible_places(), item__in=issues, repo=repo, path=path, weak=False)
    places = list(found.order_by("start_line", "id"))
    passages = Passage.objects.in_bulk({place.passage_key for place in places})
    by_section: dict[str, dict[str, PassageView]] = defaultdict(dict)
    for place in places:
        views = by_section[place.section or ""]
        if (passage := passages.get(place.passage_key)) and passage.text and len(views) < MAX_GLIMPSES:
            view = place_view(place, passage).glimpse()
            same = views.get(view.text)
            if view.marks or passage.text.count("\n") < IN_VIEW:  # the first lines of a long one tell nothing
                views[view.text] = replace(same, marks=[*same.marks, *view.marks]) if same else view
    return [(section, view) for section, views in by_section.items() for view in views.values()]


def text_fix_views(fix: TextFix) -> tuple[PassageView, PassageView]:
    """The text before and after the fix, with the changed words marked."""
    context = stored_context(Passage.objects.filter(key=text_fix_key(fix)).first())
    removed, added = compared(fix.before, fix.after)
    return PassageView(fix.path, fix.before, context, removed), PassageView(fix.path, fix.after, context, added)


def stored_context(passage: Passage | None) -> PassageContext | None:
    return None if not passage or passage.context is None else PassageContext.from_json(passage.context)


def quoted(text: str, quotes: Sequence[str]) -> list[Mark]:
    return [Mark(at, at + len(words)) for words in quotes if words and (at := text.find(words)) >= 0]


def compared(before: str, after: str) -> tuple[list[Mark], list[Mark]]:
    """Marks for the words of each text that the other lacks. A line that was only wrapped anew has none."""
    old, new = list(_WORD.finditer(before)), list(_WORD.finditer(after))
    steps = [step for step in Indel.opcodes([w[0] for w in old], [w[0] for w in new]) if step.tag != "equal"]

    def marks(runs: list[list[re.Match[str]]], kind: MarkKind) -> list[Mark]:
        return [Mark(run[0].start(), run[-1].end(), kind) for run in runs if run]

    return (
        marks([old[step.src_start : step.src_end] for step in steps], "removed"),
        marks([new[step.dest_start : step.dest_end] for step in steps], "added"),
    )
