"""Text from outside: making it storable, and saying what is wrong with it."""

import re
from typing import Annotated

from pydantic import AfterValidator, ValidationError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_STEERING = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Without the control characters that would steer a terminal, or turn the text after it around."""
    return " ".join(_STEERING.sub("", text).split())


def storable(text: str) -> str:
    """Without NUL, which PostgreSQL refuses, and lone surrogates, which UTF-8 cannot encode."""
    return _UNSTORABLE.sub("", text)


Storable = Annotated[str, AfterValidator(storable)]


def explain(error: ValidationError) -> str:
    """Each fault with the key that it is in, on one line."""
    faults = [
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
    ]
    return "; ".join(f"{key}: {problem}" if key else problem for key, problem in faults[:10])
