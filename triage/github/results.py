"""What both readers give back."""

from dataclasses import dataclass, field
from datetime import datetime

from triage.github.client import Json
from triage.records import Thread

MAX_PAGE_SIZE = 100


@dataclass(frozen=True)
class Identity:
    id: int
    node_id: str
    name: str  # today's OWNER/NAME
    private: bool  # true of an internal repository too


@dataclass(kw_only=True)
class ThreadPage:
    threads: list[Thread] = field(default_factory=list)
    unfinished: list[Json] = field(default_factory=list)  # threads with more to fetch, for `GraphReader.finish`
    missing: list[int] = field(default_factory=list)  # asked for by number, and not there
    unknown_mergeable: list[int] = field(default_factory=list)  # open pull requests not yet checked for conflicts
    reopened: dict[int, datetime | None] = field(default_factory=dict)  # the last time, of open threads that were asked
    skipped: dict[int, list[str]] = field(default_factory=dict)  # the parts of outlines that were not needed
    failed: dict[int, list[str]] = field(default_factory=dict)  # the parts that GitHub could not serve
    updated: dict[int, datetime] = field(default_factory=dict)  # every thread listed, whether or not it was read
    length: int = 0  # of the list's page, with the threads on the other side of the date
    cursor: str = ""  # empty at the end of a list
    totals: dict[str, int] = field(default_factory=dict)  # by the name of the list
    home: str = ""  # the name that REST now gives the repository


def moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def hidden_reason(reason: str | None) -> str:
    """Return why a post is minimized. GitHub spells it `off-topic` or `OFF_TOPIC`, and may give no reason."""
    return (reason or "unspecified").lower().replace("_", "-")
