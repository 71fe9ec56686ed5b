"""What a reply says and does, and the text that it becomes on GitHub."""

import re
from dataclasses import dataclass
from uuid import UUID

from triage.drafts.markdown import inert
from triage.input_text import storable
from triage.vocabulary import Term

MAX_BODY_LENGTH = 60_000  # GitHub takes 65,536 characters, among them the signature and the marker
_MARKER = re.compile(r"^<!-- doc-triage ([0-9a-f]{32}) -->\s*\Z", re.MULTILINE)


class ReplyAction(Term):
    COMMENT = "comment"
    CLOSE = "close"


class CloseReason(Term):
    COMPLETED = "completed"
    NOT_PLANNED = "not_planned"
    DUPLICATE = "duplicate"


@dataclass(frozen=True)
class Draft:
    """A reply that has not been sent. Only an issue is closed with a reason."""

    body: str
    action: ReplyAction = ReplyAction.COMMENT
    close_reason: CloseReason | None = None


def tidy(body: str) -> str:
    """Return typed text as it is stored: with plain line ends, and no blank lines around it."""
    return storable(body).replace("\r\n", "\n").removeprefix("\ufeff").lstrip("\n").rstrip()


def signature(github_login: str, name: str) -> str:
    """Return the line that names the sender. Only a GitHub login is a mention: a name here may be another's there."""
    return f"Sent on behalf of {f'@{github_login}' if github_login else inert(name)}."


def marked(text: str, key: UUID) -> str:
    """Return the text with an invisible marker, by which the comment is found again if GitHub's answer is lost."""
    return f"{text}\n\n<!-- doc-triage {key.hex} -->"


def keys_in(comment: str) -> set[UUID]:
    """Return the key that a comment of ours ends in. An answer by mail may quote the marker, but does not end in it."""
    return {UUID(key) for key in _MARKER.findall(comment)}
