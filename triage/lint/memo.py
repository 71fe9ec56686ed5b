"""A cache that lasts as long as the file or the checkout that it is about."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Owner = TypeVar("Owner")
Result = TypeVar("Result")


def memoized(function: Callable[[Owner], Result]) -> Callable[[Owner], Result]:
    """Keep the result on the argument. A global cache would keep every version of a file alive in a worker."""
    key = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def remembered(owner: Owner) -> Result:
        if key not in vars(owner):
            vars(owner)[key] = function(owner)
        result: Result = vars(owner)[key]
        return result

    return remembered
