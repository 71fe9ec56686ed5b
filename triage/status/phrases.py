"""What a comment means: an ending, a request, or the minutes of a call. Each answer is the sentence that says so."""

import re
from enum import Enum
from typing import NamedTuple

from triage.prose import sentences


class End(Enum):
    DUPLICATE = "as a duplicate"
    STALE = "for lack of activity"
    REFUSED = "without a change"
    FIXED = "as fixed"
    ANSWERED = "as answered"
    CLOSE = ""


class Ending(NamedTuple):
    kind: End
    words: str


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


_REPAIRED = r"(?:fixed|resolved|corrected|addressed|clarified|updated|documented|implemented|merged|added|removed)"
_ENDINGS = {
    End.DUPLICATE: _any(r"dup(?:licate|e)? of", r"(?:as|is) a duplicate", r"superseded by", r"in favou?r of"),
    End.STALE: _any(r"inactivity", r"as stale", r"(?:no|lack of) (?:\w+ )?(?:activity|response|reply)"),
    End.REFUSED: _any(r"won'?t ?fix", r"not planned", r"no plans? to", r"as (?:intended|designed)", r"by design"),
    End.FIXED: _any(
        rf"(?:is|are|was|were|been|be|now|already) (?:now |already )?{_REPAIRED}",
        r"(?:fixed|resolved|addressed|corrected) (?:in|by|with|now)",
        r"^(?:fixed|done|resolved)",
    ),
    End.ANSWERED: _any(r"answers my question"),
    End.CLOSE: _any(r"closing", r"(?:can|could|should) be closed", r"(?:to|can|will|'ll|let's) close"),
}
_UNREAL = _any(r"not|never|\w+n't|if|once|when|until|unless|whether|before|after|will|would|should|must|needs? to")
_REQUEST = _any(r"please", r"(?:can|could|would) you")
_MINUTES = _any(r"(?:discussed|agreed|decided|reviewed) .{0,60}(?:teleconference|call|meeting|f2f|working group|wg)")


def ending(comment: str) -> Ending | None:
    for kind, wording in _ENDINGS.items():
        for sentence in sentences(comment):
            match = wording.search(sentence.said)
            if match and not _UNREAL.search(sentence.said[: match.start()]) and not sentence.said.endswith("?"):
                return Ending(kind, sentence.shown)
    return None


def request(comment: str, author: str | None) -> str | None:
    return next((sentence.shown for sentence in sentences(comment) if _REQUEST.search(sentence.said)), None)


def minutes(comment: str) -> str | None:
    return next((sentence.shown for sentence in sentences(comment) if _MINUTES.search(sentence.said)), None)
