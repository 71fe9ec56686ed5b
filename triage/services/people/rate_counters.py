"""Counters that expire, for limits that every web process shares and that nothing evicts.

They have a SQLite file of their own in the data folder, so that counting never waits for a sync's transaction.
"""

import hashlib
import sqlite3
import threading
import time
from dataclasses import dataclass

from django.conf import settings
from filelock import FileLock

_SETUP = """
PRAGMA journal_mode=WAL;
PRAGMA synchronous=NORMAL;
CREATE TABLE IF NOT EXISTS counter (key BLOB PRIMARY KEY, count INTEGER NOT NULL, expires_at REAL NOT NULL);
CREATE INDEX IF NOT EXISTS counter_expiry ON counter (expires_at);
"""
_this_thread = threading.local()


@dataclass(frozen=True)
class Counter:
    """Counts up to `limit`, and starts again `seconds` after its first count."""

    name: str
    limit: int
    seconds: float

    @property
    def key(self) -> bytes:
        """Hashed, since a name can be long, or hold a password that was typed in the wrong field."""
        return hashlib.sha256(self.name.encode()).digest()


def increment(*counters: Counter) -> float:
    """Add one to each counter and return 0. If any is at its limit, change none and return the seconds to wait."""
    now = time.time()
    with _connection() as database:
        database.execute("DELETE FROM counter WHERE expires_at <= ?", [now])  # takes the write lock
        wait = max(_seconds_to_wait(database, counter, now) for counter in counters)
        if not wait:
            database.executemany(
                "INSERT INTO counter VALUES (?, 1, ?) ON CONFLICT (key) DO UPDATE SET count = count + 1",
                [(counter.key, now + counter.seconds) for counter in counters],
            )
    return wait


def decrement(*counters: Counter) -> None:
    with _connection() as database:
        keys = [(counter.key,) for counter in counters]
        database.executemany("UPDATE counter SET count = count - 1 WHERE key = ? AND count > 0", keys)


def is_at_limit(counter: Counter) -> bool:
    return _seconds_to_wait(_connection(), counter, time.time()) > 0


def _seconds_to_wait(database: sqlite3.Connection, counter: Counter, now: float) -> float:
    query = "SELECT expires_at FROM counter WHERE key = ? AND count >= ?"
    row = database.execute(query, [counter.key, counter.limit]).fetchone()
    return max(row[0] - now, 0.0) if row else 0.0


def _connection() -> sqlite3.Connection:
    path = settings.DATA_DIR / "counters.sqlite3"
    if getattr(_this_thread, "path", None) != path:
        with FileLock(f"{path}.lock"):  # SQLite does not wait its turn to switch to WAL
            if not path.exists():
                path.touch(mode=0o600)
            _this_thread.connection = sqlite3.connect(path, timeout=30)
            _this_thread.connection.executescript(_SETUP)
        _this_thread.path = path
    connection: sqlite3.Connection = _this_thread.connection
    return connection
