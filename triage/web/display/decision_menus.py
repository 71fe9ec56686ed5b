"""What the menus of decisions offer."""

import json
from datetime import timedelta
from typing import Any

from django.utils import timezone

from triage.models import Item, Place, Section, User
from triage.queries.sections import FoundFile
from triage.services.items.decision_fields import MAX_NOTE_LENGTH, ChosenPlace
from triage.vocabulary import OPEN_STATUSES, Category, Priority

SNOOZES = {"Tomorrow": 1, "In a week": 7, "In four weeks": 28}


def choices(item: Item | None = None) -> dict[str, Any]:
    """Return the options of the menus for one item or, without one, for any selection."""
    today = timezone.now().date()
    statuses = OPEN_STATUSES[item.kind] if item else dict.fromkeys(OPEN_STATUSES["issue"] + OPEN_STATUSES["pull"])
    return {
        "categories": list(Category),
        "statuses": list(statuses),
        "priorities": list(Priority),
        "maintainers": User.objects.filter(is_active=True).order_by("username").values_list("username", flat=True),
        "snoozes": {words: today + timedelta(days=days) for words, days in SNOOZES.items()},
        "tomorrow": today + timedelta(days=1),
        "longest_note": MAX_NOTE_LENGTH,
    }


def place_value(place: Place | Section | FoundFile) -> str:
    """Return the place as JSON for a button. An id would not do, since both tables are rebuilt."""
    named = {"section": place.heading, "anchor": place.anchor or None} if isinstance(place, Section) else {}
    return json.dumps({name: getattr(place, name, None) for name in ChosenPlace.model_fields} | named)
