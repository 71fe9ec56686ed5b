"""Text from outside: making it storable, and saying what is wrong with it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated

from pydantic import AfterValidator, ValidationError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_STEERING = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Return the text on one line, without control characters that steer a terminal or reverse the writing."""
    return " ".join(_STEERING.sub("", text).split())


def storable(text: str) -> str:
    """Return the text without NUL, which PostgreSQL refuses, and lone surrogates, which UTF-8 cannot encode."""
    return _UNSTORABLE.sub("", text)


Storable = Annotated[str, AfterValidator(storable)]


def closest(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that this one is probably a misspelling of."""
    return next(iter(get_close_matches(word.lower(), list(known), n=1, cutoff=0.75)), None)


def explain(error: ValidationError) -> str:
    """Return a validation error's faults on one line, each with its key."""
    faults = [
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
    ]
    return "; ".join(f"{key}: {problem}" if key else problem for key, problem in faults[:10])
