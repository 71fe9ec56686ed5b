"""Run the checks on a checkout, or on what a change touches."""

import hashlib
import re
from collections.abc import Callable, Container, Sequence
from pathlib import PurePosixPath

from triage.lint.checkout import Checkout
from triage.lint.checks import (
    arguments,
    article,
    brackets,
    compiler,
    doubled,
    markup,
    parameter,
    reference,
    spelling,
    symbol,
)
from triage.lint.defects import Defect, DefectKind
from triage.lint.pieces import Finding, Piece
from triage.lint.silencing import silenced_lines

CHECKS = (
    reference,
    symbol,
    parameter,
    arguments,
    spelling,
    doubled,
    article,
    markup,
    brackets,
    compiler,
)  # the first to name a word wins
CONTEXT_WORDS = 3


def find_defects(checkout: Checkout, is_wanted: Callable[[str], bool] = bool) -> list[Defect]:
    """Return the defects of the docs whose paths are wanted, in the order of the files."""
    return check_pieces(
        checkout, [piece for path, file in checkout.docs.items() if is_wanted(path) for piece in file.pieces]
    )


def check_pieces(checkout: Checkout, pieces: Sequence[Piece], not_compiled: Container[str] = ()) -> list[Defect]:
    """`not_compiled` has the text of the examples that need not be."""
    if not pieces:
        return []
    accepted = {word.casefold() for word in checkout.settings.accept}
    findings: dict[tuple[str, int], Finding] = {}
    for module in CHECKS:
        wanted = [piece for piece in pieces if piece.text not in not_compiled] if module is compiler else pieces
        for finding in module.check(checkout, wanted):
            findings.setdefault((finding.file.path, finding.start), finding)
    defects = _without_echoes([_defect(finding) for finding in findings.values()])
    defects = [defect for defect in defects if defect.line not in silenced_lines(checkout.file(defect.path))]
    return sorted(defect for defect in defects if defect.wrong.casefold() not in accepted)


def _without_echoes(defects: list[Defect]) -> list[Defect]:
    """Drop the compiler's complaint about a line on which a wrong name has been found."""
    named = {(defect.path, defect.line) for defect in defects if defect.kind is DefectKind.SYMBOL}
    return [other for other in defects if other.kind is not DefectKind.COMPILE or (other.path, other.line) not in named]


def _defect(finding: Finding) -> Defect:
    file, kind, start, end, message, right = finding
    line_start = file.line_starts[file.line_at(start) - 1]
    before = re.findall(r"\w+", file.text[max(line_start, start - 200) : start])[-CONTEXT_WORDS:]
    after = re.findall(r"\w+", file.text[end : end + 200].partition("\n")[0])[:CONTEXT_WORDS]
    wrong = file.text[start:end]
    identity = [PurePosixPath(file.path).stem, kind.value, wrong.split(), before, after]
    fingerprint = hashlib.sha256(ascii(identity).encode()).hexdigest()[:20]
    return Defect(file.path, file.line_at(start), start - line_start + 1, kind, message, wrong, right, fingerprint)
