"""Say what is to stand in place of what: for a defect, for some words, or for whole lines."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from triage.lint.checkout import Checkout
from triage.lint.defects import Defect, LintError
from triage.lint.pieces import DocFile

SUMMARY_CONTEXT = 2  # words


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
        defect.path, start, start + len(defect.wrong), defect.right, summary_of(defect.wrong, defect.right)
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
    return [Replacement(path, *_narrowed(match, right), summary_of(wrong, right)) for match in matches]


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


def summary_of(wrong: str, right: str) -> str:
    """Return a line for a commit message: the words that differ, with a few around them."""
    old, new = wrong.split(), right.split()
    head, tail = (max(shared - SUMMARY_CONTEXT, 0) for shared in _shared_ends(old, new))
    return " -> ".join(f'"{" ".join(words[head : len(words) - tail])}"' for words in (old, new))


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """Return how many words both begin with and end with. At least one word of each is left between them."""
    most = max(min(len(old), len(new)) - 1, 0)
    head = min(Prefix.similarity(old, new), most)
    return head, min(Postfix.similarity(old, new), most - head)


def _narrowed(match: re.Match[str], right: str) -> tuple[int, int, str]:
    """Return the start, the end and the new text of the words that differ. The match has a group for each word."""
    old, new = list(match.groups()), right.split()
    head, tail = _shared_ends(old, new)
    start, end = match.start(head + 1), match.end(len(old) - tail)
    if not new and match.string.startswith(" ", end):
        end += 1
    spaced = [gap + word for gap, word in zip(_gaps(match, right), new, strict=True)]
    return start, end, "".join(spaced[head : len(new) - tail]).lstrip()


def _gaps(match: re.Match[str], right: str) -> list[str]:
    """Return the space before each new word: the file's own between words that stay, and otherwise that of `right`."""
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.end()]
    indent = line[: len(line) - len(line.lstrip())]
    gaps = [gap.replace("\n", f"\n{indent}") for gap in re.findall(r"(\s*+)\S++", right)]
    for change in Levenshtein.opcodes(match.groups(), right.split()):
        if change.tag in ("equal", "replace"):
            for old, new in zip(
                range(change.src_start, change.src_end), range(change.dest_start, change.dest_end), strict=True
            ):
                gaps[new] = match.string[match.end(old) : match.start(old + 1)] if old else gaps[new]
    return gaps


def _file(checkout: Checkout, path: str) -> DocFile:
    if path not in checkout.files or not checkout.file(path).text:
        raise LintError(f"There is no text file {path}.")
    return checkout.file(path)
