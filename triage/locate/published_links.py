"""Evidence: links to the published docs."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from triage.doctree.history import follow, former_paths
from triage.doctree.index import Span
from triage.doctree.postings import Scores
from triage.doctree.published import PAGE_SUFFIXES
from triage.locate.anchors import anchor_spans, symbol_spans
from triage.locate.clues import Clue, Search
from triage.locate.report import Link, Report
from triage.sources import Source

IN_PASSING = 0.02  # a glossary link, or one that came along with pasted text


def page_of(link: Link, source: Source) -> str | None:
    """The page's path within the source's site; None for a link to elsewhere."""
    for prefix in source.published.prefixes if source.published else ():
        if match := _prefix(prefix).match(link.address):
            page = link.address[match.end() :]
            return f"{page}index.html" if page.endswith("/") else re.sub(r"(?<=\.html)\w+$", "", page)
    return None


def clues(report: Report, search: Search) -> Iterator[Clue]:
    for link in report.links:
        if page := page_of(link, search.docs.source):
            yield from _clues(link, page, search)


def is_published(search: Search) -> Scores:
    """Where the site is built from a few root files, 1 for the blocks that they take in."""
    published = search.docs.source.published
    roots = set(published.pages.values()) if published else set()
    paths = {path for book in search.tree.books if book.root in roots for path in book.paths}
    return np.array([path in paths for path in search.index.paths], float)[search.index.file]


def _clues(link: Link, page: str, search: Search) -> Iterator[Clue]:
    name = posixpath.basename(page)
    paths = _files_of(page, search)
    if link.fragment and (spans := anchor_spans(link.fragment, paths, search)):
        in_passing = link.quoted or (link.label[:1].islower() and not _is_section(spans[0], search))
        yield Clue(f"links to #{link.fragment}", spans, IN_PASSING if in_passing else 1)
    elif not paths and (spans := symbol_spans(_generated_for(name), search.index)):
        yield Clue(f"links to {name}", spans)
    if paths:
        yield Clue(f"links to {name}", [search.index.whole(path) for path in paths], 0.3 if link.fragment else 1)


def _files_of(page: str, search: Search) -> list[str]:
    """The files that make up a page, wherever they have moved since."""
    published, mirror, commit = search.docs.source.published, search.docs.mirror, search.tree.commit
    assert published and mirror
    roots = {_key(name): root for name, root in published.pages.items()}
    if root := roots.get(_key(page)):
        return sorted(path for book in search.tree.books if book.root == root for path in book.paths)
    if published.pages:
        return []
    stem = published.root + posixpath.splitext(page)[0]
    present = search.tree.documents
    if exact := [stem + suffix for suffix in PAGE_SUFFIXES if stem + suffix in present]:
        return exact
    known = sorted(path for path in (*present, *former_paths(mirror, commit)) if path.endswith(PAGE_SUFFIXES))
    namesakes = [path for path in known if _key(path) == _key(page)]
    meant = [path for path in namesakes if posixpath.splitext(path)[0] == stem] or namesakes
    return list(dict.fromkeys(heir for path in meant for heir in follow(mirror, path, commit) if heir in present))


def _key(path: str) -> str:
    return re.sub(r"[-_]", "", posixpath.splitext(posixpath.basename(path))[0].lower())


def _generated_for(name: str) -> str:
    """The symbol that a reference page is named after. Doxygen writes `struct` before it, and _a for A."""
    stem = posixpath.splitext(name)[0]
    if mangled := re.fullmatch(r"(?:struct|class|union)(\w+)", stem):
        return re.sub(r"_(.)", r"\1", mangled[1])
    return stem


def _is_section(span: Span, search: Search) -> bool:
    document = search.tree.documents[span.path]
    return document.outline[document.index_at(span.start)].start_line == span.start


@cache
def _prefix(prefix: str) -> re.Pattern[str]:
    return re.compile("[^/]+".join(map(re.escape, prefix.split("*"))), re.IGNORECASE)
