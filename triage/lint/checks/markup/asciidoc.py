"""AsciiDoc: pair the marks of a paragraph as Asciidoctor does, and report those that are left over."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from triage.doctree.blocks import BlockKind
from triage.lint.checks.markup.patterns import find_slips, slip
from triage.lint.inline import ASCIIDOC_PASSTHROUGH, HIDDEN, URL, blank, hide
from triage.lint.pieces import Finding, Piece

_OPAQUE = re.compile(
    rf"\\\+\+?|{ASCIIDOC_PASSTHROUGH}|{URL}|(?<!\w)\\[*`]|\\[_#{{}}<]|\[\[[^\]]{{1,200}}+\]\]"
    r"|(?<![^\s])[A-Za-z]++`'|``[^`']{1,100}+''|\(`\)",  # an apostrophe, old quotes, and the mark itself
    re.DOTALL,
)
_BULLET = re.compile(r"^[ \t]*+(?:\*++|\.++|-)(?=[ \t])", re.MULTILINE)
_ITEM = re.compile(r"^[ \t]*+(?:\*++|\.++|-|\d++\.)[ \t]", re.MULTILINE)
_SEPARATOR = re.compile(r"separator=\"?(.)")
_ROLE = r"(?:\[[^\[\]]{1,100}+\])?"


def _pair(mark: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of a doubled mark, which works anywhere, and of a single one, which works around words."""
    not_after = r"\w;:}<>" if mark == "_" else r"\w;:}"
    mark = re.escape(mark)
    doubled = rf"({_ROLE}{mark}{mark})(.{{1,1500}}?)({mark}{mark})"
    single = rf"(?<![{not_after}])({_ROLE}{mark})(\S|\S.{{0,1500}}?\S)({mark})(?!\w)"
    return re.compile(doubled, re.DOTALL), re.compile(single, re.DOTALL)


_PAIRS = {mark: _pair(mark) for mark in "*`_#"}  # in Asciidoctor's order
_CURVED_QUOTES = re.compile(r"([\"'])`(\S.{0,500}?)`\1", re.DOTALL)
_LEFT_OVER = (
    slip(
        r"\[(?:code|api|keyword|apidef|eq)\]#[^\s#\x01]*+", "This role's “#” has no partner that closes it.", mark="]#"
    ),
    slip(
        r"(?<![^\s`\x01])[^\s`\x01]*+`[^\s\x01]*+",
        "This “`” has no partner, or stands where it cannot open or close code.",
        mark="`",
    ),
    slip(r"(?<![^\s(])_[a-zA-Z]\w*+(?<!_)", "This “_” opens italics that are never closed.", mark="_"),
    slip(
        r"(?<![^\s(])[^\W_]\w*?_(?![^\s.,;:)-]|\s++(?:prefix|and|or)\b)",
        "This “_” closes italics that were never opened.",
        mark="_",
    ),
    slip(
        r"(?<![^\s(])_[a-zA-Z]\w*?_(?=[a-zA-Z]\b)\w",
        "Italics within a word need two underscores on each side.",
        mark="_",
    ),
    slip(
        r"(?<![^\s(])\*[A-Za-z]\w*+(?![\w*),;\[]| [\x01=])", "This “*” opens bold text that is never closed.", mark="*"
    ),
    slip(r"(?<![^\s(])\w{3,}+(?:\(\))?#(?![^\s.,;:)])", "This “#” closes a role that was never opened.", mark="#"),
)
_NO_OPENING_BRACE = slip(r"(?<![^\s(])([A-Za-z_]\w{3,}+)\}", "This attribute lacks its “{”.", r"{\1}")
_MISTYPED = (
    slip(
        r"(?<![^\s(])_[a-z]++(?:_[a-z]++)++(?=\s(?:[^_]|\B_\B){0,300}?\s_[a-z])",
        "These italics are never closed.",
        r"\g<0>_",
        mark="_",
    ),
    slip(r"\[(?:code|api)\]#[^\s#\[]++(?=[^#]{0,500}?\[(?:code|api)\]#)", "This role is never closed.", mark="]#"),
    slip(
        r"(?<![\w\\$^])\{([A-Za-z_]\w{2,}+)(?:[)\]`*]|(?=[\s.,]|$))(?![^{]*\})",
        "This attribute lacks its “}”.",
        r"{\1}",
        mark="{",
    ),
    slip(
        r"(?<![<\w])<([A-Za-z][\w:.-]++(?:,[^<>]{1,200}+)?>>)(?!>)",
        "This cross-reference lacks a “<”.",
        r"<<\1",
        mark=">>",
    ),
    slip(
        r"(?<!<)(<<[A-Za-z][\w:.-]++(?:,[^<>]{1,200}+)?>)(?!>)", "This cross-reference lacks a “>”.", r"\1>", mark="<<"
    ),
    slip(r"(?<![<\w])<<[A-Za-z][\w:.-]++,(?![\s\S]*>)", "This cross-reference is never closed.", mark="<<"),
    slip(r"\[(code|api)\]([A-Za-z][\w:()]*+#)", "This role lacks its first “#”.", r"[\1]#\2", mark="#"),
    slip(r"(?<![\[\w.])(code|api)\]#", "This role lacks its “[”.", r"[\1]#", mark="]#"),
    slip(r"\[(code|api)#(?=\w+#)", "This role lacks its “]”.", r"[\1]#", mark="#"),
)
_LINES = (
    slip(r"^(include::[^\[\n]++\[[^\[\]\n]*+\])\[\]$", "This include has two lists of attributes.", r"\1", mark="::"),
    slip(r"^(include|ifdef|ifndef|endif):([^:\s\[]*+\[.*\])$", "A directive needs two colons.", r"\1::\2", mark="]"),
    slip(r"^(include::[^\s\[]++)$", "This include lacks its “[]”.", r"\1[]", mark="::"),
    slip(r"^(\[\[[\w:.-]++\])$", "This anchor lacks a “]”.", r"\1]", mark="[["),
    slip(r"\A(={2,6})(?=[A-Z]\w+ )", "A heading needs a space after its “=”.", r"\1 ", mark="=="),
    slip(r"(?<=[^\]\n]\n)={2,6} \w.*", "A heading needs a blank line above it.", mark="=="),
    slip(r"\A(?:-{4,}|\.{4,}|/{4,})$|^----$|^\|={3,}$", "This block is never closed."),
)
_CODE_SPAN = re.compile(r"`[^`]{1,500}+`|\]#[^#]{1,500}+#")


def check(piece: Piece) -> Iterator[Finding]:
    if piece.kind is BlockKind.PROSE:
        yield from find_slips(piece, piece.text, _LINES)
    elif piece.kind is BlockKind.MARKUP:
        yield from find_slips(piece, piece.text, _LINES[:1])
    if not piece.is_text or not re.search(r"[*`_#{}<]", piece.text):
        return
    text = hide(_OPAQUE, piece.text)
    starts = [match.start() for match in _ITEM.finditer(text)]
    if piece.kind is BlockKind.TABLE:
        starts = sorted(starts + [match.start() for match in re.finditer(rf"(?<!\\){_separator(piece)}", text)])
    text = hide(_BULLET, text, " ")
    for start, end in pairwise((0, *starts, len(text))):
        yield from _check_paragraph(piece, text[start:end], start)


def _separator(piece: Piece) -> str:
    """Return the pattern of what starts a cell, which the line above a table may set."""
    text = piece.file.text
    fence = text.rfind("\n|===", 0, piece.start + 4)
    setting = _SEPARATOR.search(text, max(fence - 200, text.rfind("\n\n", 0, max(fence, 0)), 0), max(fence, 0))
    return re.escape(setting[1] if setting else "|")


def _check_paragraph(piece: Piece, text: str, offset: int) -> Iterator[Finding]:
    """One slip upsets the pairing of the marks after it, so only the first is reported."""
    slips = (_NO_OPENING_BRACE, *_MISTYPED) if text.count("}") > text.count("{") else _MISTYPED
    mistyped = find_slips(piece, hide(_CODE_SPAN, text) if "}" in text else text, slips, offset)
    left_over = filter(_is_meant, find_slips(piece, unpaired(text), _LEFT_OVER, offset))
    return islice(chain(mistyped, left_over), 1)


def _is_meant(finding: Finding) -> bool:
    """Return whether a mark is meant as one. In a suffix such as `_sat`, or a pointer such as `*ptr`, it is not."""
    word = finding.file.text[finding.start : finding.end]
    if re.match(r"\s++(?:suffix|modifier|postfix)", finding.file.text[finding.end : finding.end + 20]):
        return False
    if re.fullmatch(r"\*[a-z]+", word):
        return f"{word}*" in finding.file.text
    is_one_word = re.fullmatch(r"_[a-z]+|[a-zA-Z]+_|[A-Z_]+", word)
    return not is_one_word or f"_{word.strip('_')}_" in finding.file.text


def unpaired(text: str) -> str:
    """Return the text with only those marks that do not work."""
    for mark, patterns in _PAIRS.items():
        if mark == "`":
            text = _CURVED_QUOTES.sub(r"  \2  ", text)
        for pattern in patterns if mark in text else ():
            text = pattern.sub(_without_marks, text)
    return text


def _without_marks(match: re.Match[str]) -> str:
    """Any mark may be meant as it is in code. One that opens more code shows that the first was never closed."""
    opening, inside, closing = match.groups()
    if closing[0] in "`#":
        inside = re.sub(r"[_*]" if "]#" in inside else r"[^`\n]", HIDDEN, inside)
    return blank(opening) + inside + blank(closing)
