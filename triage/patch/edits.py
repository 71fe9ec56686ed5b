"""A passage that a person rewrites: its first wording, and the replacement that it comes to."""

import re

from rapidfuzz.distance import Postfix, Prefix
from rapidfuzz.fuzz import ratio

from triage.lint.checkout import Checkout, LintOptions
from triage.lint.defects import LintError
from triage.lint.patches import contents_after
from triage.lint.replacements import Replacement, replace_words
from triage.patch.corrections import MIN_PASSAGE_LIKENESS, corrections_in

_SENTENCE = re.compile(r"[A-Z](?:[^.!?\n]|\n(?![\n=~-])|[.!?](?=\S))*+[.!?]")
_QUOTATION = re.compile(r"[\"“]([^\"“”]{20,}+)[\"”]")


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


def replacement_for(checkout: Checkout, path: str, line: int, original: str, text: str) -> Replacement:
    """Return the least replacement that turns the passage into the text, wherever in the file it has moved.

    `line` is where it began. Raise LintError if it is no longer there as it was.
    """
    if path not in checkout.files:
        raise LintError(f"{path} has been moved or deleted since this edit was begun.")
    file = checkout.file(path)
    starts = [match.start() for match in re.finditer(rf"(?m)^{re.escape(original)}$", file.text)]
    starts = [start for start in starts if file.line_at(start) == line] or starts
    if len(starts) != 1:
        raise LintError("The passage has been changed since this edit was begun. Copy your text into a new edit.")
    if not text and file.text.startswith("\n", starts[0] + len(original)):
        original += "\n"
    head = Prefix.similarity(original, text)
    tail = Postfix.similarity(original[head:], text[head:])
    start, end = starts[0] + head, starts[0] + len(original) - tail
    first, last = file.line_at(start), file.line_at(max(end - 1, start))
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return Replacement(path, start, end, text[head : len(text) - tail], f"reword {lines}")
