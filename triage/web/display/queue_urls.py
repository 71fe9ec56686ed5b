"""Addresses of lists."""

from collections.abc import Mapping
from typing import Any

from triage.queries.filters import ItemFilter
from triage.queries.queue import parameters, query_string


def queue_url(**filters: Any) -> str:
    """The queue with these values of `ItemFilter`. Unless they say otherwise it is open, awake and unfolded."""
    return with_query("/queue", filters)


def filter_url(wanted: ItemFilter) -> str:
    """The queue with exactly the items of this filter."""
    return with_query("/queue", parameters(wanted))


def with_query(path: str, values: Mapping[str, Any]) -> str:
    return f"{path}?{query}" if (query := query_string(values)) else path
