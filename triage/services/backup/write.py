"""Write a backup."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q
from pydantic_core import to_json

from triage.models import Decision, Item
from triage.models.changes import Look
from triage.models.items import THREAD
from triage.models.patches import PassageEdit
from triage.models.replies import Reply
from triage.models.topics import OutcomeItem, Topic
from triage.services.backup.format import FORMAT, TABLES, VERSION
from triage.services.database.locks import writing


def backup() -> bytes:
    """Return the contents of a backup file."""
    with writing():  # so that no decision arrives between its item's line and its own
        rows = list(_rows())
    lines = [{"format": FORMAT, "version": VERSION, "rows": len(rows)}, *rows]
    return b"".join(to_json(line) + b"\n" for line in lines)


def _rows() -> Iterator[dict[str, Any]]:
    for name, table in TABLES.items():
        if table.model is Item:
            yield from _items(table.columns)
        else:
            rows = table.model.objects.order_by("id").values("id", *table.columns)
            yield from ({"table": name, **row} for row in rows)


def _items(columns: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the items that the other tables refer to, each with its thread, which GitHub may delete."""
    referenced = Q(id__in=Decision.objects.values("item")) | Q(id__in=Item.objects.values("duplicate_of"))
    referenced |= Q(id__in=Reply.objects.values("item")) | Q(id__in=Look.objects.values("item"))
    referenced |= Q(id__in=OutcomeItem.objects.values("item")) | Q(id__in=Topic.items.through.objects.values("item"))
    referenced |= Q(id__in=PassageEdit.objects.values("item"))
    for row in Item.objects.filter(referenced).order_by("id").values("id", *columns, "facts__thread"):
        thread = THREAD.dump_python(THREAD.validate_json(row.pop("facts__thread")), exclude_defaults=True)
        yield {"table": "item", **row, "thread": thread}
