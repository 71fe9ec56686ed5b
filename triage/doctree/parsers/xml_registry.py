"""XML, as API registries use it: an element with a name is an entry."""

import re
from collections.abc import Iterator

from triage.doctree.parsers.outline import ENTRY, Declaration, Heading, LineCounter, tidy

# An element that opens a line and holds others, named by an attribute or by its first child.
_ENTRY = re.compile(
    r"\n[ \t]*+<(?=\w)(?:(?>[^<>\n]*? name=\"([^\"\n]++)\")[^<>\n]*+(?<!/)>(?=\n)"
    r"|[^<>\n]*+(?<!/)>\n[ \t]*+<proto>.{0,200}?<name>(\w++))"
)
_NAME = re.compile(r" name=\"(\w++)\"[^<>\n]{0,200}/>|<type\b.{0,200}?<name>(\w++)</name>;")


def headings(text: str) -> Iterator[Heading]:
    line_at = LineCounter(text)
    return (Heading(line_at(match.start()) + 1, ENTRY, tidy(match[1] or match[2])) for match in _ENTRY.finditer(text))


def declarations(text: str) -> Iterator[Declaration]:
    line_at = LineCounter(text)
    return (Declaration(line_at(match.start()), "symbol", match[1] or match[2]) for match in _NAME.finditer(text))
