"""Where merged fixes have got to. All of it is rebuilt from git."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db import models
from django.db.models import Q
from pydantic import TypeAdapter

from triage.models.decisions import Decision
from triage.models.items import Item
from triage.models.repositories import Repository
from triage.models.visibility import present_items
from triage.vocabulary import Category


@dataclass(frozen=True)
class Release:
    name: str
    commit: str
    tagged_at: datetime


RELEASES = TypeAdapter(list[Release])
BACKPORTED = (Category.SYNTAX_ERROR, Category.SEMANTIC_ERROR, Category.CLARIFICATION)


class ReleaseLine(models.Model):
    """A repository's release tags, and those of its release branches that exist."""

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True, related_name="release_line")
    tags_json = models.JSONField(default=list)  # oldest first
    branches = models.JSONField(default=list)
    stamp = models.CharField(max_length=64)

    @cached_property
    def tags(self) -> list[Release]:
        return RELEASES.validate_python(self.tags_json)


class Shipment(models.Model):
    """Whether a merged pull request, or the commit that fixed an issue's text, is released. No row means unknown."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="shipment")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")  # of the docs; an issue's may differ
    tag = models.TextField(blank=True)  # the first that held it; empty until one does

    class Meta:
        indexes = [models.Index(fields=["tag", "repository", "item"], name="shipment_tag")]


class MissingBackportQuerySet(models.QuerySet["MissingBackport"]):
    def wanted(self) -> "MissingBackportQuerySet":
        """Corrections and clarifications. New content and maintenance stay on the docs branch."""
        return self.filter(present_items(), item__category__in=BACKPORTED)

    def dismissed(self, dismissed: bool = True) -> "MissingBackportQuerySet":
        skipped = Q(item__in=Decision.objects.current("skip_backport").filter(value=True).values("item"))
        return self.filter(skipped if dismissed else ~skipped)


class MissingBackport(models.Model):
    """A merged pull request that a release branch lacks."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="missing_backports")
    branch = models.TextField()
    merged_at = models.DateTimeField()
    open_pick = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")

    objects = MissingBackportQuerySet.as_manager()

    @property
    def pick(self) -> Item | None:
        """The open pick, unless GitHub has deleted it."""
        return self.open_pick if self.open_pick and not self.open_pick.gone else None


class DirectCommit(models.Model):
    """A commit to the docs that came through no pull request."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="direct_commits")
    commit = models.CharField(max_length=64)
    subject = models.TextField()
    committed_at = models.DateTimeField()
    tag = models.TextField(null=True)  # the first that held it; empty until one does, and null if git cannot tell

    class Meta:
        indexes = [models.Index(fields=["repository", "tag", "committed_at"], name="direct_commit_tag")]

    @property
    def url(self) -> str:
        return f"{self.repository.url}/commit/{self.commit}"
