"""reStructuredText: inline markup that docutils would not recognise, short underlines and mistyped directives."""

import re
from collections.abc import Iterator

from triage.doctree.blocks import BlockKind
from triage.lint.checks.markup.patterns import find_slips, slip
from triage.lint.defects import DefectKind
from triage.lint.inline import hide
from triage.lint.pieces import Finding, Piece

# Inline markup starts after a space or an opening mark, and ends before a space or a punctuation mark.
_START = r"(?:(?<![^\s\-:/'\"<(\[{|*])|(?<=[^\0-\x7f]))"
_END = r"(?=[\s\-.,:;!?\\/'\")\]}>|*]|[^\0-\x7f]|\Z)"
_LITERAL = re.compile(rf"{_START}``(?=\S)(?:(?!``).){{1,1000}}+(?<=\S)```?{_END}", re.DOTALL)
_INTERPRETED = re.compile(rf"{_START}(?::[\w:+-]+:|_)?`(?=[^\s`])[^`]{{1,1000}}+(?<=\S)`(?:__?|:[\w:]+:)?{_END}")
_ESCAPED = re.compile(r"\\`")
_ROLES = "ref|doc|numref|term|math|code|class|func|meth|cpp:[a-z]+"
_DIRECTIVES = (
    "note|warning|tip|important|code-block|code|rubric|seealso|image|figure|literalinclude|include|toctree|list-table"
)
_MISTYPED = (
    slip(rf"(?<![\w:]):({_ROLES})(?=`\w)", "This role lacks its second colon.", r":\1:"),
    slip(rf"(?<![\w:`-])({_ROLES}):(?=`\w)", "This role lacks its first colon.", r":\1:"),
    slip(rf":({_ROLES}): (?=`\w)", "No space may stand between a role and its text.", r":\1:"),
    slip(r":(?:ref|doc):`[^`<>]++<[^`<>]++`", "This role's target lacks its “>”."),
    slip(r"(?<![\w`:])(`[^`<>]{1,200}+(?<=\s)<https?://[^`<>\s]++>`)(?!_)", "This link lacks its “_”.", r"\1_"),
    slip(r"(?<![\w`:])(`[^`<>]{1,200}+)(?<=\S)(<https?://[^`<>\s]++>`_)", "A link needs a space before “<”.", r"\1 \2"),
    slip(r"\[[^\[\]\n]{2,200}+\]\((?:https?://|\.{1,2}/)[^()\s]++\)", "This link is Markdown, not reStructuredText."),
    slip(rf"^( *)\.\.({_DIRECTIVES})::", "A directive needs a space after “..”.", r"\1.. \2::"),
    slip(rf"(?<=[\w.:]\n)\.\. (?:{_DIRECTIVES})::", "A directive needs a blank line above it."),
    slip(r"^ *```\w*$", "This fence is Markdown, not reStructuredText."),
)
_LEFT_OVER = (
    slip(
        r"(?<![^\s`\x01])[^\s`\x01]*+`[^\s\x01]*+",
        "This “`” has no partner, or stands where it cannot open or close markup.",
    ),
)
_COMMENTED_OUT = (
    slip(rf"\.\. ({_DIRECTIVES}):(?!:)", "With one colon this directive is a comment, and is not shown.", r".. \1::"),
)
_UNDERLINED = re.compile(r"\A(\S.*+)\n(([=~^*#\"+-])\3{2,}+)$", re.MULTILINE)
_NO_BLANK_LINE = re.compile(r"\.\. code(?:-block)?::.*+\n(?: ++:.*+\n)*+\Z")


def check(piece: Piece) -> Iterator[Finding]:
    if piece.kind is BlockKind.COMMENT:
        yield from find_slips(piece, piece.text.partition("\n")[0], _COMMENTED_OUT)
    elif piece.kind is BlockKind.CODE:
        if _NO_BLANK_LINE.search(piece.file.text[max(piece.start - 300, 0) : piece.start]):
            first_line = piece.text.partition("\n")[0]
            message = "Code needs a blank line after its directive."
            yield piece.finding(DefectKind.MARKUP, (0, len(first_line)), message, f"\n{first_line}")
    elif piece.is_text:
        yield from _check_underline(piece)
        found = list(find_slips(piece, hide(_LITERAL, piece.text), _MISTYPED))
        if not found and not re.search(r"^ *\+[-=]{3}", piece.text, re.MULTILINE):
            found = list(find_slips(piece, hide(_ESCAPED, hide(_INTERPRETED, hide(_LITERAL, piece.text))), _LEFT_OVER))
        yield from found


def _check_underline(piece: Piece) -> Iterator[Finding]:
    match = _UNDERLINED.match(piece.file.text[piece.start : piece.end + 200])
    if match and len(match[2]) < len(title := match[1].rstrip()):
        yield piece.finding(
            DefectKind.MARKUP, match.span(2), "This underline is shorter than its title.", match[3] * len(title)
        )
