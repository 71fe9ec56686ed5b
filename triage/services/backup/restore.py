"""Add a backup's rows to the database: all of them or none. What is there already stays."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pydantic
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError
from django.db.models import Model

from triage.models import Item, Repository, User
from triage.models.items import THREAD
from triage.services.backup.format import FORMAT, TABLES, VERSION, BackupError
from triage.services.decide import Changes
from triage.services.locks import writing
from triage.services.settle import settle
from triage.services.store import store_threads
from triage.text import explain

Row = dict[str, Any]
SETTLED_AT_ONCE = 200


def restore(lines: Iterable[str]) -> Counter[str]:
    """Counts the rows that were new, by table."""
    rows, restorer = _parse(lines), _Restorer()
    with writing():
        for number, row in rows:
            try:
                restorer.add(row)
            except KeyError as error:
                raise BackupError(f"line {number}: {error} is missing or unknown.") from None
            except pydantic.ValidationError as error:
                raise BackupError(f"line {number}: {explain(error)}") from None
            except (AttributeError, DataError, OverflowError, TypeError, ValueError) as error:
                raise BackupError(f"line {number}: {error}") from None
            except IntegrityError:
                raise BackupError(
                    f"line {number}: this {row['table']} is incomplete, or clashes with another one here. "
                    "If it is the latter, restore into an empty database."
                ) from None
        items = [stored.pk for stored in restorer.stored.values() if isinstance(stored, Item)]
        for start in range(0, len(items), SETTLED_AT_ONCE):
            settle(items[start : start + SETTLED_AT_ONCE])
    return restorer.added


def _parse(lines: Iterable[str]) -> list[tuple[int, Row]]:
    parsed = ((number, _object(number, line)) for number, line in enumerate(lines, 1) if line.strip())
    _, head = next(parsed, (0, {}))
    if head.get("format") != FORMAT:
        raise BackupError("this is not a backup of doc-triage.")
    if head.get("version") not in range(1, VERSION + 1):
        raise BackupError(f"its format is version {head.get('version')!r}, and this release reads up to {VERSION}.")
    rows = list(parsed)
    if len(rows) != head.get("rows"):
        raise BackupError(f"it should have {head.get('rows')} rows and has {len(rows)}. Was it cut short?")
    return rows


def _object(number: int, line: str) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BackupError(f"line {number} is not JSON: {error}") from None
    if not isinstance(row, dict):
        raise BackupError(f"line {number} is not a JSON object.")
    return row


class _Restorer:
    def __init__(self) -> None:
        self.stored: dict[tuple[Any, int], Model] = {}  # by model and the backup's id
        self.added: Counter[str] = Counter()

    def add(self, row: Row) -> None:
        table = TABLES[row["table"]]
        values = {name: self._value(table.model._meta.get_field(name), row[name]) for name in table.columns}
        if table.model is Repository:
            stored, new = _repository(values)
        elif table.model is Item:
            stored, new = _item(values, row["thread"])
        else:
            if row["table"] == "decision" and values["field"] != "undo":
                Changes.model_validate({values["field"]: values["value"]})
            key = {name: values[name] for name in table.key.split()}
            stored, new = table.model._default_manager.get_or_create(**key, defaults=values)
        if isinstance(stored, User) and not stored.has_usable_password() and not stored.github_id:
            # Such as the admin that a first start makes: the backup knows how its owner signs in.
            User.objects.filter(id=stored.id).update(
                password=values["password"],
                github_id=values["github_id"],
                github_login=stored.github_login or values["github_login"],
            )
        self.stored[table.model, row["id"]] = stored
        self.added[row["table"]] += new

    def _value(self, field: Any, value: Any) -> Any:
        if value is not None and field.related_model:
            if (field.related_model, value) not in self.stored:
                raise BackupError(f"its {field.name} {value} is not in the backup.")
            return self.stored[field.related_model, value]
        try:
            return field.to_python(value)
        except ValidationError as error:
            raise BackupError(f"{field.name}: {' '.join(error.messages)}") from None


def _repository(values: Row) -> tuple[Model, bool]:
    """One that the sources file lacks is kept out of sight until the file has it."""
    known = Repository.objects.filter(github_id=values["github_id"]).exclude(github_id=None).first()
    names = Repository.objects.by_name()
    known = known or next(
        (names[name] for name in (values["source_name"].lower(), *values["aliases"]) if name in names), None
    )
    if not known:
        return Repository.objects.create(**values, active=False), True
    if not known.github_id:
        known.github_id, known.name = values["github_id"], values["name"]
    known.aliases = sorted({*known.aliases, *values["aliases"]})
    known.save()
    return known, False


def _item(values: Row, thread: Row) -> tuple[Model, bool]:
    item = Item.objects.filter(repository=values["repository"], number=values["number"])
    saved = THREAD.validate_python(thread | {"number": values["number"]})
    if new := not item.exists():
        store_threads(values["repository"], [saved])
        item.update(gone=values["gone"])
    # An item that was closed then and is open now was reopened unseen, after every status that the backup gives it.
    unseen = saved.closed_at if saved.state != "open" and item.open().exists() else None
    seen = [values["reopened_at"], item.get().reopened_at]
    item.update(reopened_at=max(filter(None, [*seen, unseen]), default=None))
    return item.get(), new
