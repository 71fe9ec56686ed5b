"""A bracket without its partner, in code or in a sentence."""

import re
from collections.abc import Iterator, Sequence

from triage.doctree.blocks import BlockKind
from triage.lint import c_code
from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.inline import URL, Syntax, blank, hide
from triage.lint.memo import memoized
from triage.lint.pieces import DocFile, Finding, Piece

PARTNERS = {"(": ")", "[": "]", "{": "}"}
_OPENERS = {closer: opener for opener, closer in PARTNERS.items()}
_TOKEN = re.compile(r"\b(?:for|if|switch)\s*+\(|[()\[\]{};]")
_CONDITIONAL = re.compile(r"^[ \t]*+#[ \t]*+(if|el|endif).*+", re.MULTILINE)
_NEED_NOT_BALANCE = re.compile(r"\[\d++, ?\w++\)|#[ \t]*+define\b(?:.*\\\n)*+.*+")  # an interval or a macro
_DIFF = re.compile(r"^[-+](?: |$)", re.MULTILINE)
# An interval, a numbered point, a smiley, or a bracket that is quoted.
_INNOCENT = re.compile(
    rf"{URL}|[\[(][^\[\]()\n]{{1,60}}(?:,|\.\.| to )[^\[\]()]{{1,60}}[\])]|[:;]-?\)|\s:-?\(|"
    r"[`'\"#*]\+?[()]\+?[`'\"#*](?!\w)|\\[()]|[\[{<]\([\[{<]"
)
_CLOSED = re.compile(r"\([^()\[\]]*+\)")
_POINT = re.compile(r"(?<![^\s*.])(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})\.?\)")


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for file in dict.fromkeys(piece.file for piece in pieces):
        if file.syntax is Syntax.C and not file.is_program:
            yield from _check_code(Piece(file, BlockKind.CODE, 0, file.text))
    for piece in pieces:
        if piece.is_text:
            yield from _check_sentences(piece)
        elif piece.is_c and piece.file.syntax is not Syntax.C and not _DIFF.search(piece.text):
            yield from _check_code(piece)


def _check_code(piece: Piece) -> Iterator[Finding]:
    code = _first_branches(hide(_NEED_NOT_BALANCE, c_code.code_of(piece.text), " "))
    if (offset := find_unmatched(code)) is None:
        return
    bracket = code[offset]
    if "#if" in code if piece.file.syntax is Syntax.C else _is_an_excerpt(piece, code, offset):
        return
    start = code.rfind("\n", 0, offset) + 1
    end = len(code[: code.find("\n", offset)].rstrip()) if "\n" in code[offset:] else len(code.rstrip())
    start += len(code[start:end]) - len(code[start:end].lstrip())
    repaired = _repair(code, piece.text, start, end, offset)
    yield piece.finding(DefectKind.BRACKETS, (start, end), _message(bracket), repaired)


def find_unmatched(code: str) -> int | None:
    """Return the offset of the first bracket that has no partner, in code without comments and strings."""
    opened: list[re.Match[str]] = []
    for match in _TOKEN.finditer(code):
        token = match[0][-1]
        innermost = opened[-1][0] if opened else ""
        if token in PARTNERS:
            opened.append(match)
        elif token == ";":
            if innermost in ("(", "[") and not _closes_later(code, match.end(), innermost):
                return opened[-1].end() - 1
        elif innermost[-1:] == _OPENERS[token]:
            opened.pop()
        else:
            return opened[-1].end() - 1 if token == "}" and opened else match.start()
    return opened[-1].end() - 1 if opened else None


def _closes_later(code: str, offset: int, opener: str = "(") -> bool:
    """Return whether the rest closes one bracket more than it opens, as after a `;` in a macro's arguments."""
    rest = code[offset : offset + 2000]
    depth = 0
    for character in rest:
        depth += (character == opener) - (character == PARTNERS[opener])
        if depth < 0:
            return True
    return False


def _first_branches(code: str) -> str:
    """Blank the `#else` and `#elif` branches, each of which may open what the first has opened."""
    parts, position = [], 0
    in_else: list[bool] = []
    for match in _CONDITIONAL.finditer(code):
        part = code[position : match.end()]
        parts.append(blank(part, " ") if any(in_else) else part)
        position = match.end()
        if match[1] == "if":
            in_else.append(False)
        elif in_else:
            in_else[-1:] = [True] if match[1] == "el" else []
    return "".join((*parts, code[position:]))


def _is_an_excerpt(piece: Piece, code: str, offset: int) -> bool:
    """Return whether an example is cut short on purpose, or its file has a habit of splitting code."""
    if code[offset] not in "{}":
        return code.rstrip().endswith(("...", "…")) and ";" not in code[offset:]
    if code[offset] == "{" and not piece.language and _ends_inside(code, offset):
        return True
    if code[offset] == "}" and not code[offset + 1 :].strip(" \n;") and "{\n" not in code:
        return True  # it ends what the text above began
    if re.search(r"\.\.\.|…|snip", piece.text) or code.rstrip().endswith("{") or code.lstrip().startswith("}"):
        return True
    return _unbalanced_examples(piece.file) > 1


def _ends_inside(code: str, offset: int) -> bool:
    """Return whether all that follows a brace is indented further than its line."""
    lines = code[code.rfind("\n", 0, offset) + 1 :].expandtabs().split("\n")
    first, *rest = (len(line) - len(line.lstrip()) for line in lines if line.strip())
    return all(indentation > first for indentation in rest)


@memoized
def _unbalanced_examples(file: DocFile) -> int:
    examples = (c_code.code_of(piece.text) for piece in file.pieces if piece.is_c)
    return sum(code.count("{") != code.count("}") for code in examples)


def _repair(code: str, text: str, start: int, end: int, offset: int) -> str | None:
    """Return the line with a parenthesis more or less, where there is only one place for it."""
    line = code[start:end]
    if code[offset] == "(" and line.count("(") == 1 and line.endswith(";") and not re.search("[{};]", line[:-1]):
        return f"{text[start : end - 1]});"
    if code[offset - 1 : offset + 2] == "));" and line.count("(") <= 1:
        return text[start:offset] + text[offset + 1 : end]
    return None


def _check_sentences(piece: Piece) -> Iterator[Finding]:
    if piece.text.count("(") == piece.text.count(")") or "…" in piece.text:
        return
    text = _without_innocent(piece.text)
    opened, stray = [], []
    for match in re.finditer(r"[()]", text):
        if match[0] == "(":
            opened.append(match.start())
        elif opened:
            opened.pop()
        else:
            stray.append(match.start())
    points = {match.end() - 1 for match in _POINT.finditer(text)}
    unmatched = sorted({*opened, *stray} - points)
    has_interval = (text.count("[") - text.count("]")) * (len(opened) - len(stray)) < 0  # as `[a[i], b[i])`
    if unmatched and not has_interval and not _neighbour_balances(piece):
        offset = unmatched[0]
        yield piece.finding(DefectKind.BRACKETS, (offset, offset + 1), _message(text[offset]))


def _without_innocent(text: str) -> str:
    return hide(_INNOCENT, hide(_CLOSED, hide(_CLOSED, text)))


def _neighbour_balances(piece: Piece) -> bool:
    """Return whether a remark in parentheses goes on in a paragraph nearby."""
    around = piece.file.text[max(piece.start - 600, 0) : piece.start], piece.file.text[piece.end : piece.end + 600]
    if piece.text.count("(") > piece.text.count(")"):
        return _closes_later(_without_innocent(around[1]), 0)
    return _closes_later(_without_innocent(around[0])[::-1].translate(str.maketrans("()", ")(")), 0)


def _message(bracket: str) -> str:
    return f"This “{bracket}” is never closed." if bracket in PARTNERS else f"This “{bracket}” closes nothing."
