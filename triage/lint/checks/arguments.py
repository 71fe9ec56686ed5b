"""A call in an example with more or fewer arguments than the XML registry gives its command. It needs no compiler."""

import re
from collections.abc import Iterator, Sequence

from triage.lint import c_code
from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.examples.fragments import ELLIPSIS
from triage.lint.pieces import Finding, Piece

MAX_CALL_LENGTH = 3000

_CALL = re.compile(r"(?<![\w.>:])(?P<name>\w++) ?\(")
_TOKEN = re.compile(r"<[\w\s:,*]*+>|[(){},;#]")  # the first is a template's arguments


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for piece in pieces:
        if not piece.is_c or piece.file.is_program or not checkout.registry.signatures:
            continue
        code = c_code.code_of(piece.text)
        for call in _CALL.finditer(code):
            parameters = checkout.registry.signatures.get(call["name"])
            if parameters and (count := _count(piece.text, code, call.end())) and count != len(parameters):
                message = f"{call['name']} takes {len(parameters)} arguments, not {count}: {', '.join(parameters)}."
                yield piece.finding(DefectKind.PARAMETER, call.span("name"), message)


def _count(text: str, code: str, start: int) -> int | None:
    """Return the number of arguments from `start` on, or None if the example leaves some out."""
    depth, commas = 1, [start - 1]
    for token in _TOKEN.finditer(code, start, start + MAX_CALL_LENGTH):
        if token[0] in ";#":
            return None
        depth += (token[0] in "({") - (token[0] in ")}")
        if token[0] == "," and depth == 1:
            commas.append(token.start())
        elif depth == 0:
            last = slice(commas[-1] + 1, token.start())
            is_given = code[last].strip() or '"' in text[last]
            return len(commas) if is_given and not ELLIPSIS.search(text, start, token.start()) else None
    return None
