"""Compare the database's migrations with this release's."""

from functools import cache

from django.conf import settings
from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import BaseFileLock, FileLock

from triage.services.database.snapshots import snapshot_folder


class NewerDatabaseError(OperationalError):
    """The database has a migration that this release does not know."""


def migration_lock() -> BaseFileLock:
    """Return the lock that lets one process migrate at a time. Its holder may take it again."""
    return FileLock(settings.DATA_DIR / "migrate.lock", is_singleton=True)


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def refuse_newer_database(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Close a new connection and raise NewerDatabaseError if a later release has migrated the database."""
    if "django_migrations" not in connection.introspection.table_names():
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM django_migrations WHERE app = 'triage'")
        unknown = {name for (name,) in cursor.fetchall()} - _known_migrations()
    if unknown:
        connection.close()
        raise NewerDatabaseError(
            f"A newer release of doc-triage has upgraded this database (migration {max(unknown)}). "
            f"Run that release, or go back to a snapshot in {snapshot_folder()}, as docs/guide/upgrading.md explains."
        )


@cache
def _known_migrations() -> set[str]:
    return {name for app, name in MigrationLoader(None).disk_migrations if app == "triage"}
