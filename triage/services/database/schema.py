"""Compare the database's migrations with this release's."""

import pkgutil
from functools import cache

from django.apps import apps
from django.conf import settings
from django.db import OperationalError, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from filelock import BaseFileLock, FileLock

from triage.services.database.snapshots import snapshot_folder


class NewerDatabaseError(OperationalError):
    """The database has a migration that this release does not know."""


def migration_lock() -> BaseFileLock:
    """Return the lock that lets one process migrate at a time. Its holder may take it again."""
    return FileLock(settings.DATA_DIR / "migrate.lock", is_singleton=True)


def has_pending_migrations() -> bool:
    return bool(_known_migrations() - _applied_migrations(connections["default"]))


def refuse_newer_database(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Close a new connection and raise NewerDatabaseError if a later release has migrated the database."""
    if unknown := {name for app, name in _applied_migrations(connection) - _known_migrations() if app == "triage"}:
        connection.close()
        raise NewerDatabaseError(
            f"A newer release of doc-triage has upgraded this database (migration {max(unknown)}). "
            f"Run that release, or go back to a snapshot in {snapshot_folder()}, as docs/guide/upgrading.md explains."
        )


@cache
def _known_migrations() -> set[tuple[str, str]]:
    """Return each migration's app and name. Django's loader would import them all, which slows every command."""
    folders = {app.label: f"{app.path}/migrations" for app in apps.get_app_configs()}
    return {(label, module.name) for label, folder in folders.items() for module in pkgutil.iter_modules([folder])}


def _applied_migrations(connection: BaseDatabaseWrapper) -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())
