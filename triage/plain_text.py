"""Source text as a reader sees it, so that pasted text can be compared with it."""

import re
from collections.abc import Iterator

_MARKUP = re.compile(
    r"""https?://[^\s\[\]<>()]++
    | \[(?:code|api|apidef|eq|keyword|source)\b[^\[\]\n]*+\]
    | \[\[[\w:.-]++\]\]
    | <<[^<>,\n]{1,100}+,
    | \{(?:nbsp|zwsp|note|endnote|blank|empty)\}
    | _(?<=[a-z\d]_)[A-Z]++\} | _anchor\}
    | \n(?:ifdef|ifndef|endif)::[\w,+]*+
    | \ninclude::.*
    | footnote:
    | :(?:ref|doc|term|code|math|cpp:\w++|c:\w++):(?=`)
    | @(?:brief|param|returns?|note|see|warning|p)\b(?:\ ?\[[a-z,\ ]++\])?
    | &\#?\w++; | </?(?:a|b|i|em|br|code|sub|sup|name|type|param|proto|member)>
    """,
    re.VERBOSE,
)
WORD = re.compile(r"[^\W_]++(?:_++[^\W_]++)*+")


def without_markup(text: str) -> str:
    """Return the text with spaces in place of the markup that would read as words. Offsets are kept."""
    return _MARKUP.sub(lambda match: " " * len(match[0]), text)


def plain(text: str) -> str:
    """Return the lower-case words with one space between them, which is the same for rendered text and its source."""
    return " ".join(WORD.findall(without_markup(text))).lower()


def word_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the words of `plain`, each with its start and end in the text."""
    return ((match[0].lower(), *match.span()) for match in WORD.finditer(without_markup(text)))
