"""A pull request's changed words and whether it still applies, which are rebuilt from git, and who has seen them."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import models
from pydantic import TypeAdapter

from triage.diff.records import Callout, ChangedPassage, ComparedFile, Conflict, WordingToday
from triage.models.accounts import User
from triage.models.items import Item


@dataclass(frozen=True)
class PassageContent:
    passage: ChangedPassage
    old_context: dict[str, Any]  # what rendering each side needs
    new_context: dict[str, Any]


CONTENT = TypeAdapter(PassageContent)
FILES = TypeAdapter(list[ComparedFile])
CALLOUTS = TypeAdapter(list[tuple[int, Callout]])
CONFLICTS = TypeAdapter(list[Conflict])
WORDINGS = TypeAdapter(list[WordingToday])


class PullChanges(models.Model):
    """The comparison of a pull request's head with the commit that it started from."""

    class State(models.TextChoices):
        COMPARED = "compared"
        NO_COMMITS = "no_commits"
        NOT_COMPARED = "not_compared"  # past a limit, or failed

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="changes")
    state = models.CharField(max_length=12, choices=State)
    reason = models.TextField(blank=True)  # why it is not compared
    version = models.IntegerField()
    checked_at = models.DateTimeField()  # when the four columns below were last read from the thread
    base_ref = models.TextField(blank=True)
    base_sha = models.TextField(blank=True)
    head_sha = models.TextField(blank=True)
    merge_sha = models.TextField(blank=True, db_index=True)
    fork_sha = models.TextField(blank=True)  # the merge base

    words = models.IntegerField(null=True)  # added and removed
    words_added = models.IntegerField(default=0)
    words_removed = models.IntegerField(default=0)
    words_moved = models.IntegerField(default=0)
    passage_count = models.IntegerField(default=0)
    callout_count = models.IntegerField(default=0)
    files_left_out = models.IntegerField(default=0)  # that change in a way that the passages do not show
    digest = models.CharField(max_length=16, blank=True)  # of the changes, and so the same after a rebase
    files_json = models.JSONField(default=list)
    callouts_json = models.JSONField(default=list)

    @property
    def files(self) -> list[ComparedFile]:
        return FILES.validate_python(self.files_json)

    @property
    def callouts(self) -> list[tuple[int, Callout]]:
        """The most important ones, each with the position of its passage."""
        return CALLOUTS.validate_python(self.callouts_json)

    @property
    def only_reformats(self) -> bool:
        return self.state == self.State.COMPARED and not (self.passage_count or self.files_left_out)


class PullPassage(models.Model):
    """One changed passage. The text is compressed, since its two sides are nearly the same."""

    changes = models.ForeignKey(PullChanges, models.CASCADE, related_name="passages", db_index=False)
    position = models.IntegerField()
    key = models.CharField(max_length=24)  # names the change within its pull request
    size = models.IntegerField()  # characters, on both sides
    packed = models.BinaryField()

    class Meta:
        ordering = ["position"]
        indexes = [models.Index(fields=["changes", "position", "key", "size"], name="pull_passage_order")]

    @staticmethod
    def pack(content: PassageContent) -> bytes:
        return zlib.compress(CONTENT.dump_json(content), 3)

    @cached_property
    def content(self) -> PassageContent:
        return CONTENT.validate_json(zlib.decompress(self.packed))


class MergeCheck(models.Model):
    """Whether an open pull request merges into the tip of its branch."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="merge_check")
    stamp = models.CharField(max_length=64)  # of all that the answer depends on
    head_sha = models.TextField()
    branch = models.TextField()
    tip = models.CharField(max_length=64)
    applies = models.CharField(max_length=15)
    reason = models.TextField(blank=True)  # why it is unknown
    applied_in = models.CharField(max_length=64, blank=True)  # the commit that made the same change
    superseded = models.BooleanField(default=False)  # the docs already have all that it would change
    conflicts_json = models.JSONField(default=list)
    wordings_json = models.JSONField(default=list)

    @property
    def conflicts(self) -> list[Conflict]:
        return CONFLICTS.validate_python(self.conflicts_json)

    @property
    def wordings(self) -> list[WordingToday]:
        return WORDINGS.validate_python(self.wordings_json)


class Look(models.Model):
    """The passages of a pull request that a maintainer has had on the screen, by their keys."""

    user = models.ForeignKey(User, models.CASCADE, related_name="looks", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="looks")
    digest = models.CharField(max_length=16)  # of the changes as they then were
    finished = models.BooleanField(default=False)  # all of those were seen
    seen = models.JSONField(default=list)
    seen_before = models.JSONField(null=True)  # in the version before, if there was one

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="look_key")]

    def seen_earlier(self, digest: str) -> set[str] | None:
        """What was seen before this version of the changes, so that a reload shows the same as new."""
        keys = self.seen_before if digest == self.digest else self.seen
        return None if keys is None else set(keys)
