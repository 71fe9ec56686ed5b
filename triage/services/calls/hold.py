"""Mark a project's call as held, and take that back."""

from datetime import timedelta

from django.utils import timezone

from triage.models import User
from triage.models.calls import Call
from triage.services.database.locks import writing
from triage.services.items.decide import DecisionError

SAME_CALL = timedelta(hours=1)


def hold_call(user: User, project: str) -> Call:
    """Mark a call as held. A second click, or a colleague's, marks the same call, so one undo takes it back."""
    with writing():
        last = Call.objects.last_held(project)
        if last and last.held_at > timezone.now() - SAME_CALL:
            return last
        return Call.objects.create(project=project, user=user)


def undo_call(call: Call) -> None:
    if not Call.objects.filter(id=call.id, undone_at=None).update(undone_at=timezone.now()):
        raise DecisionError("That call has been taken back already.")
    call.refresh_from_db()
