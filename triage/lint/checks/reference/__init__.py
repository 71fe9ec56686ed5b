"""Cross-references, links within the repository, includes and attributes that lead nowhere."""

from collections.abc import Iterator, Sequence

from triage.lint.asciidoc_definitions import unknown_syntaxes
from triage.lint.checkout import Checkout
from triage.lint.checks.reference import asciidoc, sphinx
from triage.lint.inline import Syntax
from triage.lint.pieces import Finding, Piece

_CHECKS = {Syntax.ASCIIDOC: asciidoc.check, Syntax.RST: sphinx.check_rst, Syntax.MARKDOWN: sphinx.check_markdown}


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for piece in pieces:
        if piece.file.syntax in _CHECKS and piece.file.syntax not in unknown_syntaxes(checkout):
            yield from _CHECKS[piece.file.syntax](checkout, piece)
