"""How files join into published documents: who includes whom, and the numbers and ids that reading order gives."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple

from triage.doctree.document import ASCIIDOC, Document
from triage.doctree.parsers.outline import ENTRY, Declaration, Heading

MAX_INCLUDE_DEPTH = 20
_CHAPTER_OFFSET = re.compile(r"\n:sectnumoffset: (\d{1,3})\b")


class FileLine(NamedTuple):
    path: str
    number: int


@dataclass
class Book:
    """The files that a root file includes, directly or not. Anchors and numbers are those of the built page."""

    root: str
    title: str = ""
    paths: set[str] = field(default_factory=set)
    generated_ids: dict[str, FileLine] = field(default_factory=dict)
    section_numbers: dict[str, FileLine] = field(default_factory=dict)
    tables: list[FileLine] = field(default_factory=list)


class Includes:
    def __init__(self, documents: Mapping[str, Document]) -> None:
        self._documents = documents
        by_name = defaultdict(list)
        for path in documents:
            by_name[posixpath.basename(path)].append(path)
        self.targets: dict[FileLine, str] = {}
        self.includers: dict[str, FileLine] = {}  # the first, where there are several
        for path, document in documents.items():
            for declared in document.declarations:
                if declared.kind == "include":
                    target = _resolve(declared.name, path, by_name.get(posixpath.basename(declared.name), []))
                    if target and target != path:
                        self.targets[FileLine(path, declared.line)] = target
                        self.includers.setdefault(target, FileLine(path, declared.line))

    def books(self) -> list[Book]:
        roots = [path for path in self._documents if path not in self.includers]
        return [self._book(root) for root in roots if self._documents[root].parser is ASCIIDOC]

    def _book(self, root: str) -> Book:
        book = Book(root)
        used: Counter[str] = Counter()
        offset = _CHAPTER_OFFSET.search(self._documents[root].text)
        numbering = _Numbering(int(offset[1]) if offset else 0)
        for path, part in self._read(root, book.paths):
            where = FileLine(path, part.line)
            if isinstance(part, Declaration):
                book.tables.append(where)
            elif part.level == 1 and path == root and not book.title:
                book.title = part.title
            elif part.level != ENTRY:
                if number := numbering.next(part):
                    book.section_numbers[number] = where
                if part.anchors and part.anchors[0].startswith("_"):
                    name = _id_without_count(part)
                    used[name] += 1
                    book.generated_ids[name if used[name] == 1 else f"{name}_{used[name]}"] = where
        return book

    def _read(self, path: str, seen: set[str], depth: int = 0) -> Iterator[tuple[str, Heading | Declaration]]:
        """Yield the headings and tables of a file and its includes, in reading order."""
        seen.add(path)
        document = self._documents[path]
        parts: list[Heading | Declaration] = [*document.headings]
        parts += (declared for declared in document.declarations if declared.kind in ("include", "table"))
        for part in sorted(parts, key=lambda part: part.line):
            if isinstance(part, Heading) or part.kind == "table":
                yield path, part
            elif (
                (target := self.targets.get(FileLine(path, part.line)))
                and target not in seen
                and depth < MAX_INCLUDE_DEPTH
            ):
                yield from self._read(target, seen, depth + 1)


class _Numbering:
    def __init__(self, chapters_before: int) -> None:
        self._above: list[tuple[int, str]] = []  # levels and numbers; unnumbered sections have ""
        self._children = Counter({"chapters": chapters_before})

    def next(self, heading: Heading) -> str:
        while self._above and self._above[-1][0] >= heading.level:
            self._above.pop()
        parent = self._above[-1][1] if self._above else None
        if heading.numbering == "none" or parent == "":
            number = ""
        elif parent:
            number = f"{parent}.{self._count(parent)}"
        elif heading.numbering == "letter":
            number = ascii_uppercase[(self._count("appendices") - 1) % len(ascii_uppercase)]
        else:
            number = str(self._count("chapters"))
        self._above.append((heading.level, number))
        return number

    def _count(self, parent: str) -> int:
        self._children[parent] += 1
        return self._children[parent]


def _id_without_count(heading: Heading) -> str:
    """Return a generated id without the count that tells equal titles apart."""
    stem, _, count = heading.anchors[0].rpartition("_")
    return stem if count.isdigit() and not heading.title.rstrip(")").endswith(count) else heading.anchors[0]


def _resolve(target: str, includer: str, namesakes: list[str]) -> str | None:
    """Return the file that an include names: relative to the including file, or else the one whose path ends alike."""
    relative = posixpath.normpath(posixpath.join(posixpath.dirname(includer), target))
    if relative in namesakes:
        return relative
    tail = "/" + re.sub(r"^(?:\{[^{}]*\}|\.\.|/)+", "", target)
    return min((path for path in namesakes if f"/{path}".endswith(tail)), key=len, default=None)
