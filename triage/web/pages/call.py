"""The page for the call itself: one topic at a time, its outcome, and the notes that several people take at once."""

import hashlib
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from triage.models import Decision, User
from triage.models.topics import Topic
from triage.queries.outcomes import decided_about
from triage.queries.planning import CallPlan
from triage.queries.topics import ShownTopic, topic_notes
from triage.services.calls.outcomes import MAX_SENTENCE_LENGTH, NewOutcome, record_outcome
from triage.services.calls.topics import add_note
from triage.services.database.locks import writing
from triage.services.items.decide import MAX_NOTE_LENGTH
from triage.services.items.overruling import last_decision_id, overruled_by
from triage.vocabulary import OutcomeKind
from triage.web.auth.guards import from_htmx, maintainer, maintainer_required
from triage.web.display.call import call_items
from triage.web.forms.colleagues import last_seen, require_consent
from triage.web.pages.agenda import project_or_404
from triage.web.pages.topics import BATCH, changing, items_named_in, topic_or_404, undo_and_tell

KEYS = dict(zip(OutcomeKind, "amicd", strict=True))
MAX_SHOWN_NOTES = 100


@require_safe
@never_cache
@maintainer_required
def show(request: HttpRequest, project: str) -> HttpResponse:
    """Show the topic that the address names, or else go to the first without an outcome."""
    last_decision = last_decision_id()
    plan, wanted = CallPlan(project_or_404(project)), request.GET.get("topic")
    shown = next((each for each in plan.topics if str(each.topic.id) == wanted), None)
    if not shown and wanted is None and (unsettled := [each for each in plan.topics if not each.outcome]):
        return redirect(_url(unsettled[0].topic))
    if not shown:
        return render(request, "call/end.html", {"plan": plan})
    items = call_items(plan.project, shown.items)
    earlier = [
        each for each in decided_about(shown.items) if not shown.outcome or each.outcome != shown.outcome.outcome
    ]
    context = {
        "items": items,
        "last_decision": last_decision,
        "earlier": earlier,
        "kinds": KEYS,
        "people": User.objects.with_access().order_by("username"),
        "limits": {"sentence": MAX_SENTENCE_LENGTH, "note": MAX_NOTE_LENGTH},
    }
    return render(request, "call/topic.html", context | _live(plan, shown.topic))


@require_safe
@never_cache
@maintainer_required
def live(request: HttpRequest, key: str) -> HttpResponse:
    """Give the parts that others can change, or nothing if the page has them already."""
    topic = topic_or_404(key)
    context = _live(CallPlan(topic.project), topic)
    if context["stamp"] == request.GET.get("stamp"):
        return HttpResponse(status=204)
    return render(request, "call/update.html", context)


@changing
def settle(request: HttpRequest, key: str) -> HttpResponse:
    topic, form = topic_or_404(key), request.POST
    given = NewOutcome.model_validate({name: form.get(name, "") for name in NewOutcome.model_fields})
    only = items_named_in(topic.project, " ".join(form.getlist("item"))) if "chooses" in form else None
    with writing():
        outcome = record_outcome(maintainer(request), topic, given, only)
        made = list(Decision.objects.filter(batch__in=outcome.batches))
        require_consent(overruled_by(made, last_seen(form)), "Overrule")
    return _done(request, topic)


@changing
def note(request: HttpRequest, key: str) -> HttpResponse:
    topic, form = topic_or_404(key), request.POST
    once = BATCH.validate_python(form["key"]) if form.get("key") else None
    add_note(maintainer(request), topic, form.get("note", ""), once)
    return _done(request, topic)


@changing
def undo(request: HttpRequest, key: str) -> HttpResponse:
    topic = topic_or_404(key)
    undo_and_tell(request)
    return _done(request, topic)


def _live(plan: CallPlan, topic: Topic) -> dict[str, Any]:
    ids = [each.topic.id for each in plan.topics]
    at = ids.index(topic.id) if topic.id in ids else None
    notes = list(topic_notes().filter(topic=topic).reverse()[:MAX_SHOWN_NOTES])[::-1]
    state = [(each.topic.id, each.topic.changed_at, each.outcome and each.outcome.outcome.id) for each in plan.topics]
    return {
        "plan": plan,
        "topic": topic,
        "shown": None if at is None else plan.topics[at],
        "number": None if at is None else at + 1,
        "previous": _url(plan.topics[at - 1].topic) if at else "",
        "next": _next_url(plan, plan.topics[at + 1 :] if at is not None else []),
        "notes": notes,
        "stamp": hashlib.sha256(repr((state, [each.id for each in notes])).encode()).hexdigest()[:16],
    }


def _next_url(plan: CallPlan, later: list[ShownTopic]) -> str:
    return _url(later[0].topic) if later else f"/call/{quote(plan.project)}?topic=end"


def _url(topic: Topic) -> str:
    return f"/call/{quote(topic.project)}?topic={topic.id}"


def _done(request: HttpRequest, topic: Topic) -> HttpResponse:
    if not from_htmx(request):
        return redirect(_url(topic))
    return render(request, "call/update.html", _live(CallPlan(topic.project), topic) | {"with_toasts": True})


_TOPIC = r"^topics/(?P<key>[0-9]{1,9})"
urlpatterns = [
    path("call/<path:project>", show, name="call"),
    re_path(rf"{_TOPIC}/live$", live, name="topic-live"),
    re_path(rf"{_TOPIC}/outcome$", settle, name="topic-outcome"),
    re_path(rf"{_TOPIC}/notes$", note, name="topic-note"),
    re_path(rf"{_TOPIC}/undo$", undo, name="topic-undo"),
]
