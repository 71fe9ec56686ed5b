"""The one rule for who may see what.

Somebody who has signed in sees every source. Everybody else sees only the repositories that GitHub has said are
public, so one that it has not been asked about yet counts as private.

Code runs on behalf of the current reader. A request's is set by `ReaderMiddleware`, and a job or a command has a
signed-in one. `Item.objects` and `Section.objects` hold only what that reader may see, and so does every query that is
built on them. A mail is composed on behalf of its recipient:

    with reading_as(Reader(signed_in=False)):  # a list, or an address that belongs to no maintainer
        items = redact(Item.objects.counted().open())  # from `triage.queries.redaction`
        places = Place.objects.filter(visible_places(), item__in=items)
        projects = visible_sources().projects

Build and read the querysets inside the block, and save no item there. Four things need the caller's help:

- `all_sources()` and `Repository.objects` hold every source. Use `visible_sources`, `visible_repositories`
  and the `find_` functions.
- A public item's place may lie in private docs. Filter places with `visible_places`.
- A public item may name a private or deleted one. Pass items through `redact` before showing them.
- Other tables are not filtered, nor is a join to the items. Add `present_items()`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from triage.models.repositories import Repository, all_repositories, by_name
from triage.models.sources import all_sources
from triage.sources import Source, Sources


@dataclass(frozen=True)
class Reader:
    """Whoever a request or a mail is for. It remembers which repositories were private when it first asked."""

    signed_in: bool

    @cached_property
    def hidden(self) -> list[Repository]:
        """The repositories that this reader may not see."""
        return [repository for repository in self._repositories if not self.may_see(repository)]

    @cached_property
    def public_names(self) -> set[str]:
        return {repository.source_name for repository in self._repositories if self.may_see(repository)}

    def may_see(self, repository: Repository) -> bool:
        return self.signed_in or repository.private is False

    def may_see_source(self, source_name: str) -> bool:
        """Take the name as the sources file has it, as places, sections and jobs do."""
        return self.signed_in or source_name in self.public_names

    @cached_property
    def _repositories(self) -> list[Repository]:
        return [] if self.signed_in else all_repositories()


_reader: ContextVar[Reader] = ContextVar("reader")


def current_reader() -> Reader:
    return _reader.get(None) or Reader(signed_in=True)


@contextmanager
def reading_as(reader: Reader) -> Iterator[None]:
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


def visible_sources() -> Sources:
    reader = current_reader()
    return Sources(*(source for source in all_sources().values() if reader.may_see_source(source.repo)))


def visible_repositories() -> list[Repository]:
    """Return the rows of the sources that the reader may see."""
    hidden = current_reader().hidden
    return [repository for repository in all_repositories() if repository.active and repository not in hidden]


def visible_repository(name: str) -> Repository | None:
    return by_name(visible_repositories()).get(name.lower())


def absent_repositories() -> list[Repository]:
    """Return the others: those that are no longer sources, and those that the reader may not see."""
    hidden = current_reader().hidden
    return [repository for repository in all_repositories() if not repository.active or repository in hidden]


def present_items(relation: str = "item", only_open: bool = False) -> Q:
    """Return the condition that a row's item is among `Item.objects.present()`, without reading all of those.

    It is all negations. For an equality SQLite would go through the items, and look up the rows of each.
    """
    left_out = Q(**{f"{relation}__gone__gt": ""})
    if absent := absent_repositories():
        left_out |= Q(**{f"{relation}__repository__in": absent})
    return ~(left_out | Q(**{f"{relation}__state": "closed"}) if only_open else left_out)


def visible_places() -> Q:
    """Return the condition that a place or a section lies in docs that the reader may see."""
    hidden = [repository.source_name for repository in current_reader().hidden]
    return ~Q(repo__in=hidden) if hidden else Q()


def find_project(name: str) -> str:
    """Return the project's name as the sources file spells it, or raise a ValueError that lists the projects."""
    projects = visible_sources().projects
    for project in projects:
        if project.casefold() == name.strip().casefold():
            return project
    raise ValueError(f"{name} is not a project. {_choices(projects)}")


def find_repository(name: str) -> Repository:
    """Return the source that has or had this name, or raise a ValueError that lists the sources."""
    if repository := visible_repository(name.strip()):
        return repository
    raise ValueError(f"{name} is not a source. {_choices(list(visible_sources()))}")


def find_source(name: str) -> Source:
    """Like `find_repository`, but a name from the sources file takes no query."""
    return visible_sources().get(name.strip()) or find_repository(name).source


def _choices(names: list[str]) -> str:
    return f"They are {', '.join(names)}." if names else "None can be read without signing in."
