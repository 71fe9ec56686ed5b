"""Set phrases that rules read better than a model: a call's minutes, and what reviewers ask of a pull request."""

import re

from triage.sentences import sentences
from triage.status.speech_acts import statements


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'-])(?:{'|'.join(patterns)})(?![\w'-])", re.IGNORECASE)


_POLITELY = r"(?:please|kindly|(?:can|could|would|will) you(?: please| also| maybe)*|would you mind|if you could)"
_CHANGE_REQUEST = _any(
    rf"{_POLITELY} (?:rebase|fix|address|resolve|squash|sign|remove|drop|revert|change|update|add|move|rename"
    r"|split|reword|retarget|apply)",
    r"needs? (?:a rebase|rebasing|to be rebased)",
)
_CONDITION = _any(r"if|once|when|until|unless|whether|before|after|as soon as|provided|otherwise")
_ELSEWHERE = _any(r"(?:an?|the) (?:pr|pull request|patch)")
_CALL = r"(?:tele-?con\w*|(?<!function )(?<!api )call|meeting|f2f|face.to.face|subgroup|working group|wg)"
_DATE = r"(?: (?:[^\s,]+|[^\s,]*\d(?:st|nd|rd|th)?,)){0,5}"
_MINUTES = _any(
    rf"(?:discussed|agreed|decided|reviewed|noted)(?: \S+){{0,2}} (?:in|on|at|during|by|with){_DATE} {_CALL}",
    rf"(?:notes?|minutes|outcome|resolution|consensus) (?:from|of|in)(?: \S+){{0,4}} {_CALL}",
    r"(?:wg|working group)(?: call| meeting)?(?:(?=:)| (?:has )?(?:agreed|decided|discussed|approved|resolved))",
)
_MINUTES_WORDS = (
    *("discussed", "agreed", "decided", "reviewed", "note", "minutes", "outcome", "resolution", "consensus"),
    *("wg", "working group"),
)
_NOT_YET = re.compile(r"(?:\b(?:be|get|not|never)|n't)(?: yet| been)* $", re.IGNORECASE)


def change_request(comment: str, author: str | None) -> str | None:
    """Return the sentence that asks a pull request's author to change it."""
    for each in statements(comment):
        said = each.sentence.said
        asks = _CHANGE_REQUEST.search(said) if each.is_for(author) and not _ELSEWHERE.search(said) else None
        if asks and not _CONDITION.search(said, 0, asks.start()):
            return each.sentence.shown
    return None


def may_be_minutes(comment: str) -> bool:
    """Return whether the comment has the words that all minutes have, which takes no parsing."""
    text = comment.lower()
    return any(word in text for word in _MINUTES_WORDS) and bool(re.search(rf"\b{_CALL}\b", text))


def is_minutes(comment: str) -> bool:
    matches = filter(None, (_MINUTES.search(sentence.said) for sentence in sentences(comment)))
    return any(not _NOT_YET.search(match.string[: match.start()]) for match in matches)
