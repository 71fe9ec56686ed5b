"""The chair's changes to an agenda. Each answers with the agenda's upper half, or returns to the page."""

import re
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, re_path
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from triage.input_text import storable
from triage.models import Item
from triage.models.topics import CallOutcome, Topic
from triage.queries.agenda import agenda
from triage.queries.named_items import named_items
from triage.services.calls import outcomes, topics
from triage.services.calls.topic_log import MAX_ITEMS_IN_TOPIC, TopicChanges
from triage.services.database.locks import writing
from triage.services.items.decide import DecisionError
from triage.web.auth.guards import View, from_htmx, maintainer, maintainer_required, refuse, return_url
from triage.web.display.template_tags import short_ref
from triage.web.forms.answers import NeedsConsent, ask
from triage.web.forms.colleagues import require_version
from triage.web.forms.faults import in_words
from triage.web.pages.agenda import plan_context, project_or_404

NUMBER, BATCH = TypeAdapter(int), TypeAdapter(UUID)
WORDING = ("title", "items")


def changing(view: Callable[..., HttpResponse]) -> View:
    """Make a view of a maintainer's POST, in which a refused change is told in words."""

    @require_POST
    @maintainer_required
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except NeedsConsent as question:
            return ask(request, question)
        except ValidationError as error:
            return refuse(request, in_words(error))
        except DecisionError as error:
            return refuse(request, str(error), 409 if isinstance(error, outcomes.AlreadySettled) else 400)

    return guarded


@changing
def add(request: HttpRequest) -> HttpResponse:
    form = request.POST
    project, title = project_or_404(form.get("project", "")), TopicChanges(title=form.get("title", "")).title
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
        with writing():
            _require_wording_as_shown(form, topic)
            topics.edit_topic(user, topic, listed=form["listed"] == "true")
    else:
        _reword(request, topic)
    return _done(request, topic.project)


@changing
def undo(request: HttpRequest) -> HttpResponse:
    project = project_or_404(request.POST.get("project", ""))
    undo_and_tell(request)
    return _done(request, project)


@changing
def finish_action(request: HttpRequest, key: str) -> HttpResponse:
    outcome = get_object_or_404(CallOutcome.objects.visible(), id=key)
    is_done = request.POST.get("done") == "true"
    if is_done == bool(outcome.done_at):
        messages.info(request, f"Nothing changed: the action was {'done' if is_done else 'open'} already.")
    else:
        outcomes.set_done(outcome, is_done)
        messages.success(request, "The action is done. Its minutes can reopen it." if is_done else "It is open again.")
    return _done(request, outcome.project)


def _reword(request: HttpRequest, topic: Topic) -> None:
    form = request.POST
    title, items = TopicChanges(title=form.get("title", "")).title, items_named_in(topic.project, form.get("items", ""))
    with writing():
        _require_wording_as_shown(form, topic)
        if not topic.listed:
            raise DecisionError(f"{_last_editor(topic, ['listed'])} has dropped this topic, or merged it into another.")
        topics.edit_topic(maintainer(request), topic, title, items)


def _require_wording_as_shown(form: QueryDict, topic: Topic) -> None:
    """Raise NeedsConsent if a topic's title and items are no longer those that the form began with."""
    topic.refresh_from_db()
    now = ", ".join([f"“{topic.title}”"] * bool(topic.title) + [short_ref(item) for item in topics.items_of(topic)])
    words = f"{_last_editor(topic, WORDING)} has changed this topic since your page was loaded. It is now {now}."
    require_version(form, topic.wording, words)


def _last_editor(topic: Topic, fields: Collection[str]) -> str:
    last = topic.edits.filter(Q(field__in=fields) | Q(undoes__field__in=fields)).last()
    return str(last.user) if last else "Somebody"


def undo_and_tell(request: HttpRequest) -> None:
    batch = BATCH.validate_python(request.POST.get("batch"))
    edited = Topic.objects.filter(edits__batch=batch, edits__note="").order_by("id")
    shown = edited.values_list("title", "order", "listed", "position", "settled_at")
    before = list(shown.all())
    if gone := outcomes.undo_batch(maintainer(request), batch):
        where = ", ".join(dict.fromkeys(short_ref(reply.item) for reply in gone))
        messages.warning(request, f"Undone here, but a reply has reached {where}. Correct it on GitHub.")
    elif before and before == list(shown.all()):
        messages.warning(request, "Nothing changed: a later change to the same topic stands.")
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
