"""The words that every part shares: categories, statuses, whose turn a status is, and who is a bot."""

from enum import StrEnum
from typing import Protocol

# GitHub gives these logins without "[bot]" in some places, such as reviews and commits.
_GITHUB_BOTS = ("copilot", "copilot-pull-request-reviewer", "github-actions", "dependabot")


class Term(StrEnum):
    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


class Category(Term):
    SYNTAX_ERROR = "syntax_error"
    SEMANTIC_ERROR = "semantic_error"
    CLARIFICATION = "clarification"
    NEW_CONTENT = "new_content"
    MAINTENANCE = "maintenance"
    NOT_DOCS = "not_docs"


class Status(Term):
    NEEDS_TRIAGE = "needs_triage"
    READY_TO_MERGE = "ready_to_merge"
    PROBABLY_FIXED = "probably_fixed"
    CAN_CLOSE = "can_close"
    NEEDS_REVIEW = "needs_review"
    FOR_DISCUSSION = "for_discussion"
    CONFIRMED = "confirmed"
    FIX_IN_PROGRESS = "fix_in_progress"
    NEEDS_INFO = "needs_info"
    CHANGES_REQUESTED = "changes_requested"
    DRAFT = "draft"
    PARKED = "parked"
    FIXED = "fixed"
    MERGED = "merged"
    CLOSED = "closed"


class Turn(Term):
    MAINTAINER = "maintainer"
    REVIEWER = "reviewer"
    AUTHOR = "author"
    REPORTER = "reporter"
    WORKING_GROUP = "working_group"
    NOBODY = "nobody"


class NextStep(Term):
    """What would finish an open item, or bring it on."""

    TO_CLOSE = "to_close"
    TO_REVIEW = "to_review"
    TO_DISCUSS = "to_discuss"
    TO_FIX = "to_fix"
    TO_REMIND = "to_remind"


class Priority(Term):
    URGENT = "urgent"
    HIGH = "high"
    LOW = "low"


class OutcomeKind(Term):
    """What a call made of a topic."""

    AGREED = "agreed"
    MERGE = "merge"
    NEEDS_INFORMATION = "needs_information"
    NO_CHANGE = "no_change"
    DEFERRED = "deferred"


class BlockerKind(Term):
    """What an item may wait for outside the docs."""

    CONFORMANCE_TEST = "conformance_test"
    IMPLEMENTATION = "implementation"
    RATIFICATION = "ratification"


class Response(Term):
    """How soon a person other than the author first answered."""

    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    LATER = "later"
    NONE = "none"
    UNKNOWN = "unknown"  # the conversation is unread, for want of a token


# A fix in progress takes the turn of its pull request; this is its turn when none is known.
TURNS = {
    Status.NEEDS_TRIAGE: Turn.MAINTAINER,
    Status.READY_TO_MERGE: Turn.MAINTAINER,
    Status.PROBABLY_FIXED: Turn.MAINTAINER,
    Status.CAN_CLOSE: Turn.MAINTAINER,
    Status.NEEDS_REVIEW: Turn.REVIEWER,
    Status.FOR_DISCUSSION: Turn.WORKING_GROUP,
    Status.CONFIRMED: Turn.MAINTAINER,
    Status.FIX_IN_PROGRESS: Turn.AUTHOR,
    Status.NEEDS_INFO: Turn.REPORTER,
    Status.CHANGES_REQUESTED: Turn.AUTHOR,
    Status.DRAFT: Turn.AUTHOR,
    Status.PARKED: Turn.NOBODY,
    Status.FIXED: Turn.NOBODY,
    Status.MERGED: Turn.NOBODY,
    Status.CLOSED: Turn.NOBODY,
}

UNDECIDED_STATUSES = (Status.NEEDS_TRIAGE, Status.CONFIRMED, Status.NEEDS_INFO)  # of issues with no known end
_DEFERRED = (Status.FOR_DISCUSSION, Status.PARKED)
OPEN_STATUSES = {
    "issue": (
        Status.NEEDS_TRIAGE,
        Status.CONFIRMED,
        Status.NEEDS_INFO,
        Status.FIX_IN_PROGRESS,
        Status.PROBABLY_FIXED,
        Status.CAN_CLOSE,
        *_DEFERRED,
    ),
    "pull": (Status.NEEDS_REVIEW, Status.READY_TO_MERGE, Status.CHANGES_REQUESTED, Status.DRAFT, *_DEFERRED),
}


class ListsBots(Protocol):
    """A `Source`, which this module cannot import."""

    @property
    def bots(self) -> tuple[str, ...]: ...


def is_bot(login: str | None, source: ListsBots) -> bool:
    """Return whether the login is a GitHub app, one of GitHub's own bots, or listed in the source's `bots`."""
    name = (login or "").casefold()
    return name.endswith("[bot]") or name in _GITHUB_BOTS or name in source.bots
