"""What an item's page shows of a place: its text, its last change, who to ask, and where it is published."""

from dataclasses import dataclass
from functools import lru_cache

from triage.doctree.published_urls import published_url
from triage.doctree.versions import Docs
from triage.git.authors import commit_authors
from triage.git.blame import LastChange, blame
from triage.git.mirror import Mirror
from triage.git.who_to_ask import PersonToAsk, owners, writers
from triage.lines import NumberedLines

MAX_LINES = 400  # a person may choose a whole chapter
MAX_CHARACTERS = 60_000
LINES_TRIED = 10


@dataclass(frozen=True)
class Excerpt:
    text: str
    published_url: str
    last_change: LastChange | None
    ask: list[PersonToAsk]


class Excerpts:
    """History is read at the tip only, where one reading of a file serves all of its places."""

    def __init__(self, mirror: Mirror, tip: str) -> None:
        self.mirror, self.tip = mirror, tip
        self.tree = Docs(mirror.source, mirror).tree(tip)
        self._today = lru_cache(1)(lambda path: f"\n{mirror.text(tip, path)}\n")
        self._lines = lru_cache(1)(lambda commit, path: NumberedLines(mirror.text(commit, path).removesuffix("\n")))
        self._owners = lru_cache(1024)(lambda path: owners(mirror, tip, path))
        self._authors = lru_cache(1)(lambda: commit_authors(mirror, tip))
        self._urls: dict[tuple[str, str | None], str] = {}

    def at(self, commit: str, path: str, start: int, end: int, anchor: str | None, *, with_history: bool) -> Excerpt:
        """It is quickest to ask for the places of one file and commit in a row."""
        text = self._lines(commit, path).between(start, min(end, start + MAX_LINES - 1))
        lines = text.split("\n")
        changes, last = [], None
        if with_history and text.strip():
            if line := self._line_today(commit, path, start, text):
                changes = blame(self.mirror, self.tip, path, line, line + len(lines) - 1)
                last = max(changes, key=lambda change: change.at, default=None)
            elif line := self._about_today(path, lines):
                changes = blame(self.mirror, self.tip, path, line, line + len(lines) - 1)
        ask = self._owners(path) or (writers(self.mirror.source, changes, self._authors()) if changes else [])
        return Excerpt(text[:MAX_CHARACTERS], self._url(path, anchor), last, ask)

    def _line_today(self, commit: str, path: str, start: int, text: str) -> int | None:
        """Where the very same lines are at the tip, if they still are, and only once."""
        if commit == self.tip or self.mirror.blob(self.tip, path) == self.mirror.blob(commit, path):
            return start
        return self._find(path, text)

    def _about_today(self, path: str, lines: list[str]) -> int | None:
        """Where a passage that has changed since begins, by the longest of its lines that are left."""
        longest = sorted(enumerate(lines), key=lambda pair: len(pair[1]), reverse=True)[:LINES_TRIED]
        found = ((self._find(path, line), offset) for offset, line in longest if line.strip())
        return next((max(number - offset, 1) for number, offset in found if number), None)

    def _find(self, path: str, text: str) -> int | None:
        today, wanted = self._today(path), f"\n{text}\n"
        position = today.find(wanted)
        return today.count("\n", 0, position + 1) if position >= 0 and position == today.rfind(wanted) else None

    def _url(self, path: str, anchor: str | None) -> str:
        if (path, anchor) not in self._urls and path in self.tree.documents:
            self._urls[path, anchor] = published_url(self.mirror.source, self.tree, path, anchor) or ""
        return self._urls.get((path, anchor), "")
