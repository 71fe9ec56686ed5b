"""Protect the data in every process: from the machine's other users, and from a release that is too old for it."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db.backends.signals import connection_created

from triage.services.database.schema import refuse_newer_database

# The data folder may be somebody's home or /tmp, so only what we keep in it is changed.
OUR_FILES = ("secret-key", "secret-key.lock", "outbox", "outbox/*.eml", "mirrors", "mirrors/*/*.git", "snapshots")
SQLITE_SUFFIXES = ("", "-wal", "-shm")
GROUP_AND_OTHERS = 0o077


def install_safeguards() -> None:
    """Call this at the start of a process, before it opens the database."""
    os.umask(GROUP_AND_OTHERS)
    for path in _private_paths():
        _make_private(path)
    connection_created.connect(refuse_newer_database)


def _private_paths() -> Iterator[Path]:
    for pattern in OUR_FILES:
        yield from settings.DATA_DIR.glob(pattern)
    databases = [settings.DATA_DIR / "triage.sqlite3"]  # it stays behind after a move to PostgreSQL
    if "sqlite" in str(settings.DATABASES["default"]["ENGINE"]):
        databases.append(Path(str(settings.DATABASES["default"]["NAME"])))
    for database in {path.resolve() for path in databases}:
        yield from (Path(f"{database}{suffix}") for suffix in SQLITE_SUFFIXES)


def _make_private(path: Path) -> None:
    if path.is_symlink():  # what it leads to is not ours
        return
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & GROUP_AND_OTHERS:
            path.chmod(mode & ~GROUP_AND_OTHERS)
    except FileNotFoundError:
        pass
    except OSError as error:
        print(f"Warning: {path} cannot be closed to other users: {error.strerror}.", file=sys.stderr)
