"""The triggers that keep `triage.models.counts` right.

Django's rebuilds of SQLite tables drop triggers. So they are no part of any migration: they are removed before
migrating, and afterwards they are made again and everything is counted afresh.
"""

import re
from typing import Any

from django.apps import AppConfig
from django.db import connection, transaction
from django.db.models.signals import post_migrate, pre_migrate
from django.dispatch import receiver

from triage.models.counts import KEPT_COUNTS, KeptCount

_ROWS = {"insert": ["NEW"], "delete": ["OLD"], "update": ["OLD", "NEW"]}


@receiver(pre_migrate)
def _before_migrating(sender: AppConfig, **signal: Any) -> None:
    if sender.name == "triage":
        stop_counting()


@receiver(post_migrate)
def _after_migrating(sender: AppConfig, **signal: Any) -> None:
    tables = {model._meta.db_table for model in KEPT_COUNTS}
    if sender.name == "triage" and tables <= set(connection.introspection.table_names()):
        start_counting()


def is_counting() -> bool:
    """It is false after a migration that was cut short."""
    query = {
        "sqlite": "SELECT 1 FROM sqlite_master WHERE name = 'triage_count_update'",
        "postgresql": "SELECT 1 FROM pg_trigger WHERE tgname = 'triage_count_update'",
    }[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone() is not None


def stop_counting() -> None:
    drop = {"sqlite": "DROP TRIGGER IF EXISTS {}", "postgresql": "DROP FUNCTION IF EXISTS {} CASCADE"}
    with transaction.atomic(), connection.cursor() as cursor:
        for event in _ROWS:
            cursor.execute(drop[connection.vendor].format(f"triage_count_{event}"))


def start_counting() -> None:
    """The triggers come first, since making them holds off other writers until the counts are in."""
    with transaction.atomic(), connection.cursor() as cursor:
        stop_counting()
        for event in _ROWS:
            cursor.execute(_trigger(event))
        for model in KEPT_COUNTS:
            table, (columns, values, condition) = model._meta.db_table, _parts(model, "item")
            cursor.execute(f"DELETE FROM {table}")
            cursor.execute(
                f"INSERT INTO {table} ({columns}, size) "
                f"SELECT {values}, count(*) FROM triage_item item WHERE {condition} GROUP BY {values}"
            )


def _trigger(event: str) -> str:
    name = f"triage_count_{event}"
    body = " ".join(_change(model, row) for model in KEPT_COUNTS for row in _ROWS[event])
    head = f"CREATE TRIGGER {name} AFTER {event} ON triage_item FOR EACH ROW"
    if event == "update":
        used = sorted(set(re.findall(r"\bNEW\.(\w+)", body)))
        old, new = (", ".join(f"{row}.{column}" for column in used) for row in ("OLD", "NEW"))
        head += f" WHEN (({old}) {'IS NOT' if connection.vendor == 'sqlite' else 'IS DISTINCT FROM'} ({new}))"
    if connection.vendor == "sqlite":
        return f"{head} BEGIN {body} END"
    function = f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} RETURN NULL; END $$"
    return f"{function}; {head} EXECUTE FUNCTION {name}()"


def _change(model: type[KeptCount], row: str) -> str:
    """Return the statement that takes the OLD row out of its count, or puts the NEW one in."""
    table, (columns, values, condition) = model._meta.db_table, _parts(model, row)
    if row == "OLD":
        return f"UPDATE {table} SET size = size - 1 WHERE ({columns}) = ({values}) AND {condition};"
    return (
        f"INSERT INTO {table} ({columns}, size) SELECT {values}, 1 WHERE {condition} "
        f"ON CONFLICT ({columns}) DO UPDATE SET size = {table}.size + 1;"
    )


def _parts(model: type[KeptCount], row: str) -> tuple[str, str, str]:
    """Return the SQL for the count's columns, for their values in this row of the items, and for its condition."""
    columns = [str(field.column) for field in model._meta.concrete_fields if field.name not in ("id", "size")]
    values = ", ".join(model.COMPUTED.get(column, f"{{item}}.{column}") for column in columns)
    words = {"item": row, "in_utc": "" if connection.vendor == "sqlite" else "AT TIME ZONE 'UTC'"}
    return ", ".join(columns), values.format_map(words), model.CONDITION.format_map(words)
