"""Plain records that pass between collection, analysis and storage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from triage.vocabulary import Category, ListsBots, Status, Turn, is_bot

Kind = Literal["issue", "pull"]
Part = Literal["comments", "reviews", "files"]
NO_DATE = datetime.fromtimestamp(0, UTC)
_REFERENCE = re.compile(
    r"(?:(?:https?://[^/]+/|(?:www\.)?github\.com/|/)?(?:items/)?(?P<linked>[\w.-]+/[\w.-]+)/(?:issues/|pull/)?"
    r"|(?:(?P<named>(?:[\w.-]+/)?[\w.-]+)?#)?)"
    r"(?P<number>[0-9]{1,9})(?(linked)(?:[/?#].*)?)"
)


class Ref(NamedTuple):
    repo: str
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @classmethod
    def parse(cls, text: str, home: str = "") -> "Ref":
        """Read `OWNER/NAME#12`, `NAME#12`, an item's URL, or `#12` in the home repository."""
        target = text.rpartition("](")[2]  # agendas and minutes print items as Markdown links
        found = _REFERENCE.fullmatch(target.strip().strip("<>()[]`.,;:"))
        if not found:
            raise ValueError(f"“{text}” does not name an item. Give #123, name#123, owner/name#123 or its link.")
        return cls(found["linked"] or found["named"] or home, int(found["number"]))


@dataclass(frozen=True, kw_only=True)
class Post:
    """A comment or a review. A deleted author is None, and a bot's login ends in `[bot]`."""

    author: str | None
    created_at: datetime
    body: str = ""
    association: str = "NONE"
    verdict: str = ""  # a review's: APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED
    hidden: str = ""  # why it is minimized on GitHub, in lower case: abuse, spam, off-topic, outdated and so on


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    path: str
    status: str = "modified"  # or added, removed, renamed
    additions: int = 0
    deletions: int = 0


@dataclass(frozen=True, kw_only=True)
class Thread:
    """An issue or a pull request as GitHub has it. Text that is not filed yet has no number and no dates."""

    repo: str
    kind: Kind
    title: str
    body: str = ""
    number: int = 0
    state: Literal["open", "closed", "merged"] = "open"
    state_reason: str = ""  # completed, not_planned, duplicate or reopened
    author: str | None = None
    association: str = "NONE"
    created_at: datetime = NO_DATE
    updated_at: datetime = NO_DATE
    closed_at: datetime | None = None
    labels: tuple[str, ...] = ()
    issue_type: str = ""  # such as Bug. An organization names its own
    assignees: tuple[str, ...] = ()
    milestone: str = ""
    comments: tuple[Post, ...] = ()
    unread: tuple[Part, ...] = ()  # parts that are unknown rather than empty

    draft: bool = False
    reviews: tuple[Post, ...] = ()
    review_requests: tuple[str, ...] = ()  # logins, and teams as org/slug
    review_decision: str = ""  # GitHub's own: APPROVED, CHANGES_REQUESTED or REVIEW_REQUIRED
    conflicts: bool = False
    checks_failing: bool = False
    pushed_at: datetime | None = None
    base_ref: str = ""
    base_sha: str = ""
    head_sha: str = ""
    merge_sha: str = ""
    merged_by: str | None = None  # a login; None if it is not merged, or GitHub did not say by whom
    files: tuple[ChangedFile, ...] = ()
    closes: tuple[Ref, ...] = ()  # GitHub's closing references

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)

    @property
    def labels_and_type(self) -> tuple[str, ...]:
        """An issue's type counts as one more label, for its scope and its category."""
        return (*self.labels, self.issue_type) if self.issue_type else self.labels

    def human_comments(self, source: ListsBots) -> tuple[Post, ...]:
        """Return the comments that count: those that are neither hidden on GitHub nor written by a bot."""
        return tuple(post for post in self.comments if not post.hidden and not is_bot(post.author, source))


@dataclass(frozen=True, kw_only=True)
class Hunk:
    """A run of changed lines, without context. When nothing is removed, `old_start` is the line before the addition."""

    old_start: int
    new_start: int
    removed: tuple[str, ...]
    added: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class FileDiff:
    file: ChangedFile
    old_path: str  # differs from `file.path` after a rename
    hunks: tuple[Hunk, ...] = ()
    old_blob: str = field(default="", compare=False)  # where git made the diff; it saves looking the path up


@dataclass(frozen=True, kw_only=True)
class FilePatch:
    """One entry of `GET /repos/OWNER/NAME/pulls/NUMBER/files`."""

    file: ChangedFile
    old_path: str  # `previous_filename`, or else the file's path
    patch: str = ""  # GitHub leaves it out for a binary or very large file


@dataclass(frozen=True, kw_only=True)
class Diff:
    base: str  # the merge base, to which the old line numbers belong; empty if the mirror does not have it
    files: tuple[FileDiff, ...]


@dataclass(frozen=True, kw_only=True)
class Label:
    category: Category
    confidence: float
    reasons: tuple[str, ...]
    doubtful: bool = False


@dataclass(frozen=True, kw_only=True)
class Location:
    """A passage of the docs. Commit, section and lines are None when only the file is known."""

    repo: str
    path: str
    reason: str = ""
    commit: str | None = None
    section: str | None = None  # the heading path, joined by " > "
    anchor: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    quotes: tuple[str, ...] = ()  # stretches of the passage's source that the report quotes
    weak: bool = False  # a guess, to be shown as one


def places_note(weak: Iterable[bool]) -> str | None:
    """Return what to say in place of an answer, given whether each place is a guess."""
    return "No passage found." if all(weak) else None


@dataclass(frozen=True, kw_only=True)
class TextFix:
    """The commit that changed the faulty text that an issue quotes, or that a maintainer accepted as its fix."""

    repo: str
    commit: str
    subject: str
    committed_at: datetime
    path: str
    before: str
    after: str
    accepted: bool = False


@dataclass(frozen=True, kw_only=True)
class EditedPassage:
    """Some lines of the docs before and after a change, with a few unchanged ones around them."""

    path: str
    section: str  # the heading path; empty if it is unknown
    before: str
    after: str

    @property
    def title(self) -> str:
        return self.section.rpartition(" > ")[2]


@dataclass(frozen=True, kw_only=True)
class Standing:
    status: Status
    reason: str
    turn: Turn
    waiting_since: datetime | None
