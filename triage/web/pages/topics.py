"""The chair's changes to an agenda. Each answers with the agenda's upper half, or returns to the page."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, re_path
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from triage.input_text import explain, storable
from triage.models import Item
from triage.models.topics import CallOutcome, Topic
from triage.queries.agenda import agenda
from triage.queries.named_items import named_items
from triage.services.calls import outcomes, topics
from triage.services.calls.topic_log import MAX_ITEMS_IN_TOPIC, Title
from triage.services.items.decide import DecisionError
from triage.web.auth.guards import View, from_htmx, maintainer, maintainer_required, refuse, return_url
from triage.web.display.template_tags import short_ref
from triage.web.pages.agenda import plan_context, project_or_404

NUMBER, TITLE, BATCH = TypeAdapter(int), TypeAdapter(Title), TypeAdapter(UUID)


def changing(view: Callable[..., HttpResponse]) -> View:
    """Make a view of a maintainer's POST, in which a refused change is told in words."""

    @require_POST
    @maintainer_required
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except ValidationError as error:
            return refuse(request, explain(error))
        except DecisionError as error:
            return refuse(request, str(error), 409 if isinstance(error, outcomes.AlreadySettled) else 400)

    return guarded


@changing
def add(request: HttpRequest) -> HttpResponse:
    form = request.POST
    project, title = project_or_404(form.get("project", "")), TITLE.validate_python(form.get("title", ""))
    items = items_named_in(project, form.get("items", ""))
    topics.add_topic(maintainer(request), project, items, title, listed="drop" not in form)
    messages.success(request, "It is no longer proposed." if "drop" in form else "It is the agenda’s last topic.")
    return _done(request, project)


@changing
def edit(request: HttpRequest, key: str) -> HttpResponse:
    user, form, topic = maintainer(request), request.POST, topic_or_404(key)
    if "into" in form:
        topics.merge_topics(user, topic_or_404(form["into"]), topic)
    elif "position" in form:
        topics.edit_topic(user, topic, position=NUMBER.validate_python(form["position"]))
    elif "listed" in form:
        topics.edit_topic(user, topic, listed=form["listed"] == "true")
    else:
        title, items = (
            TITLE.validate_python(form.get("title", "")),
            items_named_in(topic.project, form.get("items", "")),
        )
        topics.edit_topic(user, topic, title, items)
    return _done(request, topic.project)


@changing
def undo(request: HttpRequest) -> HttpResponse:
    project = project_or_404(request.POST.get("project", ""))
    undo_and_tell(request)
    return _done(request, project)


@changing
def finish_action(request: HttpRequest, key: str) -> HttpResponse:
    outcome = get_object_or_404(CallOutcome.objects.visible(), id=key)
    outcomes.set_done(outcome, request.POST.get("done") == "true")
    messages.success(
        request, "The action is done. Its minutes can reopen it." if outcome.done_at else "It is open again."
    )
    return _done(request, outcome.project)


def undo_and_tell(request: HttpRequest) -> None:
    if gone := outcomes.undo_batch(maintainer(request), BATCH.validate_python(request.POST.get("batch"))):
        where = ", ".join(dict.fromkeys(short_ref(reply.item) for reply in gone))
        messages.warning(request, f"Undone here, but a reply has reached {where}. Correct it on GitHub.")
    else:
        messages.success(request, "Undone.")


def topic_or_404(key: str) -> Topic:
    topic: Topic = get_object_or_404(Topic.objects.visible(), id=key if key.isdecimal() and len(key) < 10 else 0)
    return topic


def items_named_in(project: str, text: str) -> list[Item]:
    """Return the items that a list of references names. A bare number must be that of only one of the project's."""
    names = re.findall(r"[^\s,]+", storable(text))
    if len(names) > MAX_ITEMS_IN_TOPIC:
        raise DecisionError(f"A topic has {MAX_ITEMS_IN_TOPIC} items at most.")
    try:
        return named_items(names, Item.objects.present(), home=Q(project=project))
    except ValueError as error:
        raise DecisionError(str(error)) from None


def _done(request: HttpRequest, project: str) -> HttpResponse:
    if from_htmx(request):
        found = agenda(project)
        return render(request, "agenda/plan_update.html", plan_context(request, found))
    return redirect(return_url(request)) if "back" in request.POST else redirect("agenda", project)


urlpatterns = [
    path("topics", add, name="add-topic"),
    path("topics/undo", undo, name="undo-topics"),
    re_path(r"^topics/(?P<key>[0-9]{1,9})$", edit, name="edit-topic"),
    re_path(r"^outcomes/(?P<key>[0-9]{1,9})/done$", finish_action, name="finish-action"),
]
