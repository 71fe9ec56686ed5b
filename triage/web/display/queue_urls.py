"""Addresses of lists."""

from collections.abc import Mapping
from typing import Any

from triage.queries.filters import ItemFilter
from triage.queries.queue import parameters, query_string


def queue_url(**filters: Any) -> str:
    """Return the queue's URL with these values of `ItemFilter` on top of its defaults."""
    return with_query("/queue", filters)


def filter_url(wanted: ItemFilter) -> str:
    """Return the URL of the queue with exactly the items of this filter."""
    return with_query("/queue", parameters(wanted))


def with_query(path: str, values: Mapping[str, Any]) -> str:
    return f"{path}?{query}" if (query := query_string(values)) else path
