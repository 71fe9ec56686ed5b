"""The one registry of sources: those of the sources file, then those that an admin has added.

`all_sources()` takes no query. It answers from this process's copy of the added sources, which `reload_sources()`
renews before each request, command and step of a job.
"""

from django.conf import settings
from django.db import models
from django.utils import timezone

from triage.sources import Source, Sources


class AddedSource(models.Model):
    """A source that an admin added on the Sources page or through the API."""

    repo = models.CharField(max_length=200, unique=True)
    keys = models.JSONField()  # the rest of its block, as in the sources file
    added_by = models.CharField(max_length=150)
    added_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.repo

    @property
    def source(self) -> Source:
        return Source.model_validate(self.keys | {"repo": self.repo})


class _Registry:
    def __init__(self, added: list[Source]) -> None:
        self.added = added
        self.file: Sources = settings.FILE_SOURCES
        self.sources = Sources(*self.file.values(), *(source for source in added if source.repo not in self.file))


_registry = _Registry([])


def all_sources() -> Sources:
    """Return every source, whoever may see it. `visibility.visible_sources` has those of the current reader."""
    global _registry
    if _registry.file is not settings.FILE_SOURCES:
        _registry = _Registry(_registry.added)
    return _registry.sources


def reload_sources() -> None:
    global _registry
    _registry = _Registry([row.source for row in AddedSource.objects.order_by("id")])


def forget_added_sources() -> None:
    """Go back to the sources file alone, as in a process that has not read the database."""
    global _registry
    _registry = _Registry([])
