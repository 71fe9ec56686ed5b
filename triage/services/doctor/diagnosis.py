from dataclasses import dataclass
from typing import Literal

MAX_SECONDS = 15  # for checks that run side by side
MAX_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Diagnosis:
    """The result of one check. Unless all is well, the words say what to do."""

    level: Literal["ok", "warn", "FAIL"]
    words: str
    can_go_on: bool = False  # with the checks that build on this one


def fine(words: str, can_go_on: bool = False) -> Diagnosis:
    return Diagnosis("ok", words, can_go_on)


def warning(words: str) -> Diagnosis:
    return Diagnosis("warn", words)


def failed(words: str) -> Diagnosis:
    return Diagnosis("FAIL", words)
