"""The defects that a change adds and removes. Only what it touches, or what refers to that, is checked."""

import posixpath
from collections import Counter
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from triage.lint.asciidoc_definitions import bookshelf_of, definitions_of
from triage.lint.checkout import Checkout
from triage.lint.checks.reference.sphinx import labels_of
from triage.lint.declarations import HEADER_SUFFIXES, declarations_of, is_registry
from triage.lint.defects import Defect
from triage.lint.inline import Syntax
from triage.lint.pieces import DocFile, Piece
from triage.lint.run import check_pieces

MAX_NAMES = 300  # if a change defines or drops more, everything is checked
MIN_LINE_LIKENESS = 50  # percent, for a defect on an edited line to be the one that was there


class DefectChanges(NamedTuple):
    added: list[Defect]  # at their lines after the change
    removed: list[Defect]  # at their lines before it


def compare(base: Checkout, head: Checkout) -> DefectChanges:
    """`head` is best made by `base.at` or `base.edited`, so that the two share the files that they have in common."""
    names = _changed_names(base, head)
    old_pieces: list[Piece] = []
    new_pieces: list[Piece] = []
    for path in sorted(base.docs.keys() | head.docs.keys()):
        old, new = base.docs.get(path), head.docs.get(path)
        touched = _touched_texts(old, new) if old is not new else set()
        for file, pieces in ((old, old_pieces), (new, new_pieces)):
            pieces += _affected(file, touched, names) if file else ()
    # Clang takes seconds to read the headers, so a page's example is compiled only if it has changed.
    same = {piece.text for piece in old_pieces if piece.file.syntax is not Syntax.C}
    same &= {piece.text for piece in new_pieces}
    return _difference(base, check_pieces(base, old_pieces, same), head, check_pieces(head, new_pieces, same))


def _touched_texts(old: DocFile | None, new: DocFile | None) -> set[str]:
    """Return the text of each piece that has changed or has new neighbours. Both versions then check the same."""
    versions = [[piece.text for piece in file.pieces] if file else [] for file in (old, new)]
    before, after = (Counter(zip(["", *texts], [*texts, ""], strict=True)) for texts in versions)
    touched = {text for pair in (before - after) + (after - before) for text in pair}
    if new and new.syntax in (Syntax.RST, Syntax.MARKDOWN):  # a page's links to its own titles may be anywhere on it
        touched.update(text for texts in versions for text in texts if "`_" in text or "](#" in text)
    return touched


def _affected(file: DocFile, touched: set[str], names: set[str]) -> list[Piece]:
    if len(names) > MAX_NAMES:
        return file.pieces
    text = file.text.lower() if names else ""
    found = [name for name in names if name in text]
    if not touched and not found:
        return []
    return [
        piece for piece in file.pieces if piece.text in touched or any(name in piece.text.lower() for name in found)
    ]


def _changed_names(base: Checkout, head: Checkout) -> set[str]:
    """Return in lower case what other files may refer to, and only one of the versions has."""
    names = {_stem(path) for path in base.files.keys() ^ head.files.keys()}
    endings = (".adoc", ".asciidoc", ".asc", ".txt", ".rst", ".md", ".xml", *HEADER_SUFFIXES)
    old, new = set(base.files_named(*endings)), set(head.files_named(*endings))
    before = {(file.path, name) for file in old - new for name in _defined(base, file)}
    after = {(file.path, name) for file in new - old for name in _defined(head, file)}
    names.update(name.partition("(")[0] for _, name in before ^ after)
    names.update(_stem(file.path) + ".md#" for file in old ^ new if file.syntax is Syntax.MARKDOWN)
    return {name.lower() for name in names if name}


def _defined(checkout: Checkout, file: DocFile) -> set[str]:
    if file.syntax is Syntax.ASCIIDOC:
        own = definitions_of(file)
        paths = (bookshelf_of(checkout).resolve(target, file.path) for target in own.includes)
        included = (definitions_of(checkout.file(path)).anchors for path in paths if path)
        return set().union(own.anchors, own.attributes, *included)
    if file.syntax is Syntax.C or is_registry(file):
        declarations = declarations_of(file)
        return {*declarations.names, *(f"{name}{signature}" for name, signature in declarations.signatures.items())}
    return set(labels_of(file))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _difference(base: Checkout, old: list[Defect], head: Checkout, new: list[Defect]) -> DefectChanges:
    added, removed = _without(new, old), _without(old, new)
    for defect in list(added):
        line = head.file(defect.path).lines[defect.line - 1]
        for other in removed:
            is_alike = (other.kind, other.wrong) == (defect.kind, defect.wrong) or other.message == defect.message
            if is_alike and ratio(line, base.file(other.path).lines[other.line - 1]) >= MIN_LINE_LIKENESS:
                added.remove(defect)
                removed.remove(other)
                break
    return DefectChanges(added, removed)


def _without(defects: list[Defect], others: list[Defect]) -> list[Defect]:
    spare = Counter((other.path, other.fingerprint) for other in others)
    left = []
    for defect in defects:
        spare[defect.path, defect.fingerprint] -= 1
        if spare[defect.path, defect.fingerprint] < 0:
            left.append(defect)
    return left
