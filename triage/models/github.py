"""Where collection stands, and what has passed between us and GitHub."""

import hashlib
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from triage.github.rate_limit import Pace
from triage.models.decisions import Decision
from triage.models.items import Item
from triage.models.repositories import Repository


def token_holder(token: str | None = None) -> str:
    """Return a fingerprint of the token, by default the site's. It tells tokens apart without giving one away."""
    return hashlib.sha256((settings.GITHUB_TOKEN if token is None else token).encode()).hexdigest()[:16]


class Allowance(models.Model):
    """The rate limits of a token, or of this address without one. All sources, jobs and processes share them."""

    holder = models.CharField(max_length=16, primary_key=True)  # the token's fingerprint
    remaining = models.IntegerField(null=True)  # of GraphQL's budget with a token, and of REST's without
    limit = models.IntegerField(null=True)
    resets_at = models.DateTimeField(null=True)
    # The fields of `Pace`.
    paused_until = models.DateTimeField(null=True)
    pauses = models.IntegerField(default=0)
    rest_spent_until = models.DateTimeField(null=True)
    graphql_spent_until = models.DateTimeField(null=True)
    written_at = models.DateTimeField(null=True)

    @classmethod
    def of(cls, token: str | None) -> "Allowance":
        holder = token_holder(token)
        return cls.objects.filter(holder=holder).first() or cls(holder=holder)

    @classmethod
    def current(cls) -> "Allowance":
        return cls.of(settings.GITHUB_TOKEN)

    @property
    def left(self) -> int | None:
        """Return what is left of the budget, or None before the first request."""
        return self.remaining if self.resets_at and self.resets_at > timezone.now() else self.limit

    @property
    def pace(self) -> Pace:
        return Pace(**{field.name: getattr(self, field.name) for field in fields(Pace)})

    def exceeds(self, reserve: int) -> bool:
        return self.left is None or self.left > reserve


class Collection(models.Model):
    """How far the collecting of one repository has come."""

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True, related_name="collection")
    node_id = models.CharField(max_length=100, blank=True)
    resting = models.BooleanField(default=True)  # the next pass has yet to ask what has changed
    current_at = models.DateTimeField(null=True)  # changes up to then are stored, even while history is being read
    asked_at = models.DateTimeField(null=True)  # when `sync` last asked for a pass
    note = models.TextField(blank=True)  # what the last pass left undone for want of a token
    page_size = models.JSONField(default=dict)  # the fields of `triage.github.page_size.PageSize`
    refused_token = models.CharField(max_length=16, blank=True)  # the fingerprint of one that its organization bars
    refused_at = models.DateTimeField(null=True)  # None has the token tried again at once
    refusal = models.TextField(blank=True)  # in GitHub's words

    @property
    def token_is_refused(self) -> bool:
        return self.refused_token == token_holder()

    @property
    def token_refusal(self) -> str:
        """Return what a person should know if the token is refused, or else nothing."""
        if not self.token_is_refused:
            return ""
        return (
            "Its organization refuses the token, so it is read without one, at 60 requests an hour. "
            f"Set GITHUB_TOKEN to a token that the organization accepts. GitHub says: {self.refusal}"
        )


class Walk(models.Model):
    """A reading of one of a repository's lists, saved after every request."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="walks", db_index=False)
    name = models.CharField(max_length=100)
    active = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)  # of the last complete reading
    since = models.DateTimeField(null=True)  # older threads are left out
    next_since = models.DateTimeField(null=True)  # becomes `since` once all is stored
    cursor = models.TextField(null=True)  # empty at the start of the list, and null after its end
    wanted = models.JSONField(default=list)  # numbers to read
    unfinished = models.JSONField(default=list)  # threads with further pages of comments, reviews or files
    missing = models.JSONField(default=list)  # numbers that were not there, and whose fate is to be looked up
    read = models.IntegerField(default=0)
    total = models.IntegerField(null=True)
    surplus = models.IntegerField(default=0)  # GitHub's count less ours, when a reading could not explain it
    seconds = models.FloatField(default=0)  # that this reading has taken, without its waits
    left_out = models.JSONField(default=list)  # the optional fields that GitHub has objected to

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "name"], name="walk_key")]

    def is_due(self, every: timedelta) -> bool:
        return not self.active and (not self.finished_at or self.finished_at + every <= timezone.now())

    def begin(self, since: datetime | None, wanted: Sequence[int] = ()) -> None:
        self.active, self.started_at, self.since, self.left_out = True, timezone.now(), since, []
        self.cursor, self.wanted, self.unfinished, self.missing, self.read = "", list(wanted), [], [], 0
        self.seconds = 0
        if self.name.endswith("pulls") and self.repository.source.issues_only:
            self.cursor = None
            self.end()
        self.save()

    @property
    def backlog(self) -> bool:
        return bool(self.wanted or self.unfinished or self.missing)

    @property
    def drained(self) -> bool:
        return self.cursor is None and not self.backlog

    def end(self) -> None:
        self.active, self.finished_at = False, timezone.now()


class Sighting(models.Model):
    """When GitHub last showed us an item. One that a whole walk has not met may be gone."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="sighting")
    read_at = models.DateTimeField()
    lacking = models.BooleanField(default=False)  # has unread parts that are worth a request
    outline = models.BooleanField(default=False)  # its conversation was left out, as of no use
    moved_to = models.CharField(max_length=220, blank=True)  # OWNER/NAME#NUMBER, after a transfer
    maybe_reopened = models.BooleanField(default=False)  # its timeline is to be read, to learn whether and when
    unknown_mergeable = models.IntegerField(default=0)  # readings in a row in which GitHub could not tell


class SetAside(models.Model):
    """A thread that GitHub cannot serve, in whole or in part. Its source goes on, and it is tried again later."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="set_aside", db_index=False)
    number = models.IntegerField()
    parts = models.JSONField(default=list)  # as `triage.github.queries` names them; none means the whole thread
    thread_updated_at = models.DateTimeField(null=True)  # when it changes, each part is tried again
    read_at = models.DateTimeField()
    retry_at = models.DateTimeField(null=True)  # None means at the next pass

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="set_aside_key")]

    @property
    def is_due(self) -> bool:
        return not self.retry_at or self.retry_at <= timezone.now()


class Delivery(models.Model):
    """A webhook delivery that has been acted on."""

    guid = models.CharField(max_length=100, primary_key=True)
    event = models.CharField(max_length=100)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)


class Hint(models.Model):
    """A thread that a webhook says has changed."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="hints")
    number = models.IntegerField()


class Write(models.Model):
    """A line of write-back's audit trail: one label or assignee, put on GitHub or taken off."""

    class Outcome(models.TextChoices):
        PENDING = "pending"  # may or may not have reached GitHub
        DONE = "done"
        DRY_RUN = "dry_run"
        SKIPPED = "skipped"
        FAILED = "failed"

    item = models.ForeignKey(Item, models.PROTECT, related_name="writes")
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="writes")
    target = models.CharField(max_length=8)  # label or assignee
    value = models.TextField()
    adds = models.BooleanField()
    outcome = models.CharField(max_length=7, choices=Outcome)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]

    @property
    def summary(self) -> str:
        what = f"{'add' if self.adds else 'remove'} the {self.target} “{self.value}” on GitHub"
        sentences: dict[str, str] = {
            self.Outcome.PENDING: f"About to {what}.",
            self.Outcome.DONE: f"{'Added' if self.adds else 'Removed'} the {self.target} “{self.value}” on GitHub.",
            self.Outcome.DRY_RUN: f"Dry run: would {what}.",
            self.Outcome.SKIPPED: f"Did not {what}.",
            self.Outcome.FAILED: f"Could not {what}.",
        }
        return f"{sentences[self.outcome]} {self.detail}".strip()


class WrittenUpTo(models.Model):
    """The last of an item's decisions that write-back has dealt with, and under which settings."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="written_up_to")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+", db_index=False)
    settings_stamp = models.CharField(max_length=64)
