"""The outbox: what people have chosen to send to GitHub, and how far it has got."""

import uuid
from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from triage.models.accounts import User
from triage.models.items import Item

UNDO_TIME = timedelta(seconds=10)
SETTLING_TIME = timedelta(seconds=20)  # GitHub ends a request after ten seconds, so by then it shows or never will
MAX_BACKOFF = timedelta(minutes=5)


class OutboxEntry(models.Model):
    """Something that a person has sent, and that must reach GitHub exactly once."""

    class State(models.TextChoices):
        WAITING = "waiting"
        POSTED = "posted"
        HELD = "held"  # the sender has to look again
        FAILED = "failed"
        CANCELLED = "cancelled"
        DRY_RUN = "dry_run"

    user = models.ForeignKey(User, models.PROTECT, related_name="%(class)s_set")
    key = models.UUIDField(default=uuid.uuid4, unique=True)  # in the marker, by which it is known on GitHub
    batch = models.UUIDField(default=uuid.uuid4, db_index=True)  # shared by all that one gesture sent
    state = models.CharField(max_length=9, choices=State, default=State.WAITING, db_index=True)
    url = models.TextField(blank=True)  # on GitHub, as soon as it is there
    error = models.TextField(blank=True)  # why it is held, has failed or is late
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # of the job's next look at it
    claimed_at = models.DateTimeField(null=True)  # when a request began whose outcome is not known yet
    failures = models.IntegerField(default=0)  # passing faults in a row

    class Meta:
        abstract = True
        ordering = ["created_at", "id"]

    @property
    def in_flight(self) -> bool:
        """Whether a request may yet take effect, so that it can be neither repeated nor taken back."""
        return self.claimed_at is not None and timezone.now() < self.claimed_at + SETTLING_TIME

    def claim(self) -> bool:
        """Take the right to make one request. False if it was cancelled or claimed since it was read."""
        return self.state == self.State.WAITING and not self.in_flight and self.change(claimed_at=timezone.now())

    def postpone(self, why: str) -> None:
        """Look again after a pause that doubles each time, or as soon as a request in flight has settled."""
        due_at = timezone.now() + min(timedelta(seconds=2 ** min(self.failures, 10)), MAX_BACKOFF)
        if self.claimed_at and self.in_flight:
            due_at = min(due_at, self.claimed_at + SETTLING_TIME)
        error = why if self.state == self.State.WAITING else self.error
        self.change(due_at=due_at, failures=self.failures + 1, error=error)

    def change(self, **values: object) -> bool:
        """Update the row, unless its state or its claim has changed since it was read. Return whether it did."""
        unchanged = type(self)._default_manager.filter(pk=self.pk, state=self.state, claimed_at=self.claimed_at)
        if changed := bool(unchanged.update(**values)):
            vars(self).update(values)
        return changed


class ReplyQuerySet(models.QuerySet["Reply"]):
    def waiting(self) -> "ReplyQuerySet":
        return self.filter(state=Reply.State.WAITING)

    def stuck(self) -> "ReplyQuerySet":
        """Keep those that need a person: held and failed."""
        return self.filter(state__in=[Reply.State.HELD, Reply.State.FAILED])

    def unsettled(self) -> "ReplyQuerySet":
        """Keep those to post, and those that may have reached GitHub whatever their state says."""
        return self.filter(Q(state=Reply.State.WAITING) | Q(claimed_at__isnull=False))


class Reply(OutboxEntry):
    """A comment of ours, the closing of a thread, or one after the other."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="replies")
    body = models.TextField(blank=True)  # empty if it only closes
    signature = models.TextField(blank=True)  # empty if the token is the sender's own
    action = models.CharField(max_length=7)
    close_reason = models.CharField(max_length=11, blank=True)

    # The thread as the sender saw it.
    seen_at = models.DateTimeField()  # its `updated_at`
    seen_open = models.BooleanField(default=True)
    seen_head = models.CharField(max_length=64, blank=True)
    seen_posts = models.JSONField(null=True)  # when each comment and review was written; null if they were unread

    objects = ReplyQuerySet.as_manager()

    class Meta(OutboxEntry.Meta):
        indexes = [
            models.Index(fields=["created_at"], name="reply_created"),
            models.Index(fields=["user", "state", "created_at"], name="reply_sender"),
        ]

    @property
    def text(self) -> str:
        """All that readers of the thread will see."""
        return "\n\n".join(filter(None, (self.body, self.signature)))

    @property
    def closes(self) -> bool:
        return self.action == "close"

    @property
    def summary(self) -> str:
        """What became of it, in words that follow the sender's name."""
        if self.state == self.State.POSTED:
            closed = self.closes and not self.error
            return " and ".join(["replied"] * bool(self.body) + ["closed it"] * closed)
        what = "a closing reply" if self.closes else "a reply"
        fates = {"held": "was held", "failed": "failed", "cancelled": "was cancelled", "dry_run": "was a dry run"}
        return f"sent {what}, which {fates[self.state]}" if self.state in fates else f"sent {what}"

    @property
    def is_stuck(self) -> bool:
        return self.state in (self.State.HELD, self.State.FAILED)


class TokenOwner(models.Model):
    """The account under whose name a token's comments appear."""

    holder = models.CharField(max_length=16, primary_key=True)  # as `token_holder` gives it
    login = models.CharField(max_length=100, blank=True)  # empty for an app, which is nobody's own
    checked_at = models.DateTimeField(default=timezone.now)


class ContentRequest(models.Model):
    """One of the last hour's requests that made something on GitHub, which limits their pace."""

    at = models.DateTimeField(default=timezone.now, db_index=True)


class ReplyTemplate(models.Model):
    """A team's wording for one of the built-in drafts, or a saved reply of its own."""

    name = models.CharField(max_length=60, unique=True)  # a built-in template's key, or what the team calls it
    body = models.TextField()
    action = models.CharField(max_length=7, default="comment")
    close_reason = models.CharField(max_length=11, blank=True)

    class Meta:
        ordering = ["name"]
