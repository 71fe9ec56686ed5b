"""Find lines in a long text without splitting it."""

from array import array

import numpy as np


def line_offsets(text: str) -> "array[int]":
    """Return the offset at which each line starts, and the one at which a further line would."""
    characters = np.frombuffer(f"\n{text}\n".encode("ascii", "replace"), np.uint8)  # one byte for each
    return array("q", np.flatnonzero(characters == ord("\n")).astype(np.int64).tobytes())


class NumberedLines:
    def __init__(self, text: str) -> None:
        self._text, self._offsets = text, line_offsets(text)

    def get(self, number: int) -> str:
        """Return a line, counting from 1. One that the text does not have is empty."""
        return self.between(number, number) if number > 0 else ""

    def start(self, number: int) -> int:
        """Return the offset of a line, or the text's length if it has fewer."""
        return min(self._offsets[min(max(number, 1), len(self._offsets)) - 1], len(self._text))

    def between(self, first: int, last: int) -> str:
        """Return these lines, both included, without the last line end."""
        end = self._offsets[min(max(last, 0), len(self._offsets) - 1)] - 1
        return self._text[self.start(first) : max(end, 0)]
