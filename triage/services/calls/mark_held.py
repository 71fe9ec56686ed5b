"""Mark a project's call as held, and take that back."""

from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from triage.models import Repository, User
from triage.models.calls import Call, last_call
from triage.queries.agenda import period_of
from triage.queries.topics import current_outcomes
from triage.services.database.locks import writing
from triage.services.items.decide import DecisionError

SAME_CALL = timedelta(hours=1)


def hold_call(user: User, project: str) -> tuple[Call, bool]:
    """Mark a call as held, and say whether it is new. A second click, or a colleague's, gives the same call."""
    with writing():
        last = last_call(project)
        if last and last.held_at > timezone.now() - SAME_CALL and not current_outcomes(project).exists():
            return last, False
        period = period_of(project)
        unread_from = {
            repository.source_name: (_unread_from(repository) or period.start_of(repository)).isoformat()
            for repository in Repository.objects.active().filter(project=project).select_related("collection")
        }
        return Call.objects.create(project=project, user=user, unread_from=unread_from), True


def undo_call(call: Call) -> None:
    if not Call.objects.filter(id=call.id, undone_at=None).update(undone_at=timezone.now()):
        raise DecisionError("That call has been taken back already.")
    call.refresh_from_db()


def _unread_from(repository: Repository) -> datetime | None:
    """Return the time from which GitHub may have activity that we lack, or None if nothing is stored."""
    if not (newest := repository.items.aggregate(at=Max("updated_at"))["at"]):
        return None
    after_newest: datetime = newest + timedelta(microseconds=1)
    collection = getattr(repository, "collection", None)
    if collection and collection.current_at:  # a webhook may have brought a later change before an earlier one
        return min(after_newest, collection.current_at.replace(microsecond=0))
    return after_newest
