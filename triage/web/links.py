"""Addresses of lists."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from triage.queries.filters import ItemFilter

ANY = "any"  # lifts a default of the queue
QUEUE_DEFAULTS: dict[str, Any] = {"state": "open", "snoozed": False, "folded": False}


def queue_url(**filters: Any) -> str:
    """The queue with these values of `ItemFilter`. Unless they say otherwise it is open, awake and unfolded."""
    return with_query("/queue", filters)


def filter_url(wanted: ItemFilter) -> str:
    """The queue with exactly the items of this filter."""
    return queue_url(**queue_parameters(wanted))


def queue_parameters(wanted: ItemFilter) -> dict[str, Any]:
    """The filter's values, where they differ from what the queue assumes."""
    return {
        name: ANY if value is None else value
        for name, value in wanted
        if value != QUEUE_DEFAULTS.get(name, ItemFilter.model_fields[name].default)
    }


def with_query(path: str, values: Mapping[str, Any]) -> str:
    pairs = [
        (name, _spelled(one))
        for name, value in values.items()
        for one in (value if isinstance(value, list | tuple) else [value])
        if one is not None and one != ""
    ]
    return f"{path}?{urlencode(pairs, safe='/:')}" if pairs else path


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, datetime) else str(value)
