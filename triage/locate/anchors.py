"""Find what a link's fragment or a symbol's name stands for."""

import re

from triage.doctree.index import Index, Span
from triage.locate.clues import Search, with_included
from triage.plain_text import plain

MAX_QUALIFIERS = 8
_MANGLED = re.compile(r"_CPPv\d(?:I\w{0,80}?E)?(NK?)?(?=[1-9])")  # how Sphinx's id of a C++ declaration starts
_LENGTH = re.compile(r"\d{1,3}")


def anchor_spans(fragment: str, paths: list[str], search: Search) -> list[Span]:
    """Return the lines that a link's fragment names: in the page's files if it is there, or else wherever it went."""
    index = search.index
    for book in search.tree.books:
        if book.root in paths and (line := book.generated_ids.get(fragment)):
            return with_included(index, [index.under(*line)])
    name = (_demangled(fragment) or fragment).lower()
    uncounted = re.sub(r"[-_]\d+$", "", name)
    candidates = (
        index.anchors.get(name, []),
        index.titles.get(plain(re.sub(r"[-_]", " ", uncounted)), []),
        [index.whole(path) for path in index.paths if path.lower().rpartition("/")[2].startswith(f"{name}.")],
        symbol_spans(name, index),
    )
    on_page = ([span for span in spans if span.path in paths] for spans in candidates)
    return with_included(index, next(filter(None, (*on_page, *candidates)), []))


def symbol_spans(name: str, index: Index) -> list[Span]:
    """Return where a name is defined. Of `a::b::c` the longest known tail counts, and `c` alone only under `b`."""
    names = name.lower().split("::")[-MAX_QUALIFIERS:]
    for first in range(max(len(names) - 1, 1)):
        if spans := index.symbols.get("::".join(names[first:])):
            return spans
    if len(names) == 1 or names[0] == "std":  # the docs' `free` is not the standard library's
        return []
    spans = index.symbols.get(names[-1], [])
    owned = [span for span in spans if names[-2] in _heading(span, index).lower().rpartition(" > ")[0]]
    return owned or spans


def _demangled(fragment: str) -> str:
    """Return the C++ name in a mangled fragment, in which each name follows its length, or else nothing."""
    if not (start := _MANGLED.match(fragment)):
        return ""
    names: list[str] = []
    position = start.end()
    while (start[1] or not names) and (length := _LENGTH.match(fragment, position)):
        position = length.end() + int(length[0])
        names.append(fragment[length.end() : position])
    return "::".join(names)


def _heading(span: Span, index: Index) -> str:
    document = index.documents[span.path]
    return f"{span.path} {document.outline[document.index_at(span.start)].heading} > "
