"""The sources file: all that is particular to a repository, checked as it is read."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pathspec import GitIgnoreSpec
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PrivateAttr,
    StringConstraints,
    ValidationError,
    model_validator,
)

from triage.sources import normalize
from triage.sources.error_messages import describe_faults, describe_syntax_error
from triage.vocabulary import OPEN_STATUSES, BlockerKind, Category, Status

DEFAULT_SOURCES = Path(__file__).parents[1] / "sources.toml"
MAX_FILE_BYTES = 1_000_000
T = TypeVar("T")


class SourcesError(ValueError):
    pass


@cache
def _patterns(lines: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(lines)


@lru_cache(1 << 14)
def _matches(lines: tuple[str, ...], path: str) -> bool:
    return _patterns(lines).match_file(path)


def _valid_pattern(pattern: str) -> str:
    try:
        _patterns((pattern,))
    except (ValueError, re.error):
        raise ValueError(f"{pattern} is not a pattern as in .gitignore, such as /docs/ or *.md") from None
    return pattern


def _one_of(*words: str) -> BeforeValidator:
    """Return a validator that takes these words in any letter case, and lists them if it gets another."""

    def check(value: Any) -> Any:
        if _lower(value) not in words:
            raise ValueError(f"it must be one of these, in quotes: {', '.join(words)}")
        return _lower(value)

    return BeforeValidator(check)


def _open_status(status: Status) -> Status:
    if not any(status in statuses for statuses in OPEN_STATUSES.values()):
        raise ValueError(f"only GitHub can make an item {status}")
    return status


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


AnyCase = Annotated[T, BeforeValidator(_lower)]
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_listed)]
NoEscapes = BeforeValidator(normalize.without_control_characters)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Folded = Annotated[Text, AfterValidator(str.casefold)]
RepoName = Annotated[Text, AfterValidator(normalize.repo_name)]
GitName = Annotated[Text, AfterValidator(normalize.git_name)]
Login = Annotated[Folded, AfterValidator(normalize.login)]
Pattern = Annotated[Text, NoEscapes, AfterValidator(normalize.pattern), AfterValidator(_valid_pattern)]
File = Annotated[Text, NoEscapes, AfterValidator(normalize.file_path)]
Folder = Annotated[str, NoEscapes, AfterValidator(normalize.folder_path)]
OpenStatus = Annotated[Status, _one_of(*Status), AfterValidator(_open_status)]
CategoryHint = Annotated[Category | Literal["docs"], _one_of(*Category, "docs")]
Labelled = Annotated[Category | Literal["for_discussion", "parked"], _one_of(*Category, "for_discussion", "parked")]


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Scope(StrictModel):
    """Our part of a shared tracker: pull requests by their paths, the rest by a label, a word or a link to our docs."""

    paths: OneOrMore[Pattern] = ()
    labels: OneOrMore[Folded] = ()
    words: OneOrMore[Text] = ()

    def covers(self, path: str) -> bool:
        return _patterns(self.paths).match_file(path)


class Published(StrictModel):
    """Where readers see the docs."""

    url: Annotated[Text, AfterValidator(normalize.site_url)]
    root: Folder = ""  # the folder that `url` serves
    # That of most files under `root`. It names the file behind a link when there is no mirror.
    suffix: Annotated[str, AfterValidator(normalize.suffix)] = ""
    # Every other host and path that has served the docs, as `host/path/`. A * stands for one segment.
    prefixes: OneOrMore[Annotated[Text, AfterValidator(normalize.site_prefix)]] = ()
    pages: dict[File, File] = {}  # a page that is built from many files -> the file that includes the others

    def page_of(self, link: str) -> str | None:
        """Return what follows the site's prefix in a link, or None if it leads elsewhere. The scheme is optional."""
        match = _prefix_pattern((*self.prefixes, self.url.partition("://")[2])).match(link)
        return link[match.end() :] if match else None


@cache
def _prefix_pattern(prefixes: tuple[str, ...]) -> re.Pattern[str]:
    bare = (prefix.removeprefix("www.").rstrip("/") for prefix in prefixes)
    sites = "|".join(re.escape(prefix).replace(r"\*", "[^/]+") for prefix in bare)
    return re.compile(rf"(?:https?://)?(?:www\.)?(?:{sites})(?:/|(?![\w-]))", re.IGNORECASE)


class Move(StrictModel):
    repo: RepoName
    prefix: Folder = ""


class BlockerSigns(StrictModel):
    """What shows that an item waits for something: a label, or a link to an issue or pull request elsewhere."""

    labels: OneOrMore[Folded] = ()
    repos: OneOrMore[RepoName] = ()


class WriteBack(StrictModel):
    mode: Annotated[Literal["off", "dry_run", "on"], _one_of("off", "dry_run", "on")] = "off"
    labels: dict[Labelled, Text] = {}
    replies: bool = False
    pull_requests: bool = False


@dataclass(frozen=True, kw_only=True)
class KnownPeople:
    """What the database adds to a source's `maintainers`, with logins in lower case.

    It is left out when sources are compared or dumped: a new maintainer is no reason to index or analyse anew.
    """

    mergers: frozenset[str] = field(default=frozenset(), compare=False)
    corrections: dict[str, bool] = field(default_factory=dict, compare=False)  # whether each counts, by an admin's word

    def differences(self, other: "KnownPeople") -> set[str]:
        """Return the logins of which the two say different things."""
        corrected = {login for login, _ in self.corrections.items() ^ other.corrections.items()}
        return corrected | (self.mergers ^ other.mergers)


class Source(StrictModel):
    repo: RepoName
    project: Text
    former_names: OneOrMore[RepoName] = ()
    history_since: date | None = None
    keep_older: bool = False
    scope: Scope | None = None
    issues_only: bool = False

    branch: GitName = "main"
    docs: OneOrMore[Pattern] = ()
    docs_only: bool = False
    docs_in: OneOrMore[RepoName] = ()
    moved_to: Move | None = None
    shallow: bool = False
    published: Published | None = None

    maintainers: OneOrMore[Login] = ()
    bots: OneOrMore[Login] = ()
    gate: str = ""
    working_group: bool = False
    blockers: dict[Annotated[BlockerKind, _one_of(*BlockerKind)], BlockerSigns] = {}
    status_labels: dict[Folded, OpenStatus] = {}
    category_labels: dict[Folded, CategoryHint] = {}
    title_tags: dict[Annotated[Folded, AfterValidator(normalize.title_tag)], CategoryHint] = {}

    release_branches: OneOrMore[GitName] = ()
    release_tags: GitName | None = None
    commit_prefix: Text | None = None
    sign_off: bool = False
    contributor_agreement: Annotated[Text, AfterValidator(normalize.web_address)] | None = None
    write_back: WriteBack = WriteBack()

    _people: KnownPeople = PrivateAttr(default_factory=KnownPeople)

    @property
    def people(self) -> KnownPeople:
        return self._people

    def with_people(self, people: KnownPeople) -> Self:
        source = self.model_copy()
        source._people = people
        return source

    @property
    def owner(self) -> str:
        """The organization or user on GitHub, in lower case."""
        return self.repo.partition("/")[0].lower()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.repo, *self.former_names)

    @property
    def has_branch_key(self) -> bool:
        """Without one, the registry replaces `branch` by the default branch once a job has found it."""
        return "branch" in self.model_fields_set

    def is_doc(self, path: str) -> bool:
        return _matches(self.docs, path)

    def unmatched_docs(self, paths: Collection[str]) -> list[str]:
        """Return the entries of `docs` that match none of these paths. One that excludes files need match none."""
        entries = (entry for entry in self.docs if not entry.startswith("!"))
        return [entry for entry in entries if not any(map(_patterns((entry,)).match_file, paths))]


class _Blocks(StrictModel):
    source: tuple[Source, ...]


class _File(_Blocks):
    @model_validator(mode="after")
    def _names_are_unique_and_known(self) -> Self:
        if not self.source:
            raise ValueError("it lists no source")
        names = [name.lower() for source in self.source for name in source.names]
        for source in self.source:
            if repeated := [name for name in source.names if names.count(name.lower()) > 1]:
                raise ValueError(f"repo: {repeated[0]} is listed twice")
            if unknown := [name for name in source.docs_in if name.lower() not in names]:
                raise ValueError(f"source {source.repo}, key docs_in: {unknown[0]} is not a source")
        return self


class Sources(Mapping[str, Source]):
    """The sources by repository name, in any letter case and under former names too."""

    def __init__(self, *sources: Source) -> None:
        self._sources = _with_one_spelling_of_each_project(sources)
        self._by_name = {name.lower(): source for source in self._sources for name in source.names}

    def __getitem__(self, name: str) -> Source:
        return self._by_name[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return (source.repo for source in self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    @property
    def projects(self) -> list[str]:
        return list(dict.fromkeys(source.project for source in self._sources))

    def docs_for(self, source: Source) -> list[Source]:
        """Return the sources whose docs this one's items may be about, its own first."""
        return [home for home in (source, *map(self.get, source.docs_in)) if home and home.docs]

    def of_owner(self, owner: str) -> list[Source]:
        return [source for source in self._sources if source.owner == owner.lower()]

    def clash_with(self, source: Source) -> Source | None:
        """Return the source here that shares a present or former name with the given one."""
        return next((self[name] for name in source.names if name in self), None)


def _with_one_spelling_of_each_project(sources: tuple[Source, ...]) -> list[Source]:
    """Projects are looked up in any letter case, so `hip` must join `HIP`, or no filter could reach it."""
    spellings: dict[str, str] = {}
    unified = []
    for source in sources:
        project = spellings.setdefault(source.project.casefold(), source.project)
        unified.append(source if project == source.project else source.model_copy(update={"project": project}))
    return unified


_KEYS_BY_TABLE = {
    "": Source.model_fields,
    "scope": Scope.model_fields,
    "published": Published.model_fields,
    "moved_to": Move.model_fields,
    "write_back": WriteBack.model_fields,
    **{f"blockers.{kind}": BlockerSigns.model_fields for kind in BlockerKind},
}


def parse_source(keys: Mapping[str, Any]) -> Source:
    """Check one source's keys, or raise SourcesError with a line for each mistake in them."""
    data = {"source": [keys]}
    try:
        return _Blocks.model_validate(data).source[0]
    except ValidationError as error:
        problems = describe_faults(error, data, _KEYS_BY_TABLE)
    raise SourcesError("\n".join(problem.removeprefix(f"source {keys.get('repo')}, ") for problem in problems))


def load_sources(path: Path = DEFAULT_SOURCES) -> Sources:
    """Read a sources file, or raise SourcesError with a line for each mistake in it."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SourcesError(f"{path}: a sources file may have {MAX_FILE_BYTES:,} bytes at most")
        text = path.read_text(encoding="utf-8-sig")
        data = tomllib.loads(text)
        return Sources(*_File.model_validate(data).source)
    except ValidationError as error:
        problems = describe_faults(error, data, _KEYS_BY_TABLE)
    except tomllib.TOMLDecodeError as error:
        problems = [describe_syntax_error(error, text)]
    except UnicodeDecodeError:
        problems = ["it is in another encoding, so save it as UTF-8"]
    except RecursionError:
        problems = ["its brackets are nested too deeply"]
    except OSError as error:
        problems = [f"the file that TRIAGE_SOURCES names cannot be read: {error.strerror}"]
    raise SourcesError("\n".join(f"{path}: {problem}" for problem in problems))
