"""A list of items as CSV, a chunk at a time."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from triage.models import Item, Place
from triage.models.items import ItemQuerySet, with_repositories
from triage.models.visibility import visible_places
from triage.queries.redaction import redact

CHUNK = 200
FIELDS = (
    *("number", "kind", "title", "url", "state", "author", "category", "category_source", "confidence"),
    *("status", "status_reason", "turn", "waiting_since", "priority", "owner", "assignees"),
    *("created_at", "updated_at", "closed_at", "fixes", "fixed_by"),
)
PLACE_FIELDS = ("repo", "path", "section", "start_line", "end_line", "weak")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def lines(items: ItemQuerySet) -> Iterator[str]:
    """Yield the CSV in chunks. The keys are read first, so a slow download holds no cursor open."""
    yield "\ufeff"  # without which Excel misreads UTF-8
    yield _written([["repo", "project", *FIELDS, *(f"place_{name}" for name in PLACE_FIELDS)]])
    keys = iter(items.values_list("id", flat=True))
    while chunk := list(islice(keys, CHUNK)):
        rows = Item.objects.select_related("owner").in_bulk(chunk)
        with_repositories(rows.values())
        best = Place.objects.filter(visible_places(), item__in=chunk, rank=0)
        places = {key: cells for key, *cells in best.values_list("item", *PLACE_FIELDS)}
        yield _written(_row(item, places.get(item.id)) for item in redact(rows[key] for key in chunk))


def _row(item: Item, place: list[Any] | None) -> list[Any]:
    return [
        item.repository.name,
        item.repository.project,
        *(getattr(item, name) for name in FIELDS),
        *(place or [None] * len(PLACE_FIELDS)),
    ]


def _written(rows: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue()


def cell(value: Any) -> str:
    """Format a value as a cell. An apostrophe keeps a spreadsheet from running the text as a formula."""
    if isinstance(value, datetime):
        return value.isoformat(" ")[:19]
    text = " ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_STARTS)
    return f"'{text}" if risky else text
