"""A call's topics: those that are proposed, those that the chair has chosen, and what the call made of them."""

import uuid
from typing import Self, TypeVar

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from triage.models.accounts import User
from triage.models.items import Item
from triage.models.visibility import current_reader, present_items, visible_sources
from triage.vocabulary import OutcomeKind

Row = TypeVar("Row", bound=models.Model)
ACTIONS = (OutcomeKind.AGREED, OutcomeKind.MERGE, OutcomeKind.NEEDS_INFORMATION)


class AboutItemsQuerySet(models.QuerySet[Row]):
    def visible(self) -> Self:
        """Leave out a whole row if one of its items is private, since its words may tell of that item."""
        rows, hidden = self.filter(project__in=visible_sources().projects), current_reader().hidden
        return rows.exclude(items__repository__in=hidden) if hidden else rows


class ProposedTopic(models.Model):
    """Items that one discussion would settle. The `topics` job replaces a project's all at once."""

    project = models.TextField(db_index=True)
    title = models.TextField(blank=True)  # if it is empty, the first item's stands in
    why = models.TextField()
    rank = models.IntegerField()
    items = models.ManyToManyField(Item, related_name="+")
    order = models.JSONField(default=list)  # the items' ids
    stamp = models.CharField(max_length=64)

    objects = AboutItemsQuerySet.as_manager()


class Topic(models.Model):
    """Something for a call to discuss."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.TextField(db_index=True)
    why = models.TextField(blank=True)  # it was proposed

    # Its edits and outcomes taken together. Only `services.calls.topic_log` writes these.
    title = models.TextField(blank=True)  # if it is empty, the first item's stands in
    items = models.ManyToManyField(Item, related_name="topics")
    order = models.JSONField(default=list)  # the items' ids
    listed = models.BooleanField(default=False)
    position = models.IntegerField(default=0)
    settled_at = models.DateTimeField(null=True)  # by its last outcome, unless it has been listed again since
    returns_on = models.DateField(null=True)
    changed_at = models.DateTimeField(default=timezone.now)

    objects = AboutItemsQuerySet.as_manager()

    @property
    def wording(self) -> tuple[str, list[int]]:
        return self.title, self.order


class TopicEditQuerySet(models.QuerySet["TopicEdit"]):
    def in_force(self) -> "TopicEditQuerySet":
        """Leave out the undos, and what they have struck out."""
        return self.filter(undoes=None, undone_by=None)


class TopicEdit(models.Model):
    """A line of the topics' append-only log, which works as that of the items' decisions does."""

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="edits")
    user = models.ForeignKey(User, models.PROTECT, related_name="topic_edits")
    field = models.CharField(max_length=10)  # one of `TopicChanges`, "note" or "undo"
    value = models.JSONField(null=True)
    note = models.TextField(blank=True)  # a note's text, in place of `value`, where a search would meet JSON's escapes
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    batch = models.UUIDField(db_index=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = TopicEditQuerySet.as_manager()

    class Meta:
        ordering = ["created_at", "id"]


class CallOutcomeQuerySet(AboutItemsQuerySet["CallOutcome"]):
    def in_force(self) -> Self:
        return self.filter(undone_at=None)

    def open_actions(self) -> Self:
        """Keep the work that is not done: some item is still open, and no later call has decided on it."""
        later = OutcomeItem.objects.filter(
            item=OuterRef("item"), outcome__undone_at=None, outcome__created_at__gt=OuterRef("outcome__created_at")
        )
        members = OutcomeItem.objects.filter(outcome=OuterRef("id"))
        unfinished = members.filter(~Exists(later), present_items(only_open=True))
        return self.in_force().filter(Q(Exists(unfinished)) | ~Q(Exists(members)), kind__in=ACTIONS, done_at=None)


class CallOutcome(models.Model):
    """What a call made of a topic. It belongs to the first call that was marked as held after it."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # also the batch of the edits that came with it
    topic = models.ForeignKey(Topic, models.PROTECT, related_name="outcomes")
    project = models.TextField(db_index=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="recorded_outcomes")
    title = models.TextField(blank=True)  # the topic's, at the time
    items = models.ManyToManyField(Item, through="OutcomeItem", related_name="outcomes")
    kind = models.CharField(max_length=20)
    sentence = models.TextField(blank=True)  # public
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="actions")
    owner_login = models.CharField(max_length=40, blank=True)  # of somebody who has no account here
    until_date = models.DateField(null=True)
    until_version = models.TextField(blank=True)
    batches = models.JSONField(default=list)  # of the decisions that it made on its items
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    undone_at = models.DateTimeField(null=True)
    done_at = models.DateTimeField(null=True)  # when somebody said that its action is done

    objects = CallOutcomeQuerySet.as_manager()

    class Meta:
        ordering = ["created_at", "id"]

    @property
    def owner_name(self) -> str:
        return self.owner.username if self.owner else f"@{self.owner_login}" if self.owner_login else ""


class OutcomeItem(models.Model):
    outcome = models.ForeignKey(CallOutcome, models.PROTECT, related_name="members")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]
