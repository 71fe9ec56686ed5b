"""The cross-references, attributes and includes of AsciiDoc."""

import posixpath
import re
from collections.abc import Iterator

from triage.doctree.blocks import BlockKind
from triage.lint.asciidoc_definitions import IncludeGraph, bookshelf_of, dashed_ids_of, definitions_of, titles_of
from triage.lint.checkout import Checkout
from triage.lint.checks.reference.dead import dead_name, dead_path
from triage.lint.defects import DefectKind
from triage.lint.inline import ASCIIDOC_PASSTHROUGH, hide
from triage.lint.nearest_name import nearest
from triage.lint.pieces import Finding, Piece

_PASSTHROUGH = re.compile(ASCIIDOC_PASSTHROUGH, re.DOTALL)
_CROSS_REFERENCE = re.compile(
    r"(?<![\\<])(?:<<(?=[^<>]{1,400}+>>)|\bxref:)(?P<name>[\w:][^,<>\[\]{}#\x01]*?)(?:,|>>|\[)"
)
_ATTRIBUTE = re.compile(r"(?<![\\$])\{(?!_\w+_\})(?P<name>[A-Za-z_][\w-]++)\}")
_INCLUDE = re.compile(r"^include::(?P<name>[^\[\n]++)\[(?!.*optional)", re.MULTILINE)
_OPEN_CODE = re.compile(r"(?:\]#|(?<!\S)`)[^#`]++$")
_VARIANT = re.compile(r"_(?:anchor|label|type|ext)$")  # of an attribute that is made from a name in the registry
_BUILT_IN = re.compile(
    r"blank|empty|sp|nbsp|zwsp|wj|apos|quot|[lr][sd]quo|deg|plus|brvbar|vbar|amp|lt|gt|startsb|endsb|caret|asterisk|tilde"
    r"|backslash|backtick|two-colons|two-semicolons|cpp|cxx|pp|(?:doc|local|rev|out|author|backend|base|asciidoctor)[\w-]*"
    r"|email|firstname|lastname|middlename|filetype|\w+dir|user-home|toc|page-[\w-]+|"
    r"[\w-]+-(?:caption|label|title|refsig|number)"
)


def check(checkout: Checkout, piece: Piece) -> Iterator[Finding]:
    shelf = bookshelf_of(checkout)
    if "include::" in piece.text and piece.kind is not BlockKind.COMMENT:
        yield from _check_includes(checkout, shelf, piece)
    is_definition = piece.kind is BlockKind.MARKUP and piece.text.startswith(":")
    if (piece.is_text or is_definition) and ("{" in piece.text or "<<" in piece.text or "xref:" in piece.text):
        text = hide(_PASSTHROUGH, piece.text)
        yield from _check_cross_references(checkout, shelf, piece, text)
        yield from _check_attributes(checkout, shelf, piece, text)


def _check_includes(checkout: Checkout, shelf: IncludeGraph, piece: Piece) -> Iterator[Finding]:
    for match in _INCLUDE.finditer(piece.text):
        target, includer = match["name"], piece.file.path
        if not shelf.resolve(target, includer) and not shelf.is_generated(target, includer):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(includer), target))
            yield dead_path(checkout, piece, match, path)


def _check_cross_references(checkout: Checkout, shelf: IncludeGraph, piece: Piece, text: str) -> Iterator[Finding]:
    for match in _CROSS_REFERENCE.finditer(text):
        name = " ".join(match["name"].split())
        scope = shelf.scope_of(piece.file.path)
        if name.endswith((".adoc", ".asciidoc", ".html")) or any(
            name in definitions_of(file).anchors for file in scope
        ):
            continue
        if name in checkout.registry.names or any(name in titles_of(file) for file in scope):
            continue
        if (shelf.is_antora or shelf.stands_alone(piece.file.path)) and name in dashed_ids_of(piece.file):
            continue
        if "://" in name or "$" in name or shelf.is_left_over(piece.file.path):
            continue
        if name in shelf.anchors:
            yield piece.finding(DefectKind.REFERENCE, match.span("name"), f"The anchor “{name}” is in another book.")
        else:
            known = {other for file in scope for other in definitions_of(file).anchors if "{" not in other}
            yield dead_name(piece, match, "anchor", known)


def _check_attributes(checkout: Checkout, shelf: IncludeGraph, piece: Piece, text: str) -> Iterator[Finding]:
    for match in _ATTRIBUTE.finditer(text):
        name = match["name"].lower()
        stem = _VARIANT.sub("", name)
        registered = checkout.registered_in_lower_case
        if (
            name in shelf.attributes
            or _BUILT_IN.fullmatch(name)
            or not {name, stem, f"__{name}"}.isdisjoint(registered)
        ):
            continue
        if shelf.has_generated_parts and stem in shelf.listed_names:
            continue
        known = shelf.attributes | checkout.registry.names
        is_in_code = _OPEN_CODE.search(text, max(match.start() - 80, 0), match.start())  # where braces may be meant
        # Without a registry, the attributes that stand for the API's names come from where we cannot see.
        may_be_unseen = not checkout.registry.names and (shelf.has_generated_parts or not match["name"].islower())
        if not (is_in_code or may_be_unseen or shelf.is_antora) or (len(name) > 4 and nearest(name, known, 1)):
            yield dead_name(piece, match, "attribute", known)
