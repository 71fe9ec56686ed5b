"""The full-text index: FTS5 on SQLite, a tsvector on PostgreSQL. Both hold our own tokens, so that they agree.

It is written explicitly, since Django's rebuilds of SQLite tables drop triggers.
"""

from collections.abc import Mapping

from django.db import connection
from django.db.models.expressions import RawSQL

from triage.tokenizer import tokens, words

MAX_TOKENS = 20_000  # a tsvector holds 1 MB
MAX_BYTES = 900_000


def index(texts: Mapping[int, str]) -> None:
    """Replace the indexed text of items, by their keys."""
    statement = {
        "sqlite": "INSERT OR REPLACE INTO triage_search (rowid, tokens) VALUES (%s, %s)",
        "postgresql": "INSERT INTO triage_search VALUES (%s, array_to_tsvector(string_to_array(%s, ' '))) "
        "ON CONFLICT (rowid) DO UPDATE SET tokens = excluded.tokens",
    }[connection.vendor]
    with connection.cursor() as cursor:
        cursor.executemany(statement, [(key, _indexed(text)) for key, text in texts.items()])


def matching(query: str) -> RawSQL | None:
    """Return a subquery of the items that have every word, the last perhaps unfinished, or None if there is no word."""
    wanted = [word.casefold() for word in words(query)]
    if not wanted:
        return None
    unfinished = len(wanted[-1]) >= 3 and not wanted[-1].isdigit()
    if connection.vendor == "sqlite":
        terms = " ".join(f'"{word}"' for word in wanted) + "*" * unfinished
        return RawSQL("SELECT rowid FROM triage_search WHERE triage_search MATCH %s", [terms])
    terms = " & ".join(f"'{word}'" for word in wanted) + ":*" * unfinished
    # The inner SELECT hides the words from the planner, which for a common one would unpack every item's tokens.
    return RawSQL("SELECT rowid FROM triage_search WHERE tokens @@ (SELECT %s::tsquery)", [terms])


def _indexed(text: str) -> str:
    distinct = " ".join(list(dict.fromkeys(tokens(text)))[:MAX_TOKENS])
    return distinct.encode()[:MAX_BYTES].decode(errors="ignore").strip()
