"""The one registry of sources: those of the sources file, then those that an admin has added.

`all_sources()` takes no query. It answers from this process's copy of the tables below, which `reload_sources()`
renews before each request, command and step of a job.
"""

from dataclasses import dataclass, field
from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from triage.sources import KnownPeople, Source, Sources

PEOPLE = TypeAdapter(KnownPeople)


class AddedSource(models.Model):
    """A source that an admin added on the Sources page or through the API."""

    repo = models.CharField(max_length=200, unique=True)
    keys = models.JSONField()  # the rest of its block, as in the sources file
    added_by = models.CharField(max_length=150)
    added_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)  # the row stays, so that restoring an older backup does not undo this

    def __str__(self) -> str:
        return self.repo

    @property
    def source(self) -> Source:
        return Source.model_validate(self.keys | {"repo": self.repo})


class SourceProposal(models.Model):
    """A repository that an admin wants to add. A job looks at it, and fills in either `keys` or `error`."""

    asked_for = models.CharField(max_length=200, unique=True)  # in lower case
    repo = models.CharField(max_length=200)  # as GitHub spells it, once that is known
    keys = models.JSONField(null=True)
    notes = models.JSONField(default=list)  # what was found, in sentences
    error = models.TextField(blank=True)

    @property
    def state(self) -> str:
        if self.error:
            return "failed"
        return "looking" if self.keys is None else "ready"


class SourceFindings(models.Model):
    """What the jobs have found out about a source, to complete its keys."""

    repo = models.CharField(max_length=200, primary_key=True)
    default_branch = models.CharField(max_length=255, blank=True)
    people_json = models.JSONField(default=dict)

    def complete(self, source: Source) -> Source:
        source = source.with_people(PEOPLE.validate_python(self.people_json))
        if self.default_branch and not source.has_branch_key:
            return source.model_copy(update={"branch": self.default_branch})
        return source


@dataclass(frozen=True)
class _Registry:
    file: Sources
    added: list[AddedSource] = field(default_factory=list)
    findings: list[SourceFindings] = field(default_factory=list)

    @cached_property
    def declared(self) -> Sources:
        """Of two sources that share a name, the file's or else the older one counts."""
        sources = self.file
        for source in (row.source for row in self.added):
            if not sources.clash_with(source):
                sources = Sources(*sources.values(), source)
        return sources

    @cached_property
    def completed(self) -> Sources:
        found = {row.repo: row for row in self.findings}
        return Sources(*(found[name].complete(each) if name in found else each for name, each in self.declared.items()))


_registry = _Registry(Sources())


def all_sources() -> Sources:
    """Return every source, whoever may see it. `visibility.visible_sources` has those of the current reader."""
    return _current().completed


def declared_sources() -> Sources:
    """Return every source with only the keys that a person gave it."""
    return _current().declared


def reload_sources() -> Sources:
    """Read the database's part of the registry again, and return every source."""
    global _registry
    added = list(AddedSource.objects.filter(removed_at=None).order_by("id"))
    _registry = loaded = _Registry(settings.FILE_SOURCES, added, list(SourceFindings.objects.all()))
    return loaded.completed


def forget_stored_sources() -> None:
    """Go back to the sources file alone, as in a process that has not read the database."""
    global _registry
    _registry = _Registry(settings.FILE_SOURCES)


def _current() -> _Registry:
    global _registry
    if _registry.file is not settings.FILE_SOURCES:
        _registry = _Registry(settings.FILE_SOURCES, _registry.added, _registry.findings)
    return _registry
