"""The log of decisions, and the one rule for which of them count, both as a query and for a log in memory."""

import uuid
from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from triage.models.accounts import User
from triage.models.items import Item


class DecisionQuerySet(models.QuerySet["Decision"]):
    def in_force(self) -> "DecisionQuerySet":
        """Leave out the undos, and what they have struck out."""
        # Not `undoes=None`, for which SQLite would read nearly every line through that column's unique index.
        return self.filter(undone_by=None).exclude(field="undo")

    def current(self, field: str) -> "DecisionQuerySet":
        """Keep each item's last decision in force on the field, unless that one withdraws it."""
        later = Q(created_at__gt=OuterRef("created_at")) | Q(created_at=OuterRef("created_at"), id__gt=OuterRef("id"))
        successors = Decision.objects.in_force().filter(later, item=OuterRef("item"), field=field)
        return self.in_force().filter(~Exists(successors), field=field, value__isnull=False)


class Decision(models.Model):
    """A line of the append-only log. A null value withdraws a field; an `undo` strikes out an earlier line."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="decisions", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    field = models.CharField(max_length=20)  # one of `decision_fields.FIELDS`, or "undo"
    value = models.JSONField(null=True)
    was = models.JSONField(null=True)  # the effective value that the person saw
    model_category = models.CharField(max_length=20, blank=True)  # what the classifier said at the time
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    batch = models.UUIDField(default=uuid.uuid4, db_index=True)  # shared by all that one click or request decided
    in_call = models.BooleanField(default=False)  # a call's outcome made it
    created_at = models.DateTimeField(default=timezone.now)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["created_at", "id"]
        indexes = [
            models.Index(fields=["item", "field", "created_at"], name="decision_item"),
            models.Index(fields=["field", "created_at"], name="decision_field"),
            models.Index(fields=["created_at"], name="decision_created"),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("Decisions are never changed. Record another one.")
        super().save(*args, **kwargs)


def in_force(log: Iterable[Decision]) -> list[Decision]:
    """Return what `DecisionQuerySet.in_force` would, from a whole log that is already loaded."""
    lines = list(log)
    undone = {line.undoes_id for line in lines}
    return [line for line in lines if line.id not in undone and not line.undoes_id]


def latest(log: Iterable[Decision]) -> dict[str, Decision]:
    """Return what `DecisionQuerySet.current` would for each field, from one item's log that is already loaded."""
    last = {line.field: line for line in in_force(log)}
    return {field: line for field, line in last.items() if line.value is not None}
