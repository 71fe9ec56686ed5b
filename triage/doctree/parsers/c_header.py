"""C and C++: a doc comment and the declaration under it are an entry, within Doxygen's groups."""

import re
from collections.abc import Iterator
from functools import lru_cache

from triage.doctree.parsers.outline import ENTRY, Declaration, Heading, LineCounter, tidy

_COMMENT = re.compile(r"\n([ \t]*+)(?:/\*[*!](?![</])[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//[/!](?!<).*(?:\n//[/!].*)*+)")
_GROUPING = re.compile(r"[@\\](?:(?:defgroup|addtogroup)[ \t]+(\w+)([^@\\\n]*)|[{}])")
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
    current = Heading(0, 1, "")
    groups = [current]  # those that are open, within the file itself
    for comment in _COMMENT.finditer(text):
        before = current
        for match in _GROUPING.finditer(comment[0]):
            if match[1]:
                current = Heading(0, 1, tidy(match[2].removesuffix("*/")) or tidy(match[1]), (match[1],))
            elif match[0].endswith("{"):
                groups.append(current)
            elif len(groups) > 1:
                groups.pop()
                current = groups[-1]
        if current is not before:
            yield current._replace(line=line_at(comment.start()))
        elif comment[1]:  # an indented comment is a member's
            continue
        elif name := _declared_in(text[comment.end() : comment.end() + _LOOKAHEAD].partition("/*")[0]):
            yield Heading(line_at(comment.start()), ENTRY, tidy(name))


def declarations(text: str) -> Iterator[Declaration]:
    line_at = LineCounter(text)
    entries = {heading.title for heading in headings(text)}
    for pattern in (_MEMBER, _DECLARED, _TYPEDEF_NAME):
        for match in pattern.finditer(text):
            if (name := match[match.lastindex or 0]) not in entries:
                yield Declaration(line_at(match.end()), "symbol", name)


@lru_cache(1 << 11)  # the next version of a file has nearly the same declarations
def _declared_in(code: str) -> str | None:
    match = _DECLARATION.search(_NOISE.sub("", code))
    return match[match.lastindex or 0] if match else None
