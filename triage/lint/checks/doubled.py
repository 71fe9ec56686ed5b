"""A word that stands twice in a row."""

import re
from collections.abc import Iterator, Sequence

from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.english import frequency
from triage.lint.inline import Syntax
from triage.lint.pieces import Finding, Piece

MIN_GRAMMAR_FREQUENCY = 2_000_000  # in the dictionary. Words so common hold a sentence together, and name nothing

_DOUBLED = re.compile(r"(?<![^\s(])([A-Za-z][a-z]*+)(?: {1,2}| *+\n[ \t]*+)(?i:\1)(?![^\s.,;:)]|[.:]\S)")
_MAY_REPEAT = {"long", "template", "had", "that", "very", "bye", "blah", "foo", "bar", "so"}
_PHRASAL_VERB = re.compile(r"\b(?:log|sign|plug|built|opt|turn|check|pass|fill)\w*+\s$", re.IGNORECASE)


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for piece in pieces:
        for match in _DOUBLED.finditer(piece.prose):
            word, again = match[1], match[0][-len(match[1]) :]
            if word.lower() in _MAY_REPEAT or (len(word) == 1 and word != "a") or not again.islower():
                continue
            if word != again and frequency(word) < MIN_GRAMMAR_FREQUENCY:
                continue  # a type and its variable
            if piece.file.syntax is Syntax.C and len(word) > 3 and word in checkout.declared:
                continue  # as in “the constant byte value value”, where the second is a parameter
            before = piece.prose[max(match.start() - 20, 0) : match.start()]
            if word in ("in", "on") and _PHRASAL_VERB.search(before):
                continue
            if frequency(word) < MIN_GRAMMAR_FREQUENCY and _is_a_term(checkout, word.lower()):
                continue
            if piece.text[match.start() : match.end()] == match[0] and "\n" not in match[0]:
                span, right = match.span(), word
            else:  # the line end stays, with the indentation and the comment's gutter after it
                span = match.start(), min(match.end() + piece.text.startswith(" ", match.end()), len(piece.text))
                right = piece.text[match.start() : match.end() - len(word)]
            is_sure = word not in ("It", "Is")  # at the start of a sentence, these are slips for “It is”
            yield piece.finding(DefectKind.DOUBLED, span, f"“{word}” stands twice.", right if is_sure else None)


def _is_a_term(checkout: Checkout, word: str) -> bool:
    """Return whether the docs have the pair again, or with a hyphen, as in “matrix matrix product”."""
    texts = [file.text for file in checkout.docs.values()]
    return sum(text.count(f" {word} {word} ") for text in texts) > 1 or any(f"{word}-{word}" in text for text in texts)
