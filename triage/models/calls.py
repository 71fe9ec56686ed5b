from django.db import models
from django.utils import timezone

from triage.models.accounts import User


class CallQuerySet(models.QuerySet["Call"]):
    def last_held(self, project: str) -> "Call | None":
        return self.filter(project=project, undone_at=None).select_related("user").order_by("held_at", "id").last()


class Call(models.Model):
    """A maintainer's word that a project's call was held. The next agenda starts from it."""

    project = models.TextField(db_index=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="calls")
    held_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)
    unread_from = models.JSONField(default=dict)  # by source: activity from then on had not been synced at the call

    objects = CallQuerySet.as_manager()
