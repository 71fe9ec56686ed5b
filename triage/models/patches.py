"""Patches: an issue's, which is rebuilt from git, and those that people type, pick and send, which are not."""

import re
import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from triage.lint.replacements import Replacement
from triage.models.accounts import User
from triage.models.items import Item
from triage.models.replies import OutboxEntry
from triage.models.repositories import Repository


class MadePatch(models.Model):
    """What a job made at one commit of the docs."""

    docs = models.ForeignKey(Repository, models.PROTECT, related_name="+")
    commit = models.CharField(max_length=64, blank=True)
    diff = models.BinaryField(default=b"")
    replacements_json = models.JSONField(default=list)
    made_message = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def replacements(self) -> list[Replacement]:
        return [Replacement(*row) for row in self.replacements_json]

    @property
    def diff_text(self) -> str:
        return bytes(self.diff).decode(errors="replace")


class IssuePatch(MadePatch):
    """What an open issue asks for. The diff is empty if that was looked for and is not sure."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="patches")
    stamp = models.CharField(max_length=64)  # stands for all that it was made from
    left_undone = models.JSONField(default=list)  # the wrong and the right words of each correction that it lacks

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "docs"], name="issue_patch_key")]


class OwnPatch(MadePatch):
    """A person's work, which a job makes again after each change of theirs and of the docs."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="%(class)s_set")
    revision = models.IntegerField(default=1)
    made_revision = models.IntegerField(default=0)
    problem = models.TextField(blank=True)  # why there is no diff

    class Meta:
        abstract = True

    @property
    def is_made(self) -> bool:
        return self.made_revision == self.revision

    def store_made(self, **values: Any) -> None:
        """Store what the job made, unless the person has changed the row since it was read."""
        unchanged = type(self)._default_manager.filter(pk=self.pk, revision=self.revision)
        unchanged.update(made_revision=self.revision, **values)


class PassageEdit(OwnPatch):
    """A person's new wording for some lines."""

    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="edits")  # that it answers
    path = models.TextField()
    begun_at_commit = models.CharField(max_length=64)
    start_line = models.IntegerField()
    end_line = models.IntegerField()
    agreed = models.TextField(blank=True)  # by a call
    original = models.TextField(null=True)  # None until the job has read it
    text = models.TextField(blank=True)
    context = models.JSONField(null=True)  # a `PassageContext`
    added_defects = models.JSONField(default=list)

    def get_absolute_url(self) -> str:
        return f"/patches/edits/{self.id}"


class Bundle(OwnPatch):
    """Issues' patches, edits and defects of one repository, picked for one commit."""

    picks = models.JSONField(default=list)  # each is "item:OWNER/NAME#1", "edit:KEY" or "defect:FINGERPRINT"
    titles = models.JSONField(default=dict)  # by pick
    typed_message = models.TextField(blank=True)
    author_name = models.TextField(blank=True)
    author_email = models.TextField(blank=True)
    is_closed = models.BooleanField(default=False)  # it has been sent, and new picks go to another
    left_out = models.JSONField(default=dict)  # the reason, by pick

    @property
    def message(self) -> str:
        return self.typed_message or self.made_message

    @property
    def shown_picks(self) -> list[dict[str, str | None]]:
        return [{"name": name, "title": self.titles[name], "left_out": self.left_out.get(name)} for name in self.picks]

    @property
    def wrongly_fixed(self) -> list[str]:
        """The issues that a typed message still closes, though their picks are no longer in the patch."""
        typed, made = (re.findall(r"(?m)^Fixes (\S+)$", text) for text in (self.typed_message, self.made_message))
        once_picked = {title.split()[-1] for title in self.titles.values()}
        return [issue for issue in typed if issue in once_picked and issue not in made]

    @property
    def download(self) -> bytes:
        """The message and the diff, which `git apply` takes as they are."""
        return f"{self.message.strip()}\n---\n".encode() + bytes(self.diff)

    def get_absolute_url(self) -> str:
        return f"/patches/{self.id}"


class Submission(OutboxEntry):
    """A bundle on its way to being a pull request, with all that the sender saw."""

    bundle = models.ForeignKey(Bundle, models.PROTECT, related_name="submissions")
    base = models.TextField()  # the branch
    commit = models.CharField(max_length=64)
    replacements_json = models.JSONField()
    title = models.TextField()
    body = models.TextField()
    message = models.TextField()
    author_name = models.TextField()
    author_email = models.TextField()
    diff_digest = models.CharField(max_length=64)  # by which the same patch is known in another bundle
    fork = models.TextField(blank=True)  # OWNER/NAME
    is_pushed = models.BooleanField(default=False)

    @property
    def branch(self) -> str:
        return f"doc-triage-{self.key.hex[:12]}"

    @property
    def number(self) -> int | None:
        return int(self.url.rpartition("/")[2]) if self.url else None

    @property
    def outcome(self) -> str:
        words = {"waiting": "On its way", "posted": "Opened", "cancelled": "Taken back", "dry_run": "A dry run"}
        return words.get(self.state, "Not opened")

    @property
    def is_stuck(self) -> bool:
        return self.state in (self.State.HELD, self.State.FAILED)
