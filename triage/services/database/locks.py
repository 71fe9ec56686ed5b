"""The lock under which items are changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

_WRITER = 0x7472_6961  # any number that no other program on this database locks


@contextmanager
def writing() -> Iterator[None]:
    """Open a transaction that excludes other writers, so that what it has read is still true when it writes.

    SQLite's immediate transactions are that already. Keep it short: no network, git or classifier inside.
    """
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITER])
        yield


def commit_without_waiting() -> None:
    """Let this thread's SQLite connection commit before the disk has the data. A power cut may undo its last writes."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous=NORMAL")
