"""Say what is to stand in place of what: for a defect, for some words, or for whole lines."""

import re
from typing import NamedTuple

from triage.lint.checkout import Checkout
from triage.lint.defects import Defect, LintError
from triage.lint.pieces import DocFile


class Replacement(NamedTuple):
    path: str
    start: int  # in the file's text, which has LF and no BOM
    end: int
    text: str
    summary: str  # a line for the commit message


def repair_of(checkout: Checkout, defect: Defect) -> Replacement:
    """Raise LintError if the defect has no sure repair, or is not at its place in this checkout."""
    if defect.right is None:
        raise LintError(f"The defect in {defect.path}, line {defect.line}, has no sure repair.")
    file = _file(checkout, defect.path)
    start = file.line_starts[min(defect.line, len(file.lines)) - 1] + defect.column - 1
    if not file.text.startswith(defect.wrong, start):
        raise LintError(f"Line {defect.line} of {defect.path} has changed since it was checked.")
    return Replacement(
        defect.path, start, start + len(defect.wrong), defect.right, _summary(defect.wrong, defect.right)
    )


def replace_words(
    checkout: Checkout, path: str, wrong: str, right: str, lines: range | None = None
) -> list[Replacement]:
    """Return a replacement for each place at which a file has these whole words, or for those that start in `lines`.

    The words may run over a line end. What the two wordings share at either end is left as it is, with its line ends.
    """
    file = _file(checkout, path)
    old, new = wrong.split(), right.split()
    if not old or old == new:
        return []
    words = r"\s++".join(f"({re.escape(word)})" for word in old)
    pattern = (r"(?<![^\W_])(?<![^\W_]_)" if old[0][0].isalnum() else "") + words
    pattern += r"(?!_?[^\W_])" if old[-1][-1].isalnum() else ""
    already_right = [match.span() for match in re.finditer(r"\s++".join(map(re.escape, new)), file.text)] if new else []
    matches = (
        match
        for match in re.finditer(pattern, file.text)
        if lines is None or file.line_at(match.start()) in lines
        if len(right) <= len(wrong)
        or not any(start <= match.start() and match.end() <= end for start, end in already_right)
    )
    return [Replacement(path, *_narrowed(match, old, new), _summary(wrong, right)) for match in matches]


def replace_everywhere(checkout: Checkout, wrong: str, right: str) -> list[Replacement]:
    return [found for path in checkout.docs for found in replace_words(checkout, path, wrong, right)]


def replace_lines(checkout: Checkout, path: str, first: int, last: int, text: str) -> Replacement:
    """Return the replacement of lines `first` to `last`, from 1, with text as a person typed it."""
    file = _file(checkout, path)
    if not 1 <= first <= last <= len(file.lines):
        raise LintError(f"{path} has no lines {first} to {last}.")
    start, end = file.line_starts[first - 1], file.line_starts[last - 1] + len(file.lines[last - 1])
    text = text.replace("\r\n", "\n").removesuffix("\n")
    return Replacement(path, start, end if text else min(end + 1, len(file.text)), text, f"reword lines {first}-{last}")


def _narrowed(match: re.Match[str], old: list[str], new: list[str]) -> tuple[int, int, str]:
    """Return the start, the end and the new text of the words that differ. At least one word of each side is in it."""
    most = max(min(len(old), len(new)) - 1, 0)
    head = next((index for index in range(most) if old[index] != new[index]), most)
    tail = next((index for index in range(most - head) if old[-1 - index] != new[-1 - index]), most - head)
    start, end = match.start(head + 1), match.end(len(old) - tail)
    if not new and match.string.startswith(" ", end):
        end += 1
    return start, end, " ".join(new[head : len(new) - tail])


def _summary(wrong: str, right: str) -> str:
    return f'"{" ".join(wrong.split())}" -> "{" ".join(right.split())}"'


def _file(checkout: Checkout, path: str) -> DocFile:
    if path not in checkout.files or not checkout.file(path).text:
        raise LintError(f"There is no text file {path}.")
    return checkout.file(path)
