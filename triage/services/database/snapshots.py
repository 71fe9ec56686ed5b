"""Copy the whole database before a migration changes it. docs/guide/upgrading.md explains how to go back to a copy."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

OUR_TABLES = ("triage_", "auth_", "django_")  # a PostgreSQL database may hold other programs' tables too

# Rows go back only into the tables that they came from.
CHECK_MIGRATION = """DO $$ BEGIN
  IF (SELECT max(name) FROM django_migrations WHERE app = 'triage') IS DISTINCT FROM '{migration}' THEN
    RAISE 'This snapshot needs a database whose last migration is {migration}.';
  END IF;
END $$;
"""


class SnapshotError(Exception):
    """The copy could not be made."""


def snapshot_folder() -> Path:
    return Path(settings.DATA_DIR) / "snapshots"


def take_snapshot() -> Path | None:
    """Copy the database to a file named after its last migration, and return the file. A new database needs none."""
    applied = [name for app, name in MigrationRecorder(connection).applied_migrations() if app == "triage"]
    if not applied:
        return None
    migration, on_sqlite = max(applied), connection.vendor == "sqlite"
    database = Path(connection.settings_dict["NAME"]).stem
    path = snapshot_folder() / f"{database}-{migration}.{'sqlite3' if on_sqlite else 'sql'}"
    draft = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with draft.open("wb") as file, connection.wrap_database_errors:
                if on_sqlite:
                    _copy_sqlite(draft)
                else:
                    _dump_postgresql(file, migration)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, Error) as error:
        raise SnapshotError(f"Nothing was migrated, because the database cannot be copied to {path}: {error}") from None
    return path


def _copy_sqlite(path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)


def _dump_postgresql(file: BinaryIO, migration: str) -> None:
    """Write every row as a script for psql. pg_dump is often missing, and refuses a server newer than itself."""
    quote = connection.ops.quote_name
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        names = connection.introspection.table_names(cursor)
        tables = [name for name in names if name.startswith(OUR_TABLES) and name != "django_migrations"]
        file.write(b"\\set ON_ERROR_STOP on\nSET client_encoding = 'UTF8';\nBEGIN;\n")
        file.write(CHECK_MIGRATION.format(migration=migration).encode())
        file.write(f"TRUNCATE {', '.join(map(quote, tables))};\n".encode())
        for table in tables:
            columns = [quote(column.name) for column in connection.introspection.get_table_description(cursor, table)]
            target = f"{quote(table)} ({', '.join(columns)})"
            file.write(f"COPY {target} FROM stdin;\n".encode())
            with cursor.copy(f"COPY {target} TO STDOUT") as rows:
                file.writelines(rows)
            file.write(b"\\.\n")
            for sequence in connection.introspection.get_sequences(cursor, table):
                cursor.execute(f"SELECT last_value FROM {quote(sequence['name'])}")
                name = f"pg_get_serial_sequence('{quote(table)}', '{sequence['column']}')"
                file.write(f"SELECT setval({name}, {cursor.fetchone()[0]});\n".encode())
        file.write(b"COMMIT;\n")
