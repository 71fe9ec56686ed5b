"""Deciding and undoing from the browser, on one item or a selection."""

from collections import defaultdict
from collections.abc import Collection
from typing import Annotated, Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST
from pydantic import Field, TypeAdapter, ValidationError

from triage.input_text import storable
from triage.models import Decision, Item, User
from triage.models.sources import all_sources
from triage.queries.sections import search_sections, unmirrored_files
from triage.services.database.locks import writing
from triage.services.items import decide as service
from triage.services.items.decide import DecisionError
from triage.services.items.decision_fields import FIELDS, PLACE_FIELDS, Changes, ChosenPlace, describe
from triage.services.items.effects import effects_on
from triage.services.items.overruling import overruled_by, standing_over
from triage.web.auth.guards import from_htmx, maintainer, maintainer_required, refuse, return_url
from triage.web.display.decision_menus import place_value
from triage.web.display.template_tags import short_ref
from triage.web.forms.answers import NeedsConsent, ask, done
from triage.web.forms.colleagues import deed, last_seen, require_consent
from triage.web.forms.faults import in_words

MAX_SECTIONS = 12
MAX_WORDS_LENGTH = 500
KEYS, BATCHES = TypeAdapter(list[Annotated[int, Field(ge=1, lt=2**63)]]), TypeAdapter(list[UUID])
IF_EMPTY = {
    "note": "The note is empty.",
    "snooze": "Choose a day.",
    "duplicate_of": "Name the item that it duplicates.",
}


@require_POST
@maintainer_required
def decide(request: HttpRequest) -> HttpResponse:
    form = request.POST
    try:
        with writing():
            seen, field = _selection(form), _field(form)
            before = effects_on([item.id for item in seen])
            earlier = list(Decision.objects.filter(item__in=seen).current(field).select_related("user"))
            batches = _record(maintainer(request), seen, form)
            lines = list(Decision.objects.filter(batch__in=batches))
            after = effects_on(before)
            if all(after[key] == old and after[key].decided == old.decided for key, old in before.items()):
                transaction.set_rollback(True)
                lines = []
            go_on = "Add mine too" if field == "note" else "Overrule"
            require_consent(overruled_by(lines, last_seen(form)), go_on, form.getlist("item"))
    except NeedsConsent as question:
        return ask(request, question)
    except (ValidationError, DecisionError) as error:
        return refuse(request, in_words(error))
    if not lines:
        messages.info(request, f"{_subject(seen)}: nothing changed, since it was so already.")
        return done(request, undo="")
    batch_ids = ",".join(map(str, batches))
    messages.success(request, _summary(lines, seen) + _overruled_notice(earlier, lines), extra_tags=f"undo:{batch_ids}")
    return done(request, undo=batch_ids)


@require_POST
@maintainer_required
def undo(request: HttpRequest) -> HttpResponse:
    """Undo whole batches, or single decisions from an item's history."""
    try:
        batches = BATCHES.validate_python(request.POST["batches"].split(",") if "batches" in request.POST else [])
        keys = KEYS.validate_python(request.POST.getlist("line"))
        with writing():
            named = Decision.objects.filter(Q(batch__in=batches) | Q(id__in=keys), undoes=None)
            lines = list(named.select_related("item__repository"))
            if not named.in_force() and (undoing := Decision.objects.filter(undoes__in=lines).last()):
                raise DecisionError(f"There is nothing left to undo: {deed(undoing)}.")
            before = effects_on({line.item_id for line in lines})
            service.undo(maintainer(request), lines)
            after = effects_on(before)
    except (ValidationError, DecisionError) as error:
        return refuse(request, in_words(error))
    _tell_undone(request, lines, {key for key in before if before[key] != after[key]})
    return done(request, undo="")


@require_POST
@maintainer_required
def pick_place(request: HttpRequest) -> HttpResponse:
    """Search the docs that the selected items' sources point at."""
    try:
        seen = _selection(request.POST)
    except (ValidationError, DecisionError) as error:
        return refuse(request, in_words(error))
    repos = {docs.repo for item in seen for docs in all_sources().docs_for(item.repository.source)}
    words = storable(request.POST.get("words", ""))[:MAX_WORDS_LENGTH].strip()
    sections = [(section, place_value(section)) for section in search_sections(words, repos)[:MAX_SECTIONS]]
    files = [(file, place_value(file)) for file in unmirrored_files(words, repos, MAX_SECTIONS)]
    context = {"sections": sections, "files": files, "words": words, "items": list(seen), "back": return_url(request)}
    context["last_decision"] = last_seen(request.POST)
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
        if item.category_source == "person" and item.decisions.current("category").filter(user=user).exists():
            category = item.category  # the page was still waiting for this person's own correction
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
        raise DecisionError(IF_EMPTY.get(field, "Choose what to decide."))
    if value and field in PLACE_FIELDS:
        value = ChosenPlace.model_validate_json(value)
    return Changes.model_validate({field: value})


def _subject(items: Collection[Item]) -> str:
    return short_ref(next(iter(items))) if len(items) == 1 else f"{len(items)} items"


def _summary(lines: list[Decision], items: Collection[Item]) -> str:
    said = {describe(line.field, line.value, line.was) for line in lines}
    if len(said) > 1:
        alike = all(line.value == lines[0].value for line in lines)
        said = {describe(lines[0].field, lines[0].value) if alike else "confirmed the categories"}
    return f"{_subject(items)}: {said.pop()}."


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


def _tell_undone(request: HttpRequest, lines: list[Decision], changed: set[int]) -> None:
    """An undo changes nothing where a later decision stands, or the undone one had lapsed."""
    undone = [line for line in lines if line.item_id in changed]
    words = f"Undone. {_summary(undone, {line.item for line in undone})}" if undone else ""
    if idle := [line for line in lines if line.item_id not in changed]:
        later = standing_over(idle[0])
        why = f"{deed(later)}, and that stands" if later else "that decision no longer had any effect"
        items = {line.item for line in idle}
        example = f"on {short_ref(idle[0].item)}, for one, " if len(items) > 1 else ""
        words += f" Nothing changed for {_subject(items)}: {example}{why}."
    messages.add_message(request, messages.WARNING if idle else messages.SUCCESS, words.strip())


urlpatterns = [
    path("decide", decide, name="decide"),
    path("undo", undo, name="undo"),
    path("places", pick_place, name="pick-place"),
]
