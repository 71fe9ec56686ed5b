"""A pull request's changes as its page shows them: one part of the passages, before and after, with words marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from django.http import HttpRequest

from triage.diff.records import ChangedPassage, Op, Run
from triage.drafts.markdown import inert, link
from triage.models import Item
from triage.models.changes import Look, PullChanges, PullPassage
from triage.queries.changes import changes_of, merge_outlook, why_not_compared
from triage.render import Mark, PassageContext
from triage.render.marks import MarkKind
from triage.web.display.passages import PassageView

MAX_PART_PASSAGES = 12
MAX_PART_CHARACTERS = 12_000
MAX_SHOWN_CHARACTERS = 60_000  # of one passage, which only very long lines reach
FIRST_CALLOUTS = 6
QUOTED_WORDS = 32
MARKS: dict[Op, MarkKind] = {Op.ADDED: "added", Op.REMOVED: "removed", Op.MOVED_IN: "moved", Op.MOVED_OUT: "moved"}
_TOKEN = re.compile(r"\w+|\W")


class _Entry(NamedTuple):
    id: int
    position: int
    key: str
    size: int


@dataclass(frozen=True)
class ShownChange:
    row: PullPassage
    is_new: bool  # since the reader's last look
    blob_url: str

    @property
    def passage(self) -> ChangedPassage:
        return self.row.content.passage

    @property
    def headings(self) -> list[str]:
        return self.passage.section.split(" > ")

    @property
    def file_name(self) -> str:
        return self.passage.path.rpartition("/")[2]

    @property
    def callout_kinds(self) -> list[str]:
        return list(dict.fromkeys(callout.kind for callout in self.passage.callouts))

    @property
    def line(self) -> int:
        return self.passage.new_line if self.passage.new.strip() else self.passage.old_line

    @property
    def source_url(self) -> str:
        return f"{self.blob_url}/{quote(self.passage.path)}?plain=1#L{self.line}" if self.passage.new.strip() else ""

    @property
    def quotation(self) -> str:
        """Markdown that names this passage and quotes its first change, to start a comment with."""
        passage, runs = self.passage, self.passage.runs
        leading = runs[0].text.split()[-QUOTED_WORDS // 4 :] if runs[0].op == Op.SAME else []
        rest = runs[1:] if runs[0].op == Op.SAME else runs
        words = leading + "".join(run.new if passage.new.strip() else run.old for run in rest).split()
        title = link(self.headings[-1], self.source_url) if self.source_url else inert(self.headings[-1])
        return f"On {title}:\n\n> {inert(' '.join(words[:QUOTED_WORDS]))}{' …' * (len(words) > QUOTED_WORDS)}\n\n"

    @property
    def is_too_long(self) -> bool:
        return self.row.size > MAX_SHOWN_CHARACTERS

    @property
    def only_layout(self) -> bool:
        return not any(run.words for run in self.passage.runs)

    @property
    def moves(self) -> list[tuple[str, str]]:
        """Each other section that text came from or went to."""
        ends = ((run.op, run.elsewhere) for run in self.passage.runs if run.elsewhere)
        other = (end for end in ends if end[1] != self.passage.section)
        return list(
            dict.fromkeys(("from" if op == Op.MOVED_IN else "to", name.rpartition(" > ")[2]) for op, name in other)
        )

    @cached_property
    def views(self) -> tuple[PassageView, PassageView]:
        """A change of layout alone is shown as source, where it can be seen."""
        passage, content = self.passage, self.row.content
        sides = (
            (passage.old, content.old_context, passage.old_line),
            (passage.new, content.new_context, passage.new_line),
        )
        before, after = (
            PassageView(
                passage.path,
                text.rstrip(),
                None if self.only_layout else PassageContext.from_json(context),
                marks,
                line,
            )
            for (text, context, line), marks in zip(sides, marks_of(passage.runs), strict=True)
        )
        return before, after


def marks_of(runs: tuple[Run, ...]) -> tuple[list[Mark], list[Mark]]:
    """Where one word replaces another, the pieces that they share at their ends are not marked."""
    marks: tuple[list[Mark], list[Mark]] = [], []
    offsets = [0, 0]
    ends = {}
    for index, (run, following) in enumerate(pairwise(runs)):
        if (run.op, following.op) == (Op.REMOVED, Op.ADDED):
            ends[index] = ends[index + 1] = _shared_ends(run.text, following.text)
    for index, run in enumerate(runs):
        if run.op != Op.SAME:
            side, (head, tail) = int(bool(run.new)), ends.get(index, (0, 0))
            start, end = offsets[side] + head, offsets[side] + len(run.text) - tail
            if start < end:
                marks[side].append(Mark(start, end, MARKS[run.op]))
        offsets = [offsets[0] + len(run.old), offsets[1] + len(run.new)]
    return marks


def _shared_ends(one: str, other: str) -> tuple[int, int]:
    def shared(pairs: Iterator[tuple[str, str]]) -> list[str]:
        return [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]

    ours, theirs = _TOKEN.findall(one), _TOKEN.findall(other)
    head = shared(zip(ours, theirs, strict=False))
    tail = shared(zip(reversed(ours[len(head) :]), reversed(theirs[len(head) :]), strict=False))
    return len("".join(head)), len("".join(tail))


@dataclass(frozen=True)
class ChangesPart:
    """The passages from position `start` that fit one response. Unless `everything`, only those new to the reader."""

    item: Item
    changes: PullChanges
    seen_earlier: set[str] | None
    start: int
    everything: bool

    @cached_property
    def _entries(self) -> list[_Entry]:
        return [_Entry._make(row) for row in self.changes.passages.values_list(*_Entry._fields)]

    def _is_new(self, key: str) -> bool:
        return self.seen_earlier is not None and key not in self.seen_earlier

    @cached_property
    def new_count(self) -> int:
        return sum(self._is_new(entry.key) for entry in self._entries)

    @property
    def withdrawn_count(self) -> int:
        return len((self.seen_earlier or set()) - {entry.key for entry in self._entries})

    @property
    def only_new(self) -> bool:
        return not self.everything and 0 < self.new_count < len(self._entries)

    @cached_property
    def _left(self) -> list[_Entry]:
        only_new = self.only_new
        return [
            each for each in self._entries if each.position >= self.start and (not only_new or self._is_new(each.key))
        ]

    @cached_property
    def shown(self) -> list[ShownChange]:
        keys: list[int] = []
        size = 0
        for entry in self._left[:MAX_PART_PASSAGES]:
            size += entry.size
            if keys and size > MAX_PART_CHARACTERS:
                break
            keys.append(entry.id)
        blob_url = f"{self.item.repository.url}/blob/{self.changes.head_sha}"
        return [ShownChange(row, self._is_new(row.key), blob_url) for row in PullPassage.objects.filter(id__in=keys)]

    @property
    def more(self) -> int:
        return len(self._left) - len(self.shown)

    @property
    def next_url(self) -> str:
        return self.url(self._left[len(self.shown)].position, self.everything)

    @property
    def everything_url(self) -> str:
        return self.url(0, everything=True)

    def url(self, start: int, everything: bool) -> str:
        query = urlencode({"start": start, "of": self.changes.digest} | ({"all": "true"} if everything else {}))
        return f"{self.item.get_absolute_url()}/changes?{query}"

    @property
    def seen_keys(self) -> str:
        """What the reader has seen once this part is on the screen."""
        return " ".join(change.row.key for change in self.shown)

    @property
    def callouts(self) -> list[list[dict[str, Any]]]:
        """The first few and the rest, each with a link to its passage."""
        here = {change.row.position for change in self.shown}
        wanted = {entry.position for entry in self._entries if not self.only_new or self._is_new(entry.key)}
        found = [
            {
                "callout": callout,
                "url": f"#change-{position}" if position in here else self.url(position, self.everything),
            }
            for position, callout in self.changes.callouts
            if position in wanted
        ]
        return [found[:FIRST_CALLOUTS], found[FIRST_CALLOUTS:]]

    @property
    def other_files(self) -> list[tuple[str, str]]:
        """What happens to files that the passages do not tell."""
        notes = []
        for file in self.changes.files:
            happens = {"renamed": f"renamed from {file.old_path}", "modified": "changed"}.get(file.status, file.status)
            if not file.compared or file.status != "modified":
                notes.append((file.path, happens if file.compared else f"{happens}, and not compared here"))
        return notes


def changes_context(request: HttpRequest, item: Item, start: int = 0, everything: bool = False) -> dict[str, Any]:
    if item.kind != "pull":
        return {}
    changes = changes_of(item)
    context = {"changes": changes, "not_compared": why_not_compared(item, changes), "outlook": merge_outlook(item)}
    if not changes or changes.reason:
        return context
    look = Look.objects.filter(user=request.user, item=item).first() if request.user.is_authenticated else None
    seen_earlier = look.seen_earlier(changes.digest) if look else None
    return context | {"part": ChangesPart(item, changes, seen_earlier, start, everything)}
