"""A passage that a person rewrites: its first wording, and the replacements that it comes to."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix
from rapidfuzz.fuzz import ratio

from triage.lint.checkout import Checkout, LintOptions
from triage.lint.defects import LintError
from triage.lint.patches import contents_after
from triage.lint.pieces import DocFile
from triage.lint.replacements import Replacement, replace_words
from triage.patch.corrections import MIN_PASSAGE_LIKENESS, corrections_in

_SENTENCE = re.compile(r"[A-Z](?:[^.!?\n]|\n(?![\n=~-])|[.!?](?=\S))*+[.!?]")
_QUOTATION = re.compile(r"[\"“]([^\"“”]{20,}+)[\"”]")
ALREADY_THERE = "Today’s docs have this wording already."


class Rewording(NamedTuple):
    path: str
    file_then: str  # the file's text when the edit was begun, or nothing if git no longer has it
    line: int  # at which the passage began in it
    original: str
    text: str


class _Hunk(NamedTuple):
    """Changed lines of a passage, with a line around them."""

    first: int  # from 0
    old: str
    new: str


def with_agreed_wording(passage: str, agreed: str) -> str:
    """Return the passage as a call's sentence would have it, or unchanged if the sentence does not say how."""
    for correction in corrections_in(agreed):
        checkout = Checkout({"passage": passage.encode()}, LintOptions())
        if passage and len(found := replace_words(checkout, "passage", *correction)) == 1:
            return contents_after(checkout, found)["passage"].decode()
    wording = max(_QUOTATION.findall(agreed), key=len, default=agreed).strip()
    closest = max(_SENTENCE.findall(passage), key=lambda sentence: ratio(sentence, wording), default="")
    if closest and ratio(closest, wording) >= MIN_PASSAGE_LIKENESS:
        return passage.replace(closest, wording if wording[-1] in ".!?" else wording + closest[-1], 1)
    return passage


def replacements_of(edit: Rewording, checkout: Checkout) -> list[Replacement]:
    """Return the least replacements that make the edit in today's file, or raise a LintError that says why not."""
    if edit.path not in checkout.files:
        raise LintError(f"{edit.path} has been moved or deleted since this edit was begun.")
    file, hunks = checkout.file(edit.path), _hunks(edit.original, edit.text)
    if not (lines := _followed(edit, hunks, file) or _moved(edit, hunks, file)):
        if edit.text and len(_starts(edit.text, file.text)) > len(_starts(edit.text, edit.file_then)):
            raise LintError(ALREADY_THERE)
        raise LintError("These lines have been changed since this edit was begun. Copy your text into a new edit.")
    placed = [(hunk, file.line_starts[line - 1]) for hunk, line in zip(hunks, lines, strict=True)]
    if not (found := [_narrowed(file, hunk, start) for hunk, start in placed if not _is_added(file, hunk, start)]):
        raise LintError(ALREADY_THERE)
    return found


def _hunks(original: str, text: str) -> list[_Hunk]:
    if not text:
        return [_Hunk(0, original, "")]
    old, new = original.split("\n"), text.split("\n")
    spans = [(g[0][1], g[-1][2], g[0][3], g[-1][4]) for g in SequenceMatcher(None, old, new).get_grouped_opcodes(1)]
    return [_Hunk(first, "\n".join(old[first:stop]), "\n".join(new[start:end])) for first, stop, start, end in spans]


def _followed(edit: Rewording, hunks: list[_Hunk], file: DocFile) -> list[int]:
    """Return each hunk's line today, if nobody has changed any of them. The rest of the passage may have changed."""
    blocks = Indel.opcodes(edit.file_then.split("\n"), file.text.split("\n")).as_matching_blocks()
    lines = [
        edit.line + hunk.first + block.b - block.a
        for hunk in hunks
        for block in blocks
        if block.a < edit.line + hunk.first <= block.a + block.size - hunk.old.count("\n")
    ]
    return lines if edit.file_then and len(lines) == len(hunks) else []


def _moved(edit: Rewording, hunks: list[_Hunk], file: DocFile) -> list[int]:
    """Return each hunk's line in the whole passage. One that had a twin must not be taken for it."""
    starts = _starts(edit.original, file.text)
    is_sure = len(starts) == 1 and len(_starts(edit.original, edit.file_then)) <= 1
    return [file.line_at(starts[0]) + hunk.first for hunk in hunks] if is_sure else []


def _starts(lines: str, text: str) -> list[int]:
    return [match.start() for match in re.finditer(rf"(?m)^{re.escape(lines)}$", text)]


def _is_added(file: DocFile, hunk: _Hunk, start: int) -> bool:
    """Lines that were added at an end of the passage leave it as it was, even once they are merged."""
    is_around = file.text.startswith(hunk.new, start) or file.text.endswith(hunk.new, 0, start + len(hunk.old))
    return is_around and hunk.old in hunk.new and bool(hunk.new.replace(hunk.old, "", 1).strip())


def _narrowed(file: DocFile, hunk: _Hunk, offset: int) -> Replacement:
    _, old, new = hunk
    if not new and hunk.first == 0 and file.text.startswith("\n", offset + len(old)):
        old += "\n"
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    start, end = offset + head, offset + len(old) - tail
    first, last = file.line_at(start), file.line_at(max(end - 1, start))
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return Replacement(file.path, start, end, new[head : len(new) - tail], f"reword {lines}")
