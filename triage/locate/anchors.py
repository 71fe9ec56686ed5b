"""Find what a link's fragment or a symbol's name stands for."""

import re

from triage.doctree.index import Index, Span
from triage.doctree.markup import plain
from triage.locate.clues import Search, with_included

_MANGLED = re.compile(r"_CPPv\dN?(\d{1,3})(\w+)")  # Sphinx's id of a C++ declaration


def anchor_spans(fragment: str, paths: list[str], search: Search) -> list[Span]:
    """Within the page's files if it is there, else wherever it went."""
    index = search.index
    for book in search.tree.books:
        if book.root in paths and (line := book.generated_ids.get(fragment)):
            return with_included(index, [index.under(*line)])
    mangled = _MANGLED.match(fragment)
    name = mangled[2][: int(mangled[1])] if mangled else fragment.lower()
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
    """Where a name is defined. Of `a::b::c`, the longest tail that is known counts, and `c` alone only under `b`."""
    names = name.lower().split("::")
    for first in range(max(len(names) - 1, 1)):
        if spans := index.symbols.get("::".join(names[first:])):
            return spans
    if len(names) == 1:
        return []
    spans = index.symbols.get(names[-1], [])
    owned = [span for span in spans if names[-2] in _heading(span, index).lower().rpartition(" > ")[0]]
    return owned or spans


def _heading(span: Span, index: Index) -> str:
    document = index.documents[span.path]
    return f"{span.path} {document.outline[document.index_at(span.start)].heading} > "
