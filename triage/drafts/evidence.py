"""What a draft may say. It holds no notes, and only what every reader of the thread may see."""

from dataclasses import dataclass
from datetime import datetime

from triage.records import Ref, Thread
from triage.sources import Source
from triage.vocabulary import Status


@dataclass(frozen=True, kw_only=True)
class NamedFix:
    """A pull request, or a commit that had none."""

    repo: str
    title: str
    number: int = 0
    commit: str = ""
    merged: bool = True
    certain: bool = True  # a thread or a maintainer says so; otherwise only the wording suggests it


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True, kw_only=True)
class Evidence:
    thread: Thread
    source: Source
    status: Status
    now: datetime
    category: str = ""
    sender: str = ""  # their GitHub login, so that nobody thanks themselves
    fixes: tuple[NamedFix, ...] = ()
    release: str = ""  # the first tag that held the fixes
    unreleased: bool = False
    conflicts: bool = False  # by our own trial merge, which GitHub may not have made
    superseded: bool = False  # today's docs have all that a pull request would change
    is_duplicate: bool = False
    original: Ref | None = None
    passage: Link | None = None  # the source of the text at fault, if it is known for sure
    published: Link | None = None  # the page on which the fix can be read
    new_home: Link | None = None  # of docs that have moved
