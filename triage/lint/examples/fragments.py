"""Make a translation unit of a fragment: its definitions go to the top level, and its statements into a function."""

import re
from collections.abc import Iterator

from triage.lint import c_code
from triage.lint.inline import hide

ELLIPSIS = re.compile(r"\.\.\.++|…")
_LEFT_OUT = re.compile(
    r"^[ \t]*+(?:#[ \t]*+(?:include|import|error)\b.*+|(?:\.\.\.++|…|\. \. \.);?[ \t]*+$)", re.MULTILINE
)
_ELIDED_BODY = re.compile(r"(?<=[{;])[ \t]*+(?:\.\.\.++|…)(?=[ \t]*+\})")
_DIRECTIVE = re.compile(r"[ \t]*+#")
_DEFINITION = re.compile(
    r"\s*+(?:(?:template|namespace|typedef|struct|class|enum|union|extern|using|__\w+__|(?:__)?(?:kernel|constant))\b"
    r"|(?!(?:if|else|for|while|do|switch|return|try|catch)\b)[\w:<>,]++[\s*&]++[\w:<>,*&\s]*+\([^;=]*\)\s*+(?:const\s*+)?\{)"
)


def without_omissions(text: str) -> str:
    """Blank the includes, for which the prelude stands, and the dots that stand for code left out."""
    return hide(_ELIDED_BODY, hide(_LEFT_OUT, text, " "), " ")


def translation_unit(text: str, name: str, declarations: str = "") -> str:
    """Return the example, whose lines keep their numbers and are said to be in the file `name`.

    `declarations` come before it."""
    text = without_omissions(text)
    lines, code = text.split("\n"), c_code.code_of(text).split("\n")
    definitions, statements = [], []
    for first, end in _chunks(code):
        chunk = f'#line {first + 1} "{name}"\n' + "\n".join(lines[first:end])
        chunk_code = "\n".join(code[first:end])
        if _DIRECTIVE.match(chunk_code):
            definitions.append(chunk)
            statements.append(chunk)
        elif _DEFINITION.match(chunk_code):
            definitions.append(chunk)
        else:
            statements.append(chunk)
    opening, closing = '#line 1 "wrapper"\nvoid doc_triage_example(void) {', '#line 1 "wrapper"\n}\n'
    return "\n".join((declarations, *definitions, opening, *statements, closing))


def _chunks(code: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the range of lines of each top-level definition, statement or directive."""
    first, depth = 0, 0
    for index, line in enumerate(code):
        if first == index and not line.strip():
            first += 1
            continue
        depth += sum(map(line.count, "({[")) - sum(map(line.count, ")}]"))
        is_directive = _DIRECTIVE.match(code[first]) and not line.endswith("\\")
        if is_directive or (depth <= 0 and line.rstrip().endswith((";", "}"))):
            yield first, index + 1
            first, depth = index + 1, 0
    if first < len(code):
        yield first, len(code)
