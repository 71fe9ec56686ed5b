"""Turn an issue into replacements: in the passage at fault, and wherever else the docs have the same error."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from triage.lint.checkout import Checkout
from triage.lint.defects import Defect, DefectKind
from triage.lint.replacements import Replacement, repair_of, replace_everywhere, replace_words
from triage.lint.run import check_pieces
from triage.locate.issue_parts import MAX_CHARACTERS
from triage.patch.corrections import Correction, corrections_in
from triage.records import Location, Thread

MIN_PHRASE_WORDS = 5  # so many words in a row are the same error wherever they stand
MAX_REPLACEMENTS = 200  # more is a renaming, which is for people to decide
_SLIP = re.compile(r"\b(?:typos?|typographical|misspel\w+|spelling|misprint|mistyped)\b", re.IGNORECASE)
_WORD_KINDS = (DefectKind.SPELLING, DefectKind.SYMBOL)


def may_have_patch(issue: Thread) -> bool:
    """A quick look that needs no docs."""
    return bool(_SLIP.search(_text(issue)) or corrections_in(_text(issue)))


def replacements_for(issue: Thread, places: Sequence[Location], checkout: Checkout) -> list[Replacement]:
    """`places` are the issue's at the checkout's commit. Where there is doubt, there is no replacement."""
    places = [place for place in places if not place.weak]
    passages = _Passages(checkout, [place for place in places if place.start_line and place.path in checkout.docs])
    found = [each for correction in corrections_in(_text(issue)) for each in passages.corrected(correction)]
    if not found and _SLIP.search(_text(issue)):
        found = [each for defect in passages.reported_in(_text(issue)) for each in passages.repaired(defect)]
    distinct = list({replacement[:4]: replacement for replacement in found}.values())
    return distinct if len(distinct) <= MAX_REPLACEMENTS else []


def _text(issue: Thread) -> str:
    return f"{issue.title}\n\n{issue.body[:MAX_CHARACTERS]}"


class _Passages:
    def __init__(self, checkout: Checkout, places: Sequence[Location]) -> None:
        self._checkout, self._places = checkout, places

    def corrected(self, correction: Correction) -> list[Replacement]:
        """Words that are right elsewhere are replaced only where the passage leaves one choice."""
        everywhere = replace_everywhere(self._checkout, *correction)
        if 0 < len(everywhere) <= MAX_REPLACEMENTS and self._is_wrong_anywhere(correction, everywhere):
            return everywhere
        here = self._in_places(correction) or self._in_places(_core(correction))
        chosen = here if len(here) == 1 else {each for each in here if self._is_quoted(each.path, each.start)}
        return list(chosen) if len(chosen) == 1 else []

    def reported_in(self, report: str) -> list[Defect]:
        """Return the defects with a sure repair whose wrong word the report has, or which lie in what it quotes."""
        words = set(re.findall(r"\w++", report))
        return [
            defect
            for defect in self._defects_in([(place.path, _lines(place)) for place in self._places])
            if defect.right is not None
            if (defect.kind in _WORD_KINDS and defect.wrong in words)
            or self._is_quoted(defect.path, repair_of(self._checkout, defect).start)
        ]

    def repaired(self, defect: Defect) -> list[Replacement]:
        elsewhere = defect.kind in _WORD_KINDS and replace_everywhere(self._checkout, defect.wrong, defect.right or "")
        return elsewhere or [repair_of(self._checkout, defect)]

    def _in_places(self, correction: Correction) -> set[Replacement]:
        found = (replace_words(self._checkout, place.path, *correction, _lines(place)) for place in self._places)
        return {replacement for some in found for replacement in some}

    def _is_wrong_anywhere(self, correction: Correction, found: list[Replacement]) -> bool:
        wrong, right = correction
        if len(wrong.split()) >= MIN_PHRASE_WORDS:
            return True
        is_name = wrong.isidentifier() and ("_" in wrong or wrong[1:] != wrong[1:].lower())
        if is_name and right in self._checkout.declared and wrong not in self._checkout.declared:
            return True
        lines = [(each.path, self._checkout.file(each.path).line_at(each.start)) for each in found]
        defects = self._defects_in([(path, range(line, line + 1)) for path, line in lines])
        return any(defect.wrong == wrong and defect.kind in _WORD_KINDS for defect in defects)

    def _is_quoted(self, path: str, offset: int) -> bool:
        file = self._checkout.file(path)
        return any(
            file.text.find(quote, max(offset - len(quote) + 1, 0), offset + len(quote)) >= 0
            for place in self._places
            if place.path == path and file.line_at(offset) in _lines(place)
            for quote in place.quotes
        )

    def _defects_in(self, spans: list[tuple[str, range]]) -> list[Defect]:
        pieces = {
            piece: None
            for path, lines in spans
            for piece in self._checkout.file(path).pieces
            if piece.file.line_at(piece.start) < lines.stop and piece.file.line_at(piece.end) >= lines.start
        }
        return check_pieces(self._checkout, list(pieces))


def _core(correction: Correction) -> Correction:
    """Keep the words that differ and one on either side, since a report's quotation lacks the source's markup."""
    old, new = correction.wrong.split(), correction.right.split()
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    head, tail = max(head - 1, 0), max(tail - 1, 0)
    return Correction(" ".join(old[head : len(old) - tail]), " ".join(new[head : len(new) - tail]))


def _lines(place: Location) -> range:
    return range(place.start_line or 0, (place.end_line or 0) + 1)
