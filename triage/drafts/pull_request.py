"""The words of a pull request that we open, made from its commit message."""

import re
from typing import NamedTuple

from triage.drafts.markdown import inert
from triage.input_text import one_line

MAX_TITLE_LENGTH = 256
_FIXES = re.compile(r"(?:Fixes|Closes|Resolves|See) (?:[\w.-]+/[\w.-]+)?#\d+\.?")
_TRAILER = re.compile(r"[\w-]+-by: .+", re.IGNORECASE)


class PullWording(NamedTuple):
    title: str
    body: str
    message: str  # of the commit


def word_pull_request(message: str, signature: str, signed_off_by: str) -> PullWording:
    """The message quotes docs and reports, so only a line such as "Fixes #12" may link or close anything."""
    subject, _, rest = message.strip().partition("\n")
    lines = "\n".join(map(_line, rest.strip().split("\n")))
    trailer = f"Signed-off-by: {signed_off_by}" if signed_off_by else ""
    gap = "\n" if _TRAILER.fullmatch(rest.rpartition("\n")[2]) else "\n\n"  # git reads only the last paragraph's
    commit = message.strip() if trailer in message else f"{message.strip()}{gap}{trailer}"
    return PullWording(one_line(subject)[:MAX_TITLE_LENGTH], f"{lines}\n\n{signature}".strip(), f"{commit}\n")


def _line(line: str) -> str:
    if _FIXES.fullmatch(line):
        return line
    return f"- {inert(line[2:])}" if line.startswith("- ") else inert(line)
