"""Turn an issue into replacements: in the passage at fault, and wherever else the docs have the same error."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from triage.lint.checkout import Checkout
from triage.lint.defects import Defect, DefectKind
from triage.lint.replacements import Replacement, repair_of, replace_everywhere, replace_words
from triage.lint.run import check_pieces
from triage.locate.issue_parts import MAX_CHARACTERS, MAX_COMMENTS, quotations
from triage.patch.corrections import Correction, corrections_in
from triage.patch.rendered_words import replace_rendered
from triage.records import Location, Thread
from triage.sources import Source
from triage.sources.maintainers import is_maintainer

MIN_PHRASE_WORDS = 5  # so many words in a row are the same error wherever they stand
MAX_REPLACEMENTS = 200  # more is a renaming, which is for people to decide
MIN_DISTINCT_LENGTH = 10  # of wrong text that a report cannot have by chance
_SLIP = re.compile(
    r"\b(?:typos?|typographical|misspel\w+|spelling|misprint|mistyped|(?:repeated|doubled|duplicated?) word"
    r"|(?:extra|stray|unbalanced|unmatched|missing) (?:\w+ ){0,2}(?:parenthes[ie]s|paren|bracket|brace|backtick)s?"
    r"|(?:broken|dead) (?:link|anchor|(?:cross.)?reference)s?)\b",
    re.IGNORECASE,
)
_MARKS = "<>{}*_`"  # that a report may put around a name
WORD_KINDS = (DefectKind.SPELLING, DefectKind.SYMBOL)


class Request(NamedTuple):
    """What an issue asks to have mended, read without the docs."""

    corrections: list[Correction]
    quotations: list[str]  # of the report, which may show where a short correction belongs
    slip_report: str  # the report, if it is of a slip that lint may have a repair for

    def __bool__(self) -> bool:
        return bool(self.corrections or self.slip_report)


class Mending(NamedTuple):
    replacements: list[Replacement]
    left_undone: list[Correction]  # those that the replacements lack, if they make others of the request


def request_of(issue: Thread, source: Source) -> Request:
    """A maintainer or the reporter may reword a correction in a comment, or mend a slip in the report's words."""
    report = f"{issue.title}\n\n{issue.body[:MAX_CHARACTERS]}"
    wordings = dict(corrections_in(report))
    for post in issue.human_comments(source)[:MAX_COMMENTS]:
        if post.author == issue.author or is_maintainer(post.author, post.association, source):
            said = corrections_in(post.body)
            wordings |= dict(
                each for each in said if each.wrong in wordings or (each.is_slight and each.wrong in report)
            )
    quoted = [quotation.text for quotation in quotations(report)] if wordings else []
    return Request([Correction(*pair) for pair in wordings.items()], quoted, report if _SLIP.search(report) else "")


def mend(request: Request, places: Sequence[Location], checkout: Checkout) -> Mending:
    """`places` are the issue's at the checkout's commit. Where there is doubt, there is no replacement."""
    passages = _Passages(checkout, places)
    made = {one: some for one in request.corrections if (some := passages.corrected(one, request.quotations))}
    found = [each for some in made.values() for each in some]
    if not found and request.slip_report:
        found = [each for defect in passages.reported_in(request.slip_report) for each in passages.repaired(defect)]
    distinct = list({replacement[:4]: replacement for replacement in found}.values())
    undone = [one for one in request.corrections if made and not any(_is_the_same(one, other) for other in made)]
    return Mending(distinct if len(distinct) <= MAX_REPLACEMENTS else [], undone)


def spells_out(report: str, wrong: str) -> bool:
    """Return whether the report has a defect's wrong text, and that is more than a word which anybody might write."""
    if wrong not in report:  # spares compiling a pattern for each of a file's defects
        return False
    is_distinct = len(wrong) >= MIN_DISTINCT_LENGTH and not re.fullmatch(r"[A-Za-z][a-z ]*+", wrong)
    return is_distinct and bool(re.search(rf"(?<!\w){re.escape(wrong)}(?!\w)", report))


class _Passages:
    def __init__(self, checkout: Checkout, places: Sequence[Location]) -> None:
        self._checkout = checkout
        self._guesses = [place for place in places if place.start_line and place.path in checkout.docs]
        self._places = [place for place in self._guesses if not place.weak]

    def corrected(self, correction: Correction, quoted: list[str]) -> list[Replacement]:
        """Words that are right elsewhere are replaced only where the passage leaves one choice."""
        everywhere = replace_everywhere(self._checkout, *correction)
        if 0 < len(everywhere) <= MAX_REPLACEMENTS and self._is_wrong_anywhere(correction, everywhere):
            return everywhere
        if len(everywhere) == 1 and self._spots(correction, self._guesses):
            return everywhere  # the docs have the words only once, which bears the guess out
        here = self._spots(correction, self._places)
        in_quotation = {spot for longer in _within(quoted, correction) for spot in self._spots(longer, self._places)}
        marked = {spot for spot in here if self._is_quoted(spot[0].path, spot[0].start)}
        sure = next((list(spots.pop()) for spots in (here, in_quotation, marked) if len(spots) == 1), [])
        return sure or self._as_lint_has_it(correction)

    def reported_in(self, report: str) -> list[Defect]:
        """Return the defects with a sure repair whose wrong words the report has, or which lie in what it quotes."""
        words = set(re.findall(r"\w++", report))
        in_passage = [
            defect
            for defect in self._defects_in(_spans(self._places))
            if defect.right is not None
            if (defect.kind in WORD_KINDS and defect.wrong in words)
            or self._is_quoted(defect.path, repair_of(self._checkout, defect).start)
        ]
        return in_passage or [
            defect
            for defect in self._defects_in(_spans(self._guesses))
            if defect.right is not None and spells_out(report, defect.wrong)
        ]

    def repaired(self, defect: Defect) -> list[Replacement]:
        elsewhere = defect.kind in WORD_KINDS and replace_everywhere(self._checkout, defect.wrong, defect.right or "")
        return elsewhere or [repair_of(self._checkout, defect)]

    def _as_lint_has_it(self, correction: Correction) -> list[Replacement]:
        """Lint's own repair shows which spot is meant, however loosely the report quotes or places it."""
        wrong, right = (side.strip(_MARKS) for side in correction)
        everywhere = replace_everywhere(self._checkout, wrong, right)
        spans = self._lines_of(everywhere) if len(everywhere) <= MAX_REPLACEMENTS else _spans(self._places)
        same = [defect for defect in self._defects_in(spans) if (defect.wrong, defect.right) == (wrong, right)]
        is_borne_out = {defect.path for defect in same} & {place.path for place in self._guesses}
        return [repair_of(self._checkout, defect) for defect in same] if is_borne_out else []

    def _lines_of(self, replacements: list[Replacement]) -> list[tuple[str, range]]:
        lines = [(each.path, self._checkout.file(each.path).line_at(each.start)) for each in replacements]
        return [(path, range(line, line + 1)) for path, line in lines]

    def _spots(self, correction: Correction, places: Sequence[Location]) -> set[tuple[Replacement, ...]]:
        """Return the replacements for each spot of the places that has the words, as typed or else as rendered."""
        typed = (replace_words(self._checkout, place.path, *correction, _lines(place)) for place in places)
        rendered = (replace_rendered(self._checkout.file(place.path), correction, _lines(place)) for place in places)
        return {(each,) for some in typed for each in some} or {tuple(spot) for some in rendered for spot in some}

    def _is_wrong_anywhere(self, correction: Correction, found: list[Replacement]) -> bool:
        wrong, right = correction
        if len(wrong.split()) >= MIN_PHRASE_WORDS:
            return True
        is_name = wrong.isidentifier() and ("_" in wrong or wrong[1:] != wrong[1:].lower())
        if is_name and right in self._checkout.declared and wrong not in self._checkout.declared:
            return True
        defects = self._defects_in(self._lines_of(found))
        return any(defect.wrong == wrong and defect.kind in WORD_KINDS for defect in defects)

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


def _is_the_same(one: Correction, other: Correction) -> bool:
    """A title often gives the word, and the report the whole sentence."""
    shorter, longer = sorted((one, other), key=lambda correction: len(correction.wrong))
    return longer.wrong.replace(*shorter) == longer.right


def _within(quoted: list[str], correction: Correction) -> Iterator[Correction]:
    """Yield the correction as one of each longer quotation that has its wrong words once."""
    for quotation in quoted:
        parts = re.split(rf"(?<!\w){re.escape(correction.wrong)}(?!\w)", " ".join(quotation.split()))
        if len(parts) == 2 and any(parts) and correction.right not in quotation:
            yield Correction(correction.wrong.join(parts), correction.right.join(parts))


def _spans(places: Sequence[Location]) -> list[tuple[str, range]]:
    return [(place.path, _lines(place)) for place in places]


def _lines(place: Location) -> range:
    return range(place.start_line or 0, (place.end_line or 0) + 1)
