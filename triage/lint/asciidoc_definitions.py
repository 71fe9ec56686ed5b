"""What AsciiDoc files define and include, and so which anchors and attributes a file can use."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from triage.doctree.parsers import asciidoc
from triage.lint.checkout import Checkout
from triage.lint.inline import Syntax
from triage.lint.memo import memoized
from triage.lint.pieces import DocFile

_ANCHORS = (
    re.compile(r"\[\[\[?([^\s,\[\]]++)"),
    re.compile(r"\[\w*+#([^\s,\].%]++(?:\.[^\s,\].%]++)*+)"),
    re.compile(r"id=[\"']?([^\s,\]\"']++)"),
    re.compile(r"anchor:([^\s\[]++)\["),
)
_REFPAGE = re.compile(r"refpage=[\"']([^\"'\n]*+)(?:.*?alias=[\"']([^\"'\n]*+))?")
_ATTRIBUTE = re.compile(r"\n(?:ifn?def::[^\[\n]*+\[)?:!?(\w[\w-]*+)!? *+:")
_SET_INLINE = re.compile(r"\{(?:set|counter2?):([\w-]++)")
_SET_BY_BUILD = re.compile(r"(?:-a|--attribute)[ =]+[\"']?([\w-]++)")
_INCLUDE = re.compile(r"\ninclude::([^\[\n]++)\[")
_TITLE = re.compile(r"\n(?:=++ ++|\.(?=[^\s.]))(.++)")
_ANCHOR_TEXT = re.compile(r"\[\[[^\s,\]]++(?:,([^\]\n]++)\]\]|\]\]([^\n]+?)::)")  # its own, or the term that it is on
_DOCUMENT_TITLE = re.compile(r"^= \S.*\n(?:.+\n){0,3}:[\w-]+:", re.MULTILINE)
_LEADING_ATTRIBUTE = re.compile(r"^\{[\w-]++\}/?")
BUILD_FILES = ("makefile", ".mk", ".sh", "rakefile", "cmakelists.txt", ".yml", ".yaml")


class AsciiDocDefinitions(NamedTuple):
    anchors: frozenset[str]
    attributes: frozenset[str]  # in lower case, since AsciiDoc ignores it
    includes: tuple[str, ...]


@memoized
def definitions_of(file: DocFile) -> AsciiDocDefinitions:
    text = f"\n{file.text}"
    anchors = {name for pattern in _ANCHORS for name in pattern.findall(text)}
    anchors.update(name for names in _REFPAGE.findall(text) for name in " ".join(names).split())
    attributes = frozenset(name.lower() for name in (*_ATTRIBUTE.findall(text), *_SET_INLINE.findall(text)))
    return AsciiDocDefinitions(frozenset(anchors), attributes, tuple(_INCLUDE.findall(text)))


@memoized
def titles_of(file: DocFile) -> frozenset[str]:
    """Return a file's titles and the ids made from them, by which it can be referred to as well."""
    ids = (anchor for heading in asciidoc.headings(file.text) for anchor in heading.anchors)
    titles = (*_TITLE.findall(f"\n{file.text}"), *map("".join, _ANCHOR_TEXT.findall(file.text)))
    return frozenset((*ids, *map(str.strip, titles)))


def dashed_ids_of(file: DocFile) -> set[str]:
    """Return the ids that GitHub and most Antora sites make from a file's titles."""
    titles = (heading.title.lower() for heading in asciidoc.headings(file.text))
    return {re.sub(r"[ .-]+", "-", re.sub(r"[^\w .-]", "", title)).strip("-") for title in titles}


class IncludeGraph:
    """A book is a document with all that it includes. A reference resolves within its book."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        files = checkout.files_named(".adoc", ".asciidoc", ".asc", ".txt")
        self.files = {file.path: file for file in files if file.syntax is Syntax.ASCIIDOC}
        self._scopes: dict[str, tuple[DocFile, ...]] = {}

    @cached_property
    def anchors(self) -> frozenset[str]:
        return frozenset().union(*(definitions_of(file).anchors for file in self.files.values()))

    @cached_property
    def attributes(self) -> frozenset[str]:
        scripts = self._checkout.files_named(*BUILD_FILES)
        given = [name.lower() for script in scripts for name in _SET_BY_BUILD.findall(script.text)]
        settings = (file.text for file in scripts if "antora" in file.path)
        given += (name.lower() for text in settings for name in re.findall(r"\n ++([\w-]++):", text))
        return frozenset(given).union(*(definitions_of(file).attributes for file in self.files.values()))

    @cached_property
    def has_generated_parts(self) -> bool:
        """Whether the build makes files, which may define what we cannot see."""
        targets = ((path, target) for path, file in self.files.items() for target in definitions_of(file).includes)
        return any(self.is_generated(target, path) for path, target in targets)

    @cached_property
    def listed_names(self) -> frozenset[str]:
        """The lines of plain text files, in lower case. The build may make an attribute of each name in such a list."""
        lists = (file for file in self._checkout.files_named(".txt") if file.syntax is None)
        return frozenset(line.strip("_ ").lower() for file in lists for line in file.lines)

    @cached_property
    def is_antora(self) -> bool:
        """Antora's attributes may be set in a playbook that is kept elsewhere."""
        return "antora.yml" in self._checkout.paths_by_name

    def stands_alone(self, path: str) -> bool:
        """Return whether a file is a page by itself, as a README is."""
        return not self._included.get(path) and not any(path in found.values() for found in self._included.values())

    def is_left_over(self, path: str) -> bool:
        """Return whether no book has a file whose folder holds a book's chapters, so that no reader sees it."""
        folder = posixpath.dirname(path)
        beside = [other for other in self.files if posixpath.dirname(other) == folder]
        is_fragment = path in self._loose and self.stands_alone(path)
        return is_fragment and 4 * len(self._loose.intersection(beside)) < len(beside)

    def resolve(self, target: str, includer: str) -> str | None:
        """Return the file that an include names. After an attribute, which the build sets, any folder may stand."""
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(includer), target))
        if relative in self._checkout.files:
            return relative
        if not target.startswith("{"):
            return None
        tail = "/" + _LEADING_ATTRIBUTE.sub("", target).replace("../", "")
        namesakes = self._checkout.paths_by_name.get(posixpath.basename(tail), [])
        return min((path for path in namesakes if f"/{path}".endswith(tail)), key=len, default=None)

    def is_generated(self, target: str, includer: str) -> bool:
        if self.resolve(target, includer):
            return False
        if "$" in target:
            return True  # Antora's name for a file, which may be in another repository
        if attribute := _LEADING_ATTRIBUTE.match(target):
            return "{" in target[attribute.end() :] or attribute[0] not in self._source_folders
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(includer), target))
        stem = posixpath.basename(target).partition(".")[0]
        return "{" in target or "://" in target or self._checkout.may_exist(relative) or self._is_written(stem)

    def scope_of(self, path: str) -> tuple[DocFile, ...]:
        """Return the files whose anchors this one can refer to: those of its books, or all if it is in none."""
        if path not in self._scopes:
            books = [book for book in self._books if path in book]
            paths = set().union(*books, self._loose if self.has_generated_parts else ()) if books else self.files
            self._scopes[path] = tuple(self.files[other] for other in paths)
        return self._scopes[path]

    def _is_written(self, stem: str) -> bool:
        """Return whether a makefile has a file of this name, and so may make it."""
        name = re.compile(rf"/{re.escape(stem)}\.\w")
        return any(name.search(script.text) for script in self._checkout.files_named("makefile"))

    @cached_property
    def _included(self) -> dict[str, dict[str, str | None]]:
        return {
            path: {target: self.resolve(target, path) for target in definitions_of(file).includes}
            for path, file in self.files.items()
        }

    @cached_property
    def _source_folders(self) -> set[str]:
        """The attributes that stand for a folder of the repository, since most includes under them are found."""
        balance: dict[str, int] = {}
        for targets in self._included.values():
            for target, found in targets.items():
                if attribute := _LEADING_ATTRIBUTE.match(target):
                    balance[attribute[0]] = balance.get(attribute[0], 0) + (1 if found else -1)
        return {attribute for attribute, surplus in balance.items() if surplus > 0}

    @cached_property
    def _books(self) -> list[set[str]]:
        included = {found for targets in self._included.values() for found in targets.values()}
        roots = (path for path, file in self.files.items() if path not in included)
        return [set(self._reach(root)) for root in roots if _DOCUMENT_TITLE.search(self.files[root].text, 0, 5000)]

    @cached_property
    def _loose(self) -> set[str]:
        """The files of no book. A generated file may include them."""
        return set(self.files).difference(*self._books)

    def _reach(self, root: str) -> Iterator[str]:
        pending, seen = [root], {root}
        while pending:
            yield (path := pending.pop())
            found = {other for other in self._included[path].values() if other in self.files} - seen
            seen |= found
            pending += found


@memoized
def unknown_syntaxes(checkout: Checkout) -> set[Syntax]:
    """Return AsciiDoc if it is built by the older AsciiDoc.py, whose rules for marks and ids are not Asciidoctor's."""
    builds = "".join(file.text for file in checkout.files_named("makefile"))
    return {Syntax.ASCIIDOC} if "a2x " in builds and "asciidoctor" not in builds.lower() else set()


@memoized
def bookshelf_of(checkout: Checkout) -> IncludeGraph:
    return IncludeGraph(checkout)
