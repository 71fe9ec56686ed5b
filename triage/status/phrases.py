"""What a comment means: an ending, a request, an objection, or the minutes of a call. English only."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from triage.prose import Sentence, sentences


class End(Enum):
    """How a comment ends a thread. Of several in one comment, the first here wins."""

    DUPLICATE = "Closed as a duplicate."
    STALE = "Closed for lack of activity."
    REFUSED = "Closed without a change."
    FIXED = "Closed as fixed."
    ANSWERED = "Closed as answered."
    CHANGED = "Closed after a change."  # too common a remark to end an open thread
    CLOSE = "Closed, with no sign of a fix."


class Ending(NamedTuple):
    kind: End
    words: str


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'-])(?:{'|'.join(patterns)})(?![\w'-])", re.IGNORECASE)


_IS = r"(?:is|are|was|were|been|got)(?: (?:now|already|all|both|indeed|finally|since))*"
# "Closing as stale" and "fixed in 6.1" end a thread; "closing brace" and "fixed size" do not.
_ALONE = r"(?= ?[.,;:!(-]|$| (?:now|in|by|on|with|via|as|since|because|for now|per|then|already|upstream)\b)"
_THIS = r"(?:this|it|that|the (?:issue|ticket|bug|report))(?: (?:issue|ticket|bug|one|out))?"
_CHANGE = r"(?:#|(?<=/)(?:pull|commit)/)\w+"
_SOLVED = r"(?:fixed|resolved|corrected|addressed|clarified)"
_ENDINGS = {
    End.DUPLICATE: _any(
        r"dup(?:licate|e)? of (?:\S{0,200}\d|issue|pr|an?)",
        r"(?:as|is|like|it's) a dup(?:licate|e)(?! [a-z])",
        r"as duplicate|^duplicate(?=\W*$|:)",
        r"(?:superseded by|in favou?r of|rewritten as|refiled as|moved to) \S{0,200}(?:#|/issues/|/pull/)\d+",
    ),
    End.STALE: _any(
        r"(?:due to|because of|for|of) inactivity",
        r"as (?:stale|inactive|abandoned|obsolete)|been (?:stale|stalled|inactive)",
        r"clos\w+ .{0,40}(?:no|lack of|without an?y?) (?:\w+ )?(?:activity|response|reply|updates?|feedback)",
        r"(?:no|lack of) (?:\w+ )?(?:activity|response|reply|updates?|feedback).{0,60} clos\w+",
    ),
    End.REFUSED: _any(
        r"won'?t ?fix|(?:won't|will not|not going to) (?:be )?(?:fix|chang|address|implement|tak|pursu)\w*",
        r"not planned|no plans? (?:to|for)|(?:don't|do not) plan to|out of scope|decided (?:against|not to)",
        r"(?:works?|working|is|it's|closing) as (?:intended|designed|expected)(?= ?[.,;!]|$)|(?:is|it's) by design",
        r"not an? (?:\w+ )?(?:bug|issue)(?= ?[.,;!]|$)",
        r"no (?:\w+ )?changes? (?:is |are )?(?:needed|required|necessary)",
        r"wrong (?:repo|repository|tracker)|(?:tracker|repo|repository) is (?:only )?for",
    ),
    End.FIXED: _any(
        rf"(?:{_THIS}|these|they|both|all|everything)(?:'s| {_IS}) {_SOLVED}{_ALONE}",
        rf"should (?:now be {_SOLVED}|be {_SOLVED} (?:now|as of|since|(?:in|by|with) (?:\w+ )?\S{{0,200}}\d))",
        rf"(?:been(?: now)?|(?:is|are) now|already) {_SOLVED}",
        rf"(?:typos?|links?|examples?|errors?|problems?|text|wording|docs|documentation|page) {_IS} {_SOLVED}",
        rf"^(?:(?:thanks|thank you|yes|ok|@[\w-]+)[,: ]+){{0,3}}(?:now )?(?:{_SOLVED}|done){_ALONE}",
        rf"(?:seems?|looks?|appears?)(?: to be)? (?:fixed|{_SOLVED} (?:by|in))|as (?:fixed|done|completed){_ALONE}",
        r"(?:is|are) (?:now gone|gone now)|(?:issue|problem|error) is gone",
        r"fix (?:has |was |is )?(?:been )?(?:merged|landed|released|published|shipped|done)|has the fix",
        rf"(?:i|we)(?:'ve| have)?(?: just| now)? {_SOLVED} (?:this|it|that){_ALONE}",
        rf"{_CHANGE} (?:has )?(?:fixed|resolved) (?:this|it)",
    ),
    End.ANSWERED: _any(
        r"(?:that|this) (?:answers|answered|clears up) (?:my|the) question|as answered",
        r"(?:seems?|looks?|appears?)(?: to be)? resolved|^that (?:fixed|solved) it",
        r"sorry for the noise|^never ?mind",
    ),
    End.CHANGED: _any(
        rf"(?:was|were|been|(?:is|are) now) (?:{_SOLVED}|updated|merged|added|removed|implemented|rewritten|reworded)",
        r"(?:is|are) (?:merged|implemented by)|^(?:merged|updated)(?=[.!,]|$)",
        r"now (?:supported|supports|implements|documented|documents|covers|says|states|explains|available)",
        r"(?:i|we|i've|we've|have|has|release) (?:just |now )?(?:fixed|corrected|updated|merged|clarified|reworded)",
        rf"the fix is in|(?:will ship|shipped|landed) (?:with|in)|{_CHANGE} fixes (?:this|it)",
    ),
    End.CLOSE: _any(
        rf"(?:^|(?<=[,;] )|so |am |are |i'm |we're )closing(?: {_THIS})?{_ALONE}",
        r"(?:can|could|should|may) (?:now |probably |safely )?be closed",
        rf"(?:agreed|decided|propose|going|ok|okay|safe|fine|happy) to close(?: {_THIS})?{_ALONE}",
        rf"(?:(?:we|i) (?:can|could|should|will)|i'll|we'll|let's) (?:now |just |probably )?close(?: {_THIS})?{_ALONE}",
        r"(?:suggest|propose|recommend) closing|(?:^|(?<=am )|(?<='m ))closing (?:this|the) (?:issue|ticket)",
    ),
}
_CLAUSE_END = re.compile(r"[;:]|, (?:but|and|so)\b| but ")
_DENIAL = _any(r"not|no longer|never|nobody|nothing|\w+n't|doubt|thought|wish|hope|hopefully|assumed?|claims?|says?")
_CONDITION = _any(r"if|once|when|until|unless|whether|before|after|as soon as|provided|otherwise")
_REOPEN = re.compile(r"(?:\bif\b[^.;]{0,80})?\bre-?open.*", re.IGNORECASE)
_UNFINISHED = _any(
    r"(?:leav|keep)\w* (?:\w+ ){0,3}open|(?:stays?|remains?) open",
    r"still (?:needs?|wrong|broken|there|missing|present|says?|shows?|fails?|happens?"
    r"|open|unclear|see|get|have to|has to|to do|links?)",
    r"partial(?:ly)?|partly|in part|only (?:the first|part|one|some|half)|remaining|remains? to|the rest|left to do",
    r"(?:not|\w+n't)(?: been| yet| really| fully| completely| actually)* (?:fix|fixed|resolved?|solved?|addressed)",
    r"not yet|i disagree|re-?open(?:ed|ing)",
)
_POLITELY = r"(?:please|kindly|(?:can|could|would|will) you(?: please| also| maybe)*|would you mind|if you could)"
_REQUEST = {
    "issue": _any(
        rf"{_POLITELY} (?:re-?)?(?:try|test|check|confirm|verify|run|shar|provid|attach|post|past|send|giv|tell|show"
        r"|clarif|explain|elaborat|describ|point|link|quot|specif|add an? (?:description|example|link|repro))\w*",
        r"(?:please )?let (?:us|me) know (?:which|what|whether|where|how)",
        r"(?:we|i)(?: would|'d)? need (?:more (?:information|details)|an? (?:\w+ )?(?:reproducer|example|log))",
    ),
    "pull": _any(
        rf"{_POLITELY} (?:rebase|fix|address|resolve|squash|sign|remove|drop|revert|change|update|add|move|rename"
        r"|split|reword|retarget|apply)",
        r"needs? (?:a rebase|rebasing|to be rebased)",
    ),
}
_QUESTION = _any(
    r"(?:are|were|do|did|have) you(?! (?:think|agree|want|like|mind|interested|willing|planning))",
    r"your (?:\w+ )?(?:version|system|setup|code|program|use case|machine|driver|browser)",
    r"(?:is|was|does|has) (?:this|it|that|help)(?: \w+){0,3} (?:still|resolved|fixed)",
    r"any updates?|^(?:which|what) (?:[\w,]+ ){0,4}(?:version|page|gpu|os|browser)",
)
_INVITATION = _any(r"(?:an?|the) (?:pr|pull request|patch)|from time to time|check back")
_MENTION = re.compile(r"(?<![\w`])@([\w-]+(?:/[\w-]+)?)")
_THANKS = _any(r"thanks?|thank you|thx|great|perfect|sounds good|makes sense|agreed?|ok(?:ay)?|confirmed|works")
_BUT = _any(r"but|however|though|also|again|still|not|\w+n't")
_CALL = r"(?:tele-?con\w*|(?<!function )(?<!api )call|meeting|f2f|face.to.face|subgroup|working group|wg)"
_DATE = r"(?: (?:[^\s,]+|[^\s,]*\d(?:st|nd|rd|th)?,)){0,5}"
_MINUTES = _any(
    rf"(?:discussed|agreed|decided|reviewed|noted)(?: \S+){{0,2}} (?:in|on|at|during|by|with){_DATE} {_CALL}",
    rf"(?:notes?|minutes|outcome|resolution|consensus) (?:from|of|in)(?: \S+){{0,4}} {_CALL}",
    r"(?:wg|working group)(?: call| meeting)?(?:(?=:)| (?:has )?(?:agreed|decided|discussed|approved|resolved))",
)
_NOT_YET = re.compile(r"(?:\b(?:be|get|not|never)|n't)(?: yet| been)* $", re.IGNORECASE)
_MAX_THANKS_LENGTH = 120


def ending(comment: str) -> Ending | None:
    """Return how the comment says that the thread is over, unless it also says that something is left."""
    stated = [sentence for sentence in sentences(comment) if not sentence.said.endswith("?")]
    for kind, wording in _ENDINGS.items():
        for sentence in stated:
            if (match := wording.search(sentence.said)) and _asserted(match):
                return None if objection(comment) else Ending(kind, sentence.shown)
    return None


def objection(comment: str) -> str | None:
    """Return the sentence that says that the problem, or a part of it, is still there."""
    for sentence in sentences(comment):
        said = _REOPEN.sub("", sentence.said) if _CONDITION.search(sentence.said) else sentence.said
        match = _UNFINISHED.search(said)
        if match and not said.endswith("?") and not _CONDITION.search(said, 0, match.start()):
            return sentence.shown
    return None


def request(comment: str, kind: str, author: str | None, replying_to_author: bool) -> str | None:
    """Return the sentence that asks the thread's author for something, rather than a colleague or the group."""
    for sentence, addressed in _addressed(comment):
        if addressed and (author or "").casefold() not in addressed:
            continue
        asks = _REQUEST[kind].search(sentence.said)
        if asks and not _CONDITION.search(sentence.said, 0, asks.start()) and not _INVITATION.search(sentence.said):
            return sentence.shown
        question = kind == "issue" and sentence.said.endswith("?") and not _INVITATION.search(sentence.said)
        if question and (addressed or (replying_to_author and _QUESTION.search(sentence.said))):
            return sentence.shown
    return None


def is_thanks(comment: str) -> bool:
    said = " ".join(sentence.said for sentence in sentences(comment))
    return len(said) <= _MAX_THANKS_LENGTH and "?" not in said and bool(_THANKS.search(said) and not _BUT.search(said))


def is_minutes(comment: str) -> bool:
    if not re.search(rf"\b{_CALL}\b", comment, re.IGNORECASE):  # spares the agenda page most of its parsing
        return False
    matches = filter(None, (_MINUTES.search(sentence.said) for sentence in sentences(comment)))
    return any(not _NOT_YET.search(match.string[: match.start()]) for match in matches)


def _asserted(match: re.Match[str]) -> bool:
    """Return whether the words are stated as a fact: not denied, wished for, or under a condition."""
    before = _CLAUSE_END.split(match.string[: match.start()])[-1]
    after = _CLAUSE_END.split(_REOPEN.sub("", match.string[match.end() :]))[0]
    return not (_DENIAL.search(before.rpartition(",")[2]) or _CONDITION.search(before) or _CONDITION.search(after))


def _addressed(comment: str) -> Iterator[tuple[Sentence, set[str]]]:
    """Yield each sentence with whom it is for: those it mentions, or else those who were mentioned last."""
    addressed: set[str] = set()
    for sentence in sentences(comment):
        addressed = {login.casefold() for login in _MENTION.findall(sentence.said)} or addressed
        yield sentence, addressed
