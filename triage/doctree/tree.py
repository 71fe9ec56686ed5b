"""The docs at one commit."""

from collections.abc import Iterable
from functools import cached_property

from triage.doctree.book import Book, Includes
from triage.doctree.document import CODE, PLAIN_TEXT, SEPARATOR, DocSection, Document
from triage.doctree.index import Index


class DocTree:
    def __init__(self, commit: str, documents: Iterable[Document]) -> None:
        self.commit = commit
        self.documents = {document.path: document for document in documents}

    @cached_property
    def sections(self) -> list[DocSection]:
        return [self.adopted(section) for document in self.documents.values() for section in document.sections]

    @cached_property
    def includes(self) -> Includes:
        return Includes(self.documents)

    @cached_property
    def books(self) -> list[Book]:
        return self.includes.books()

    @cached_property
    def index(self) -> Index:
        return Index(self.documents, self.includes)

    def section_at(self, path: str, line: int) -> DocSection:
        document = self.documents[path]
        return self.adopted(document.sections[document.index_at(line)])

    def adopted(self, section: DocSection) -> DocSection:
        """Return a section of an included header or example under the heading and anchor of the including section."""
        includer = self.includes.includers.get(section.path)
        if not includer or self.documents[section.path].parser not in (CODE, PLAIN_TEXT):
            return section
        document = self.documents[includer.path]
        parent = document.outline[document.index_at(includer.number)]
        return section._replace(heading=parent.heading + SEPARATOR + section.heading, anchors=parent.anchors)
