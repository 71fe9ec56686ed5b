"""The large caches of docs and history, which a process empties when it turns from one long job to another."""

import ctypes
import gc
import platform
from collections.abc import Callable
from typing import Protocol, TypeVar

_emptiers: list[Callable[[], None]] = []


class _Cached(Protocol):
    def cache_clear(self) -> None: ...


CachedFunction = TypeVar("CachedFunction", bound=_Cached)


def large(function: CachedFunction) -> CachedFunction:
    """Mark a function under `lru_cache` whose results are worth freeing."""
    on_empty(function.cache_clear)
    return function


def on_empty(emptier: Callable[[], None]) -> None:
    _emptiers.append(emptier)


def empty() -> None:
    """Empty the caches, and give their memory back to the system."""
    for emptier in _emptiers:
        emptier()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # it keeps what one thread has freed, and does not give that to another
        ctypes.CDLL(None).malloc_trim(0)
