"""What a comparison takes and gives."""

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


class TooLarge(Exception):
    """A change is past a limit. The message names it, for the user."""
