"""What the decisions on items amount to. Compared before and after a write, it tells whether anything changed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from triage.models import Decision, Item, Place
from triage.models.decisions import latest
from triage.queries.likely_fixes import REVIEWS
from triage.services.items.decision_fields import FIELDS

COLUMNS = (
    *("category", "category_source", "status", "status_source", "waiting_since"),
    *("priority", "owner", "snoozed_until", "duplicate_of"),
)


@dataclass
class Effects:
    """Two are equal if they look the same on the item's page."""

    columns: list[Any]
    places: set[tuple[Any, ...]]
    notes: set[tuple[int, str]]
    reviews: dict[str, str]
    skips_backport: bool
    decided: dict[str, Any] = field(compare=False)  # with what has lapsed, or is outranked by another field


def effects_on(item_ids: Collection[int]) -> dict[int, Effects]:
    logs, places = defaultdict(list), defaultdict(set)
    for line in Decision.objects.filter(item__in=item_ids).in_force():
        logs[line.item_id].append(line)
    rows = Place.objects.filter(item__in=item_ids)
    for key, *place in rows.values_list("item", "repo", "path", "section", "start_line", "end_line", "source"):
        places[key].add(tuple(place))
    return {
        key: _effects(columns, places[key], logs[key])
        for key, *columns in Item.objects.filter(id__in=item_ids).values_list("id", *COLUMNS)
    }


def _effects(columns: list[Any], places: set[tuple[Any, ...]], log: list[Decision]) -> Effects:
    decided = {name: line.value for name, line in latest(log).items() if not FIELDS[name].cumulative}
    return Effects(
        columns=columns,
        places=places,
        notes={(line.user_id, line.value) for line in log if line.field == "note"},
        reviews={line.value: line.field for line in log if line.field in REVIEWS},
        skips_backport=bool(decided.get("skip_backport")),
        decided=decided,
    )
