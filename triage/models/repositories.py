from collections.abc import Collection

from django.conf import settings
from django.db import models

from triage.models.request_memory import once_a_request
from triage.models.sources import all_sources
from triage.sources import Source


class RepositoryQuerySet(models.QuerySet["Repository"]):
    def active(self) -> "RepositoryQuerySet":
        return self.filter(active=True)

    def by_name(self) -> dict[str, "Repository"]:
        return by_name(list(self))

    def named(self, name: str) -> "Repository | None":
        return self.by_name().get(name.lower())


class EveryRepositoryManager(models.Manager["Repository"]):
    """Looks names up among all repositories without a further query."""

    def by_name(self) -> dict[str, "Repository"]:
        return by_name(all_repositories())

    def named(self, name: str) -> "Repository | None":
        return self.by_name().get(name.lower())


RepositoryManager = EveryRepositoryManager.from_queryset(RepositoryQuerySet)


class Repository(models.Model):
    """A source as GitHub knows it. The row outlives its entry in the sources file, and so do its decisions."""

    source_name = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)
    github_id = models.BigIntegerField(null=True, unique=True)
    aliases = models.JSONField(default=list)  # in lower case, `source_name` among them
    project = models.TextField()
    active = models.BooleanField(default=True)
    private = models.BooleanField(null=True)  # None until GitHub has said
    analysis_stamp = models.CharField(max_length=64, blank=True)

    objects = RepositoryManager()

    def __str__(self) -> str:
        return self.name

    @property
    def source(self) -> Source:
        return all_sources().get(self.source_name) or Source(repo=self.source_name, project=self.project)

    @property
    def url(self) -> str:
        return f"{settings.GITHUB_SERVER_URL}/{self.name}"


@once_a_request
def all_repositories() -> list[Repository]:
    return list(Repository.objects.order_by("id"))


def outside_projects(projects: Collection[str]) -> list[Repository]:
    """Return the repositories to exclude for these projects, where none means all."""
    return [each for each in all_repositories() if each.project not in projects] if projects else []


def by_name(repositories: list[Repository]) -> dict[str, Repository]:
    """Map every lower-case name that a repository has had to it. A current name beats another's former one."""
    former = {alias: repository for repository in repositories for alias in repository.aliases}
    return former | {repository.name.lower(): repository for repository in repositories}
