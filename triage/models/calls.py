from django.db import models
from django.utils import timezone

from triage.models.accounts import User
from triage.models.request_memory import once_a_request


class Call(models.Model):
    """A maintainer's word that a project's call was held. The next agenda starts from it."""

    project = models.TextField(db_index=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="calls")
    held_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)
    unread_from = models.JSONField(default=dict)  # by source: activity from then on had not been synced at the call


@once_a_request
def last_call(project: str) -> Call | None:
    return Call.objects.filter(project=project, undone_at=None).select_related("user").order_by("held_at", "id").last()
