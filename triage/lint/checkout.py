"""One version of a repository, with what the checks need to know of the whole of it."""

import posixpath
from collections import ChainMap, Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from triage.lint.declarations import HEADER_SUFFIXES, Declarations, declarations_of, defined_in, is_registry
from triage.lint.defects import LintError
from triage.lint.files import Files, FileTooLarge
from triage.lint.pieces import DOC_FOLDERS, SYNTAXES, DocFile
from triage.lint.silencing import SETTINGS_FILE, RepositorySettings, parse_settings

DEFAULT_DOCS = (
    *("*.md", "*.markdown", "*.rst", "*.adoc", "*.asciidoc", "*.txt", "*.h", "*.hh", "*.hpp"),
    *(f"{folder}/" for folder in (*DOC_FOLDERS, "examples")),
    *(f"!**/{folder}/**" for folder in (".*", "third[_-]party", "thirdparty", "3rdparty", "vendor", "external")),
    *(f"!**/{folder}/**" for folder in ("test", "tests", "testdata", "fixtures")),  # often wrong on purpose
)
_ONLY_WORDS = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))


@dataclass(frozen=True)
class LintOptions:
    is_doc: Callable[[str], bool] = GitIgnoreSpec.from_lines(DEFAULT_DOCS).match_file
    exclude: tuple[str, ...] = ()  # patterns as in .gitignore
    words: frozenset[str] = frozenset()  # words and names that are right as they are
    headers: tuple[Path, ...] = ()  # folders with the headers that the repository lacks
    clang: str | None = None  # the compiler; without one, examples are not compiled


class Checkout:
    def __init__(self, files: Files, options: LintOptions, sibling: "Checkout | None" = None) -> None:
        """A file that is the same in `sibling` is parsed once for both."""
        self.files = files
        self.options = options
        self._sibling = sibling
        self._read: dict[str, DocFile] = {}
        self._named: dict[tuple[str, ...], list[DocFile]] = {}

    def at(self, files: Files) -> "Checkout":
        """Return another version of the same repository."""
        return Checkout(files, self.options, self)

    def forget_sibling(self) -> None:
        """Let go of the version that this one was made from, so that a chain of them is not kept in memory."""
        self._sibling = None

    def edited(self, contents: Mapping[str, bytes]) -> "Checkout":
        return self.at(ChainMap(dict(contents), self.files))  # type: ignore[arg-type]  # only the first is written to

    @cached_property
    def settings(self) -> RepositorySettings:
        """What the options and the repository's own file accept and exclude."""
        own = parse_settings(self.file(SETTINGS_FILE).text if SETTINGS_FILE in self.files else "")
        return RepositorySettings((*own.accept, *self.options.words), (*own.exclude, *self.options.exclude))

    @cached_property
    def _is_excluded(self) -> Callable[[str], bool]:
        try:
            return GitIgnoreSpec.from_lines(self.settings.exclude).match_file
        except ValueError as error:
            raise LintError(f"A pattern to exclude is not as in .gitignore: {error}.") from None

    def file(self, path: str) -> DocFile:
        if path not in self._read:
            data = self.files[path]
            known = self._sibling.file(path) if self._sibling and path in self._sibling.files else None
            self._read[path] = known if known and known.data == data else DocFile(path, data)
        return self._read[path]

    def files_named(self, *endings: str) -> list[DocFile]:
        """Return the files that a check may consult, docs or not. One that is too large is passed over."""
        if endings not in self._named:
            self._named[endings] = []
            for path in self.files:
                if path.lower().endswith(endings) and not self._is_excluded(path):
                    with suppress(FileTooLarge):
                        self._named[endings].append(self.file(path))
        return self._named[endings]

    @cached_property
    def docs(self) -> dict[str, DocFile]:
        """The files that are checked."""
        paths = (path for path in self.files if path.lower().endswith(tuple(SYNTAXES)))
        files = [self.file(path) for path in paths if self.options.is_doc(path) and not self._is_excluded(path)]
        files += (file for file in self.files_named(".txt") if self.options.is_doc(file.path))  # if they are AsciiDoc
        return {file.path: file for file in files if file.syntax}

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How often the docs have each word or identifier, without the underscores around it."""
        own = set(self.docs.values())
        if not self._sibling:
            return _count_words(own)
        counts, known = self._sibling.word_counts.copy(), set(self._sibling.docs.values())
        counts.update(_count_words(own - known))
        counts.subtract(_count_words(known - own))
        return +counts

    @cached_property
    def registry(self) -> Declarations:
        return _merged([file for file in self.files_named(".xml") if is_registry(file)])

    @cached_property
    def registered_in_lower_case(self) -> frozenset[str]:
        return frozenset(name.lower() for name in self.registry.names)

    @cached_property
    def declared(self) -> frozenset[str]:
        """The identifiers of the registry and of the headers' code."""
        return _merged(self.files_named(*HEADER_SUFFIXES)).names | self.registry.names

    @cached_property
    def defined(self) -> frozenset[str]:
        """Those of the declared names that are the repository's own, and not merely used in it."""
        return self.registry.names.union(*map(defined_in, self.files_named(*HEADER_SUFFIXES)))

    @cached_property
    def folders(self) -> set[str]:
        folders = {"."}
        for path in self.files:
            while (path := posixpath.dirname(path)) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def paths_by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.files:
            paths.setdefault(posixpath.basename(path), []).append(path)
        return paths

    def may_exist(self, path: str) -> bool:
        """Return whether a path is there, lies outside the repository, or is ignored by git, as what is built is."""
        if path in self.files or path in self.folders or path.startswith("../"):
            return True
        return any(path.startswith(folder) and spec.match_file(path[len(folder) :]) for folder, spec in self._ignored)

    @cached_property
    def _ignored(self) -> list[tuple[str, GitIgnoreSpec]]:
        specs = []
        for path in self.paths_by_name.get(".gitignore", ()):
            try:
                specs.append(
                    (path.removesuffix(".gitignore"), GitIgnoreSpec.from_lines(self.file(path).text.split("\n")))
                )
            except ValueError:
                continue
        return specs


def _count_words(files: set[DocFile]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for file in files:
        counts.update(file.data.translate(_ONLY_WORDS).decode("ascii").split())
    for word in [word for word in counts if word[0] == "_" or word[-1] == "_"]:
        counts[word.strip("_")] += counts.pop(word)
    return counts


def _merged(files: list[DocFile]) -> Declarations:
    parts = [declarations_of(file) for file in files]
    return Declarations(
        frozenset().union(*(part.names for part in parts)),
        {name: value for part in parts for name, value in part.signatures.items()},
        {name: value for part in parts for name, value in part.in_signatures.items()},
        frozenset().union(*(part.members for part in parts)),
    )
