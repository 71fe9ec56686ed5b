import uuid
from collections.abc import Iterable
from typing import Any

from django.db import models
from django.utils import timezone

from triage.models.accounts import User
from triage.models.items import Item


class Decision(models.Model):
    """A line of the append-only log. A null value withdraws a field; an `undo` strikes out an earlier line."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="decisions")
    user = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    field = models.CharField(max_length=20, db_index=True)  # one of `services.decide.Changes`, or "undo"
    value = models.JSONField(null=True)
    was = models.JSONField(null=True)  # the effective value that the person saw
    model_category = models.CharField(max_length=20, blank=True)  # what the classifier said at the time
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    batch = models.UUIDField(default=uuid.uuid4, db_index=True)  # one gesture, on however many items
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("Decisions are never changed. Record another one.")
        super().save(*args, **kwargs)


def in_force(log: Iterable[Decision]) -> list[Decision]:
    """The lines of a log that are neither undone nor undoings, oldest first."""
    lines = list(log)
    undone = {line.undoes_id for line in lines}
    return [line for line in lines if line.id not in undone and not line.undoes_id]


def latest(log: Iterable[Decision]) -> dict[str, Decision]:
    """The last word on each field of one item, unless that withdrew it."""
    last = {line.field: line for line in in_force(log)}
    return {field: line for field, line in last.items() if line.value is not None}
