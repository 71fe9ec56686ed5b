"""One item: on a page of its own, or beside the queue."""

from typing import Any

from django.conf import settings
from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from triage.input_text import storable
from triage.models import Decision, Item, Passage
from triage.models.blockers import Blocker
from triage.models.decisions import latest
from triage.models.items import UNTIL_ACTIVITY
from triage.models.visibility import visible_places
from triage.queries.defects import defects_of
from triage.queries.named_items import collected
from triage.queries.outcomes import decided_about
from triage.queries.redaction import redact, redact_reason, visible_decisions
from triage.queries.related import related
from triage.queries.releases import delivery_of
from triage.queries.removed_items import new_home, why_gone
from triage.records import places_note
from triage.services.items.derived_columns import analysis_of
from triage.services.items.overruling import last_decision_id
from triage.web.auth.guards import from_htmx, refuse
from triage.web.display.changes import changes_context
from triage.web.display.composer import composer_for, signing
from triage.web.display.conversation import conversation_context
from triage.web.display.decision_menus import choices
from triage.web.display.history import history
from triage.web.display.likely_fixes import fixes_context
from triage.web.display.passages import place_view, shown_places
from triage.web.display.patches import patch_context

FIRST_PLACES = 8
MAX_LINKED = 50
MAX_FILES = 100


@require_safe
@never_cache  # the Back button must not show what has been decided since
def show(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    last_decision = last_decision_id() if request.user.is_authenticated else 0
    item = Item.objects.select_related("facts", "analysis").find(f"{owner}/{name}", number)
    if not item:
        return refuse(request, f"{owner}/{name}#{number} is not among the collected items.", 404)
    if reason := why_gone(item):
        return _gone(request, item, reason)
    if request.path != item.get_absolute_url():
        return redirect(item)
    if "passage" in request.GET and from_htmx(request):
        return _folded_passage(request, item)
    [item] = redact([item])
    prefetch_related_objects([item], Prefetch("decisions", Decision.objects.select_related("user")), "replies")
    log = list(visible_decisions(item.decisions.all()))
    events = history(item, log, with_notes=request.user.is_authenticated)
    analysis = analysis_of(item)
    whole, places = "whole" in request.GET, item.places.filter(visible_places())
    first_places = list(places if whole else places[:FIRST_PLACES])
    context: dict[str, Any] = {
        "item": item,
        "last_decision": last_decision,
        "thread": item.thread,
        "analysis": analysis,
        "analysis_error": redact_reason(analysis.error) if analysis else "",
        **fixes_context(item),
        **patch_context(request, item),
        "places": shown_places(item, first_places),
        "places_note": places_note(place.weak for place in first_places),
        "whole": whole,
        "more_places": places.count() - FIRST_PLACES if len(first_places) == FIRST_PLACES else 0,
        "files": item.thread.files[:MAX_FILES],
        **changes_context(request, item),
        **conversation_context(request, item),
        "defects": defects_of(item),
        "delivery": delivery_of(item),
        "picks": item.backports.present() if item.kind == "pull" else [],
        "related": related(item),
        "calls_decided": decided_about([item]),
        "blockers": Blocker.objects.visible().filter(item=item) if item.state == "open" else [],
        "linked": _linked(item),
        "decided": latest(line for line in log if line.field != "note"),
        "history": events,
        "notes": [event for event in events if event.note and not event.undoing],
        "until_activity": item.snoozed_until == UNTIL_ACTIVITY,
        "github_url": settings.GITHUB_SERVER_URL,
    }
    if request.user.is_authenticated:
        context |= choices(item) | signing(request.user) | {"composer": composer_for(item, request.user)}
    return render(request, "item/detail.html" if from_htmx(request) else "item/item.html", context)


def _folded_passage(request: HttpRequest, item: Item) -> HttpResponse:
    """Give the passage of a place that has been unfolded. To render them all would take most of the page's time."""
    place = item.places.filter(visible_places(), passage_key=storable(request.GET["passage"])).first()
    if not (place and (passage := Passage.objects.filter(key=place.passage_key).first())):
        return refuse(request, "This item’s places have changed since you opened it. Open it again.", 409)
    return render(request, "partials/passage.html", {"view": place_view(place, passage)})


def _gone(request: HttpRequest, item: Item, reason: str) -> HttpResponse:
    if from_htmx(request) or not (home := new_home(item)):
        return refuse(request, reason, 410)
    if successor := Item.objects.present().find(*home):
        url = successor.get_absolute_url()
    else:
        url = f"{settings.GITHUB_SERVER_URL}/{home.repo}/issues/{home.number}"
    context = {"heading": "Transferred", "words": reason, "onward_url": url, "onward_name": str(home)}
    return render(request, "error.html", context, status=410)


def _linked(item: Item) -> list[tuple[str, list[Item | str]]]:
    """Items that are tied to this one, by the kind of tie. One that is not collected is only its name."""
    groups: dict[str, list[Item | str]] = {
        "Fixed by": _found(item.fixed_by),
        "Fixes": _found(item.fixes),
        "Duplicate of": [item.duplicate_of] if item.duplicate_of else [],
        "Duplicates": list(item.duplicates.present().select_related("repository")[:MAX_LINKED]),
    }
    return [(title, items) for title, items in groups.items() if items]


def _found(names: list[str]) -> list[Item | str]:
    stored = collected(names[:MAX_LINKED], Item.objects.all())
    return [stored.get(name, name) for name in names[:MAX_LINKED]]


urlpatterns = [path("items/<owner>/<name>/<int:number>", show, name="item")]
