"""Small results that many parts of a page ask for, kept until the end of a request that only reads.

Nothing is kept from one request to the next, nor in a request that may write, a job or a command.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_results: ContextVar[dict[Hashable, Any] | None] = ContextVar("results", default=None)


@contextmanager
def only_reading() -> Iterator[None]:
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def once_a_request(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The result is shared, so callers must not change it. If it depends on the reader, pass the reader."""

    @wraps(function)
    def remembered(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        if (results := _results.get()) is None:
            return function(*arguments, **named)
        key = (function, arguments, *named.items())
        if key not in results:
            results[key] = function(*arguments, **named)
        result: Result = results[key]
        return result

    return remembered
