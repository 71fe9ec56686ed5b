"""C and C++: a doc comment and the declaration under it are an entry, within Doxygen's groups."""

import re
from collections.abc import Iterator
from functools import lru_cache

from triage.doctree.outline import ENTRY, Heading, LineCounter, Mark, tidy

_COMMENT = re.compile(r"\n(?:/\*[*!](?![</])[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//[/!](?!<).*(?:\n//[/!].*)*+)")
_GROUP = re.compile(r"[@\\](?:defgroup|addtogroup)[ \t]+(\w+)(.*)")
_NOISE = re.compile(r"#\s*(?!define|\s).*|//.*|\b(?:[A-Z_]{4,}|__attribute__) ?\(.*\)\n|template ?<[^\n]*?>\s")
_DECLARATION = re.compile(
    r"#\s*define\s+(\w+)|\b(?:struct|class|enum|union)\s+(?:class\s+)?(\w++)(?=\s*+[{:])|\b(\w++)\s*+[(;=]"
)
_TYPEDEF_NAME = re.compile(r"\n\} ?(\w+);")
_MEMBER = re.compile(r"^[ \t]++(?:[\w:*]++ ++){0,4}\*?(\w++)[^\n/(]{0,200}+/[/*][/*!]<", re.MULTILINE)
_DECLARED = re.compile(
    r"^[ \t]*+(?:(?:struct|class|enum class|enum|using) (\w++)|(?!return)(?:[\w:<>,*&]++ ){1,6}[*&]?(\w++)\()",
    re.MULTILINE,
)
_LOOKAHEAD = 400  # characters after a comment in which its declaration is sought


def headings(text: str) -> Iterator[Heading]:
    text = f"\n{text}"
    line_at = LineCounter(text)
    for comment in _COMMENT.finditer(text):
        if "group" in comment[0] and (group := _GROUP.search(comment[0])):
            yield Heading(line_at(comment.start()), 1, tidy(group[2].removesuffix("*/")) or tidy(group[1]), (group[1],))
        elif name := _declared_in(text[comment.end() : comment.end() + _LOOKAHEAD].partition("/*")[0]):
            yield Heading(line_at(comment.start()), ENTRY, tidy(name))


def marks(text: str) -> Iterator[Mark]:
    line_at = LineCounter(text)
    entries = {heading.title for heading in headings(text)}
    for pattern in (_MEMBER, _DECLARED, _TYPEDEF_NAME):
        for match in pattern.finditer(text):
            if (name := match[match.lastindex or 0]) not in entries:
                yield Mark(line_at(match.end()), "symbol", name)


@lru_cache(1 << 11)  # the next version of a file has nearly the same declarations
def _declared_in(code: str) -> str | None:
    match = _DECLARATION.search(_NOISE.sub("", code))
    return match[match.lastindex or 0] if match else None
