"""Deciding and undoing from the browser, on one item or a selection."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Annotated, Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from pydantic import Field, TypeAdapter, ValidationError

from triage.input_text import explain, storable
from triage.models import Decision, Item, User
from triage.models.sources import all_sources
from triage.queries.sections import search_sections, unmirrored_files
from triage.services.database.locks import writing
from triage.services.items import decide as service
from triage.services.items.decide import DecisionError
from triage.services.items.decision_fields import FIELDS, PLACE_FIELDS, Changes, ChosenPlace, describe
from triage.web.auth.guards import from_htmx, maintainer, maintainer_required, refuse, return_url
from triage.web.display.decision_menus import place_value
from triage.web.display.template_tags import label, short_ref

MAX_SECTIONS = 12
MAX_WORDS_LENGTH = 500
KEYS, BATCHES = TypeAdapter(list[Annotated[int, Field(ge=1, lt=2**63)]]), TypeAdapter(list[UUID])


@require_POST
@maintainer_required
def decide(request: HttpRequest) -> HttpResponse:
    try:
        with writing():
            seen = _selection(request.POST)
            field = _field(request.POST)
            earlier = list(Decision.objects.filter(item__in=seen).current(field).select_related("user"))
            batches = _record(maintainer(request), seen, request.POST)
    except (ValidationError, DecisionError) as error:
        return _error_response(request, error)
    lines = list(Decision.objects.filter(batch__in=batches))
    words = _summary(lines, seen) + _overruled_notice(earlier, lines)
    return _success_response(request, words, lines, undo=",".join(map(str, batches)))


@require_POST
@maintainer_required
def undo(request: HttpRequest) -> HttpResponse:
    """Undo whole batches, or single decisions from an item's history."""
    try:
        batches = BATCHES.validate_python(request.POST["batches"].split(",") if "batches" in request.POST else [])
        keys = KEYS.validate_python(request.POST.getlist("line"))
        lines = list(Decision.objects.filter(Q(batch__in=batches) | Q(id__in=keys)).select_related("item__repository"))
        service.undo(maintainer(request), lines)
    except (ValidationError, DecisionError) as error:
        return _error_response(request, error)
    return _success_response(request, f"Undone. {_summary(lines, {line.item for line in lines})}", lines)


@require_POST
@maintainer_required
def pick_place(request: HttpRequest) -> HttpResponse:
    """Search the docs that the selected items' sources point at."""
    try:
        seen = _selection(request.POST)
    except (ValidationError, DecisionError) as error:
        return _error_response(request, error)
    repos = {docs.repo for item in seen for docs in all_sources().docs_for(item.repository.source)}
    words = storable(request.POST.get("words", ""))[:MAX_WORDS_LENGTH].strip()
    sections = [(section, place_value(section)) for section in search_sections(words, repos)[:MAX_SECTIONS]]
    files = [(file, place_value(file)) for file in unmirrored_files(words, repos, MAX_SECTIONS)]
    context = {"sections": sections, "files": files, "words": words, "items": list(seen), "back": return_url(request)}
    return render(request, "item/sections.html" if from_htmx(request) else "item/picker.html", context)


def _selection(form: QueryDict) -> dict[Item, str]:
    """Return each selected item, with the category that the page showed for it."""
    sent = dict(value.partition(":")[::2] for value in form.getlist("item"))
    shown = dict(zip(KEYS.validate_python(list(sent)), sent.values(), strict=True))
    items = Item.objects.filter(id__in=shown).select_related("repository")
    if not shown or len(items) != len(shown):
        raise DecisionError("Some of these items are unknown. Reload the page." if shown else "Select an item first.")
    return {item: shown[item.id] for item in items}


def _field(form: QueryDict) -> str:
    """Return the field that the pressed button decides."""
    name = storable(form.get("decision", "")).partition(":")[0]
    return "category" if name == "confirm" else name


def _record(user: User, seen: dict[Item, str], form: QueryDict) -> list[UUID]:
    if form.get("decision") != "confirm":
        return [service.decide(user, list(seen), _changes(form))]
    by_category = defaultdict(list)
    for item, category in seen.items():
        if not category:
            raise DecisionError(f"{item} has no category to confirm yet. Choose one.")
        if item.category_source == "person" and item.category != category:
            raise DecisionError(
                f"A maintainer has made {item} “{label(item.category)}” since this page showed it. "
                "To overrule that, choose the category."
            )
        by_category[category].append(item)
    return [
        service.decide(user, items, Changes.model_validate({"category": category}))
        for category, items in by_category.items()
    ]


def _changes(form: QueryDict) -> Changes:
    """Read the button: `field:value`, `field:` to withdraw, or `field` for what is in the input of that name."""
    field, colon, given = form.get("decision", "").partition(":")
    value: Any = (given or None) if colon else form.get(field, "").replace("\r\n", "\n").strip()
    if value == "":
        raise DecisionError("The field is empty.")
    if value and field in PLACE_FIELDS:
        value = ChosenPlace.model_validate_json(value)
    return Changes.model_validate({field: value})


def _summary(lines: list[Decision], items: Collection[Item]) -> str:
    subject = short_ref(next(iter(items))) if len(items) == 1 else f"{len(items)} items"
    lines = [line for line in lines if not line.undoes_id]
    said = {describe(line.field, line.value, line.was) for line in lines}
    if len(said) > 1:
        alike = all(line.value == lines[0].value for line in lines)
        said = {describe(lines[0].field, lines[0].value) if alike else "confirmed the categories"}
    return f"{subject}: {said.pop()}."


def _overruled_notice(earlier: list[Decision], lines: list[Decision]) -> str:
    """Return a sentence that names the overruled colleagues, whose decision may be newer than the page was."""
    if FIELDS[lines[0].field].cumulative:
        return ""
    last = {line.item_id: line for line in earlier}
    overruled = {
        old.user.username
        for new in lines
        if (old := last.get(new.item_id)) and old.user_id != new.user_id and old.value != new.value
    }
    return f" This replaces what {' and '.join(sorted(overruled))} decided." if overruled else ""


def _success_response(request: HttpRequest, words: str, lines: list[Decision], undo: str = "") -> HttpResponse:
    messages.success(request, words, extra_tags=f"undo:{undo}" if undo else "")
    if not from_htmx(request):
        return redirect(return_url(request))
    response = render(request, "partials/toasts.html")
    response["HX-Trigger-After-Swap"] = json.dumps({"decided": {"undo": undo, "item": lines[0].item_id}})
    return response


def _error_response(request: HttpRequest, error: ValidationError | DecisionError) -> HttpResponse:
    return refuse(request, explain(error) if isinstance(error, ValidationError) else str(error))


urlpatterns = [
    path("decide", decide, name="decide"),
    path("undo", undo, name="undo"),
    path("places", pick_place, name="pick-place"),
]
