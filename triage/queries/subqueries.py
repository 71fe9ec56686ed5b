"""Ways to say "among these keys" that lead each database to the plan that suits."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Aggregate, BooleanField, Func, Q, Subquery, TextField
from django.db.models.expressions import RawSQL


def looked_up(column: str, keys: Subquery | RawSQL) -> Q:
    """Find each key's rows by the column's index. Given IN, PostgreSQL would read the whole table."""
    if connection.vendor == "sqlite":
        return Q(**{f"{column}__in": keys})
    return Q(Func(column, keys, template="%(expressions)s)", arg_joiner=" = ANY(ARRAY", output_field=BooleanField()))


def checked(column: str, keys: Subquery | RawSQL) -> Q:
    """Gather the keys once, and check the other conditions' rows against them. PostgreSQL would ask for each row."""
    if connection.vendor == "sqlite":
        return Q(**{f"{column}__in": keys})
    return Q(Func(column, keys, template="(%(expressions)s) IS TRUE", arg_joiner=" IN ", output_field=BooleanField()))


def listed_keys(keys: Sequence[int]) -> RawSQL:
    """Return a subquery of thousands of keys in one parameter, since Django is slow to prepare one for each."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(keys)])
    return RawSQL("SELECT unnest(%s::bigint[])", [list(keys)])


class JoinedKeys(Aggregate):
    """A group's keys, with commas between them."""

    function = "GROUP_CONCAT"
    output_field: Any = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')", **context)
