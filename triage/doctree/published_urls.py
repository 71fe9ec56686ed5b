"""From a file to the page on which readers see it."""

from pathlib import PurePosixPath
from urllib.parse import quote

from triage.doctree.document import CODE, PLAIN_TEXT
from triage.doctree.tree import DocTree
from triage.sources import Source

PAGE_SUFFIXES = (".rst", ".md")  # each such file is a page of its own


def published_url(source: Source, tree: DocTree | None, path: str, anchor: str | None = None) -> str | None:
    """Return the URL at which readers see a file, or None if it is on no known page.

    Without the tree, an included file is on no known page.
    """
    published = source.published
    if published is None:
        return None
    if tree and (includer := tree.includes.includers.get(path)) and tree.documents[path].parser in (CODE, PLAIN_TEXT):
        path = includer.path
    books = [book for book in tree.books if path in book.paths] if tree else []
    for page, root in published.pages.items():
        book = next((book for book in books if book.root == root), None)
        if book and tree and anchor:
            # Equal titles are counted through the whole page, not only through their file.
            lines = {heading.line for heading in tree.documents[path].headings if anchor in heading.anchors}
            ids = book.generated_ids.items()
            anchor = next((name for name, line in ids if line.number in lines and line.path == path), anchor)
        if book or root == path:
            return _url(published.url, page, anchor)
    if not published.pages and path.startswith(published.root) and path.endswith(PAGE_SUFFIXES):
        return _url(published.url, str(PurePosixPath(path.removeprefix(published.root)).with_suffix(".html")), anchor)
    return None


def _url(base: str, page: str, anchor: str | None) -> str:
    return f"{base.rstrip('/')}/{quote(page)}" + (f"#{quote(anchor, safe=':')}" if anchor else "")
