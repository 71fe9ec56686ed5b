"""The sources file: all that is particular to a repository, checked as it is read."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pathspec import GitIgnoreSpec
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from triage.vocabulary import OPEN_STATUSES, Category, Status

DEFAULT_SOURCES = Path(__file__).with_name("sources.toml")
LARGEST_FILE = 1_000_000
T = TypeVar("T")


class SourcesError(ValueError):
    pass


@cache
def _patterns(lines: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(lines)


def _valid_patterns(lines: tuple[str, ...]) -> tuple[str, ...]:
    _patterns(lines)
    return lines


def _repo_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", name, re.ASCII):
        raise ValueError(f"{name!r} is not OWNER/NAME")
    return name


def _open_status(status: Status) -> Status:
    if not any(status in statuses for statuses in OPEN_STATUSES.values()):
        raise ValueError(f"only GitHub can make an item {status}")
    return status


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = Annotated[T, BeforeValidator(_lower)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
RepoName = Annotated[Text, AfterValidator(_repo_name)]
GitName = Annotated[Text, StringConstraints(pattern=r"^[^\s:^~\\-][^\s:^~\\]*$")]
Patterns = Annotated[tuple[Text, ...], AfterValidator(_valid_patterns)]
Folded = Annotated[Text, AfterValidator(str.casefold)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Scope(Table):
    """Our part of a shared tracker: pull requests by their paths, the rest by a label, a word or a link to our docs."""

    paths: Patterns = ()
    labels: tuple[Folded, ...] = ()
    words: tuple[Text, ...] = ()

    def covers(self, path: str) -> bool:
        return _patterns(self.paths).match_file(path)


class Published(Table):
    """Where readers see the docs."""

    url: Annotated[Text, StringConstraints(pattern=r"^https?://")]
    root: str = ""  # the folder that `url` serves
    suffix: str = ""  # of most files under `root`; it names the file behind a link when there is no mirror
    prefixes: tuple[Text, ...] = ()  # every host and path that has served them, without a scheme; * is one segment
    pages: dict[Text, Text] = {}  # a page that is built from many files -> the file that includes the others


class Move(Table):
    repo: RepoName
    prefix: str = ""


class WriteBack(Table):
    mode: AnyCase[Literal["off", "dry_run", "on"]] = "off"
    labels: dict[AnyCase[Category | Literal["for_discussion", "parked"]], Text] = {}


class Source(Table):
    repo: RepoName
    project: Text
    former_names: tuple[RepoName, ...] = ()
    history_since: date | None = None
    scope: Scope | None = None

    branch: GitName = "main"
    docs: Patterns = ()
    docs_only: bool = False
    docs_in: tuple[RepoName, ...] = ()
    moved_to: Move | None = None
    shallow: bool = False
    published: Published | None = None

    maintainers: tuple[Folded, ...] = ()
    bots: tuple[Folded, ...] = ()
    gate: str = ""
    working_group: bool = False
    status_labels: dict[Folded, Annotated[AnyCase[Status], AfterValidator(_open_status)]] = {}
    category_labels: dict[Folded, AnyCase[Category | Literal["docs"]]] = {}
    title_tags: dict[Folded, AnyCase[Category | Literal["docs"]]] = {}

    release_branches: tuple[GitName, ...] = ()
    release_tags: GitName | None = None
    write_back: WriteBack = WriteBack()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.repo, *self.former_names)

    def is_doc(self, path: str) -> bool:
        return _patterns(self.docs).match_file(path)


class _File(Table):
    source: Annotated[tuple[Source, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _names_are_unique_and_known(self) -> Self:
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
        self._sources = sources
        self._by_name = {name.lower(): source for source in sources for name in source.names}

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
        """The sources whose docs this one's items may be about, its own first."""
        return [candidate for candidate in (source, *map(self.__getitem__, source.docs_in)) if candidate.docs]


def load_sources(path: Path = DEFAULT_SOURCES) -> Sources:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise SourcesError(f"{path}: a sources file may have {LARGEST_FILE:,} bytes at most")
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Sources(*_File.model_validate(data).source)
    except ValidationError as error:
        raise SourcesError("\n".join(f"{path}: {_describe(fault, data)}" for fault in _causes(error))) from None
    except UnicodeDecodeError as error:
        raise SourcesError(f"{path}: save it as UTF-8 ({error})") from None
    except (OSError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise SourcesError(f"{path}: {error}") from None


def _causes(error: ValidationError) -> list[Any]:
    """A faulty source also leaves the list too short, which is no news."""
    faults = error.errors()
    return [fault for fault in faults if fault["type"] != "too_short"] or faults


def _describe(fault: Mapping[str, Any], data: Mapping[str, Any]) -> str:
    problem = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
    match fault["loc"]:
        case ("source", int(index), *keys) if keys:
            name = data["source"][index].get("repo", index + 1)
            return f"source {name}, key {'.'.join(str(key) for key in keys if '[' not in str(key))}: {problem}"
        case (key, *_):
            return f"key {key}: {problem}"
    return problem
