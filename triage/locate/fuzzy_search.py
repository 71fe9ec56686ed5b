"""Find a wording in a large source file, whatever its markup and wraps, without indexing the file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from triage.locate.quotes import ALIKE, align
from triage.plain_text import plain

KEY_WORDS = 6
MARKUP_ROOM = 3  # source may be this many times as long as its words,
INDENT_ROOM = 200  # and then some
MAX_WINDOWS = 300


class Text:
    def __init__(self, source: str) -> None:
        self.source = source
        self.folded = source.replace("İ", "I").lower()  # the one letter whose lower case is longer


@dataclass(frozen=True)
class WordingMatch:
    wording: "Wording"  # as the source has it
    first_line: int
    last_line: int
    similarity: float


@dataclass(frozen=True)
class Wording:
    text: str
    literal: bool = False  # code, in which punctuation and letter case count too

    def is_in(self, text: Text) -> bool:
        """Return whether the text has this wording. If there are too many candidates to check, assume that it has."""
        wanted = self._reduced(self.text)
        return any(
            count == MAX_WINDOWS or wanted in self._reduced(text.source[start:end])
            for count, (start, end) in enumerate(self._windows(text, misses=0))
        )

    def find(self, text: Text) -> WordingMatch | None:
        """Return the stretch of the text that reads most like this wording, if it is nearly the same."""
        best = None
        for start, end in islice(self._windows(text, misses=int(not self.literal)), MAX_WINDOWS):
            window = text.source[start:end]
            match = (
                align(self.text, window)
                if not self.literal or self._reduced(self.text) in "".join(window.split())
                else None
            )
            if match and match.similarity >= ALIKE and (best is None or match.similarity > best.similarity):
                stretch = window[match.start : match.end]
                line = text.source.count("\n", 0, start + match.start) + 1
                wording = self if self.literal else Wording(stretch)
                best = WordingMatch(wording, line, line + stretch.count("\n"), match.similarity)
            if best and best.similarity == 1:
                break
        return best

    def _reduced(self, text: str) -> str:
        return "".join(text.split()) if self.literal else f" {plain(text)} "

    @cached_property
    def _keys(self) -> list[str]:
        words = plain(self.text.replace("İ", "I")).split()
        return sorted(dict.fromkeys(words), key=len, reverse=True)[:KEY_WORDS]

    def _windows(self, text: Text, misses: int) -> Iterator[tuple[int, int]]:
        """Yield the stretches around the wording's rarest long word in which its other long words occur too."""
        needed = len(self._keys) - misses * (len(self._keys) == KEY_WORDS)
        present = []
        for tried, key in enumerate(self._keys, 1):
            present += [key] * (key in text.folded)
            if tried - len(present) > len(self._keys) - needed:
                return
        if not present:
            return
        rarest, reach = min(present, key=text.folded.count), MARKUP_ROOM * len(self.text) + INDENT_ROOM
        position = text.folded.find(rarest)
        while position >= 0:
            start, end = max(position - reach, 0), position + 2 * reach  # it serves every occurrence within reach
            if sum(text.folded.find(key, start, end) >= 0 for key in present) >= needed:
                yield start, end
            position = text.folded.find(rarest, position + reach)
