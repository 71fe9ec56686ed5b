"""Text from outside: making it storable, and saying what is wrong with it."""

import re
from typing import Annotated

from pydantic import AfterValidator, ValidationError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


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
