"""Print what the database holds of each item, less what depends on when it was synced."""

import json

import django

django.setup()

from triage.models import Item, Passage  # noqa: E402

COLUMNS = [
    "title",
    "state",
    "analysis_state",
    "category",
    "confidence",
    "status",
    "status_reason",
    "waiting_since",
    "fixes",
    "fixed_by",
]

passages = dict(Passage.objects.values_list("key", "text"))
items = {
    str(item): {column: getattr(item, column) for column in COLUMNS}
    | {"thread": item.facts.thread}
    | {
        "places": [
            (place.path, place.start_line, place.reason, passages.get(place.passage_key)) for place in item.places.all()
        ]
    }
    for item in Item.objects.present().select_related("repository", "facts").prefetch_related("places")
}
print(json.dumps(items, default=str))
