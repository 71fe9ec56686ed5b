"""Markup that is not closed or not well formed, so that readers see it as it was typed."""

from collections.abc import Iterator, Sequence

from triage.lint.asciidoc_definitions import unknown_syntaxes
from triage.lint.checkout import Checkout
from triage.lint.checks.markup import asciidoc, markdown, rst
from triage.lint.inline import Syntax
from triage.lint.pieces import Finding, Piece

_CHECKS = {Syntax.ASCIIDOC: asciidoc.check, Syntax.RST: rst.check, Syntax.MARKDOWN: markdown.check}


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for piece in pieces:
        if piece.file.syntax in _CHECKS and piece.file.syntax not in unknown_syntaxes(checkout):
            yield from _CHECKS[piece.file.syntax](piece)
