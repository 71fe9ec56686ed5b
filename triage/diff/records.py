"""What comparisons and trial merges give."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Op(StrEnum):
    SAME = "same"
    ADDED = "added"
    REMOVED = "removed"
    MOVED_IN = "moved_in"
    MOVED_OUT = "moved_out"


class Run(NamedTuple):
    """A stretch of source text as each version has it. Only a run that is the same has both."""

    op: Op
    old: str
    new: str
    words: int = 0  # of a change; none if only the layout changes
    elsewhere: str = ""  # the section that moved text came from or went to

    @property
    def text(self) -> str:
        return self.new or self.old


class CalloutKind(StrEnum):
    """In the order of importance."""

    REQUIREMENT = "requirement"
    ERROR_CODE = "error_code"
    SIGNATURE = "signature"
    NUMBER = "number"
    ANCHOR = "anchor"


class Callout(NamedTuple):
    """A change that a reviewer must not miss. One side is empty for an addition or a removal."""

    kind: CalloutKind
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class ChangedPassage:
    """Neighbouring changes in one section, with the rest of their paragraphs."""

    path: str
    section: str
    old_line: int
    new_line: int
    runs: tuple[Run, ...]
    callouts: tuple[Callout, ...] = ()

    @property
    def old(self) -> str:
        return "".join(run.old for run in self.runs)

    @property
    def new(self) -> str:
        return "".join(run.new for run in self.runs)

    @property
    def key(self) -> str:
        """Names the change itself, so that it is the same after a rebase or a reflow."""
        changes = [(run.op.value, run.text.split() or run.text) for run in self.runs if run.op != Op.SAME]
        return hashlib.sha256(repr((self.path, self.section, changes)).encode()).hexdigest()[:12]

    def count(self, op: Op) -> int:
        return sum(run.words for run in self.runs if run.op == op)


@dataclass(frozen=True, kw_only=True)
class ComparedFile:
    path: str
    old_path: str
    status: str
    compared: bool  # false for a picture, any other binary or huge file, and a large change outside the docs
    blob: str = ""  # of a file that is not compared, to tell when it changes again


class Applies(StrEnum):
    CLEAN = "clean"
    CONFLICT = "conflict"
    ALREADY_APPLIED = "already_applied"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Cause:
    commit: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class Conflict:
    path: str
    sections: tuple[str, ...] = ()  # as the branch has them today
    removed: bool = False  # the branch no longer has the file
    cause: Cause | None = None

    @property
    def titles(self) -> list[str]:
        return [section.rpartition(" > ")[2] for section in self.sections]


@dataclass(frozen=True, kw_only=True)
class WordingToday:
    """What a repository's docs say today where a pull request would edit. The rest of its edits were not found."""

    repo: str
    edits: int
    still_needed: int  # the old words are there
    made: int  # the new words are there, and the old ones are not
    paths: tuple[str, ...]  # where either was found, the old words first

    @property
    def all_made(self) -> bool:
        return self.made == self.edits

    @property
    def not_found(self) -> int:
        return self.edits - self.still_needed - self.made


class TooLarge(Exception):
    """A change is past a limit. The message names it, for the user."""
