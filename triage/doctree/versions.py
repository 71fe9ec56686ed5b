"""A source's docs through time, with the caches that make the next commit cheap."""

from collections import deque
from functools import lru_cache
from pathlib import PurePosixPath
from weakref import WeakValueDictionary

from triage.doctree.document import Document
from triage.doctree.tree import DocTree
from triage.git.mirror import Mirror, MirrorError
from triage.sources import Source

TREES_KEPT = 2
LOOSE_FILES_KEPT = 16
_PICTURES = frozenset((".svg", ".drawio", ".png", ".jpg", ".jpeg", ".gif", ".ico", ".pdf", ".eps", ".vsdx"))


class Docs:
    """A file stays parsed for as long as a kept tree holds it, or it is among the last few that were asked for."""

    def __init__(self, source: Source, mirror: Mirror | None) -> None:
        self.source = source
        self.mirror = mirror
        self._documents: WeakValueDictionary[tuple[str, str], Document] = WeakValueDictionary()
        self._loose: deque[Document] = deque(maxlen=LOOSE_FILES_KEPT)
        self._trees: dict[str, DocTree] = {}
        self._is_text = lru_cache(1 << 12)(lambda path: source.is_doc(path) and not is_picture(path))

    @property
    def mirrored(self) -> bool:
        return self.mirror is not None and self.mirror.exists

    def tree(self, commit: str | None = None) -> DocTree:
        """Return the docs at a commit, branch or tag, by default the tip.

        Raise MirrorError if there is no such tree.
        """
        if self.mirror is None:
            raise MirrorError(f"{self.source.repo} has no mirror.")
        found = self.mirror.resolve(commit) if commit else self.mirror.tip()
        if found is None:
            raise MirrorError(f"The mirror of {self.source.repo} has no commit {str(commit)[:60]!r}.")
        tree = self._trees.pop(found, None) or self._read_tree(self.mirror, found)
        self._trees = dict([*self._trees.items(), (found, tree)][-TREES_KEPT:])
        return tree

    def document(self, commit: str, path: str, known_blob: str = "") -> Document | None:
        """Return one file without reading its whole tree, or None if it is missing or is not text."""
        if self.mirror is None or is_picture(path) or not (blob := known_blob or self.mirror.blob(commit, path)):
            return None
        document = self._read(self.mirror, path, blob)
        self._loose.append(document)
        return document if document.text else None

    def _read_tree(self, mirror: Mirror, commit: str) -> DocTree:
        documents = (self._read(mirror, *file) for file in mirror.files(commit).items() if self._is_text(file[0]))
        return DocTree(commit, (document for document in documents if document.text))

    def _read(self, mirror: Mirror, path: str, blob: str) -> Document:
        document = self._documents.get((path, blob))
        if document is None:
            document = self._documents[path, blob] = Document(path, mirror.read(blob))
        return document


def is_picture(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _PICTURES
