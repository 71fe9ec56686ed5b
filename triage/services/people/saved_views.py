"""Saved views."""

from django.http import QueryDict
from pydantic import ValidationError

from triage.input_text import explain, storable
from triage.models import User
from triage.models.views import SavedView
from triage.queries.queue import Queue

MAX_VIEWS = 50
MAX_NAME_LENGTH = 60


class ViewError(ValueError):
    """Why a view cannot be saved, in words for its owner."""


class ViewNameTaken(ViewError):
    pass


def save_view(user: User, name: str, query: str, replace: bool = True) -> SavedView:
    """Name a query string of the queue. A view of that name is replaced, if `replace` allows it."""
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ViewError(f"A view needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    if user.views.exclude(name=name).count() >= MAX_VIEWS:
        raise ViewError(f"You have {MAX_VIEWS} views. Delete one first.")
    try:
        query = Queue.parse(QueryDict(query.removeprefix("?"))).but().query_string()
    except ValidationError as error:
        raise ViewError(explain(error)) from error
    if not replace and user.views.filter(name=name).exists():
        raise ViewNameTaken(f"You have a view called “{name}” already.")
    return SavedView.objects.update_or_create(user=user, name=name, defaults={"query": query})[0]
