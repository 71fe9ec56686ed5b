"""Evidence: links to the published docs."""

import posixpath
import re
from collections.abc import Iterator

from triage.doctree.document import ASCIIDOC, CODE
from triage.doctree.index import Index, Span
from triage.doctree.published_urls import PAGE_SUFFIXES
from triage.git.history import former_paths
from triage.locate.anchors import anchor_spans, symbol_spans
from triage.locate.clues import Aim, Clue, Search
from triage.locate.issue_parts import Report, ReportLink
from triage.sources import Source

IN_PASSING = 0.02  # a glossary link, or one that came along with pasted text
FRONT_PAGE = "index.html"  # a link to it means the docs as a whole
DOXYGEN_PAGE = re.compile(r"(?:struct|class|union|namespace|group__)(\w+)|(\w+_8\w+)")
_DOXYGEN_GROUP = re.compile(r"\.\. doxygengroup:: *(\w+)")


def page_of(link: ReportLink, source: Source) -> str | None:
    """Return the linked page's path within the source's site, or None for a link to elsewhere."""
    page = source.published.page_of(link.address) if source.published else None
    if page is None:
        return None
    return f"{page}index.html" if page.endswith("/") else re.sub(r"(?<=\.html)\w+$", "", page)


def page_clues(report: Report, search: Search) -> Iterator[Clue]:
    """Yield a clue for each published page that the report links to, however many links lead to it."""
    source = search.docs.source
    chosen = {page_of(link, source) for link in report.links if not link.quoted} - {FRONT_PAGE}
    for page in dict.fromkeys(filter(None, (page_of(link, source) for link in report.links))):
        if spans := [span for path in _files_of(page, search) for span in _shown_by(path, search.index)]:
            aim: Aim = "page" if page in chosen else None
            lines = sum(span.end - span.start + 1 for span in spans)
            yield Clue(f"links to {posixpath.basename(page)}", spans, aim=aim, lines=lines)


def anchor_clues(report: Report, search: Search) -> Iterator[Clue]:
    for link in report.links:
        if not (page := page_of(link, search.docs.source)):
            continue
        name, paths = posixpath.basename(page), _files_of(page, search)
        if link.fragment and (spans := anchor_spans(link.fragment, paths, search)):
            in_passing = link.quoted or (link.label[:1].islower() and not _is_section(spans[0], search))
            reason = f"links to #{link.fragment}"
            yield Clue(reason, spans, IN_PASSING) if in_passing else Clue(reason, spans, aim="part")
        elif not paths and (spans := _generated_from(name, search.index)):
            yield Clue(f"links to {name}", spans, aim=None if link.quoted else "part")


def _files_of(page: str, search: Search) -> list[str]:
    """Return the files that make up a published page, wherever they have moved since."""
    published, mirror, commit = search.docs.source.published, search.docs.mirror, search.tree.commit
    assert published and mirror
    present, name = search.tree.documents, _key(page)
    roots = {_key(name): root for name, root in published.pages.items()}
    if root := roots.get(name):
        return sorted(path for book in search.tree.books if book.root == root for path in book.paths)
    if published.pages:  # any other page is a document of its own, such as an extension
        return [path for path, file in present.items() if file.parser is ASCIIDOC and _key(path) == name]
    stem = published.root + posixpath.splitext(page)[0]
    if exact := [stem + suffix for suffix in PAGE_SUFFIXES if stem + suffix in present]:
        return exact
    known = sorted(path for path in (*present, *former_paths(mirror, commit)) if path.endswith(PAGE_SUFFIXES))
    namesakes = [path for path in known if _key(path) == name]
    meant = [path for path in namesakes if posixpath.splitext(path)[0] == stem] or namesakes
    return list(dict.fromkeys(heir for path in meant for heir in search.today(path)))


def _shown_by(path: str, index: Index) -> list[Span]:
    """Return a file's lines, and those of the headers' groups that it has Sphinx show."""
    groups = _DOXYGEN_GROUP.findall(index.documents[path].text) if path.endswith(".rst") else []
    spans = (span for group in groups for span in index.anchors.get(group.lower(), []))
    return [index.whole(path), *(span for span in spans if index.documents[span.path].parser is CODE)]


def _key(path: str) -> str:
    return re.sub(r"[-_]", "", posixpath.splitext(posixpath.basename(path))[0].lower())


def _generated_from(name: str, index: Index) -> list[Span]:
    """Return what a generated reference page describes: a symbol, or one of Doxygen's types, groups and files."""
    stem = posixpath.splitext(name)[0]
    if doxygen := DOXYGEN_PAGE.fullmatch(stem):
        # Doxygen writes _a for A, __ for _ and _8 for a dot.
        stem = re.sub(r"_(.)", r"\1", (doxygen[1] or doxygen[2]).replace("_8", "."))
    files = [index.whole(path) for path in index.paths if posixpath.basename(path) == stem]
    return files or symbol_spans(stem, index) or index.anchors.get(stem.lower(), [])


def _is_section(span: Span, search: Search) -> bool:
    document = search.tree.documents[span.path]
    return document.outline[document.index_at(span.start)].start_line == span.start
