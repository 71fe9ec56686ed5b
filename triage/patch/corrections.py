"""Read what a text says should stand in place of what."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from triage.locate.issue_parts import MAX_CHARACTERS

MAX_CORRECTIONS = 20
MAX_DISTANCE = 300  # characters between a quotation and the "it should be" that refers to it
MIN_LIKENESS = 75  # percent, where the text's form alone does not show that it is a correction
MIN_PASSAGE_LIKENESS = 60

_QUOTED = r"`[^`\n]{1,300}+`|\"[^\"\n]{1,300}+\"|“[^”\n]{1,300}+”|(?<!\w)['‘][^'’\n]{1,300}+['’](?!\w)"
_TERM = rf"{_QUOTED}|(?<![\w`/.:-])\w++(?:(?:::|-)\w++)*+"
_WRONG, _RIGHT = rf"(?P<wrong>{_TERM})", rf"(?P<right>{_TERM})"
_SURELY = r"(?:(?:probably|presumably|likely|surely|really|actually|just|simply|instead|rather|clearly) )?"
_SHOULD = rf"{_SURELY}(?:should|must|ought to|needs to|is meant to|was meant to|is supposed to) {_SURELY}"
_CHANGED = r"(?:(?:changed|corrected|renamed) to|replaced (?:by|with)|spel(?:t|led)|written(?: as)?)"
_BE = rf"(?:be {_CHANGED}|be|read|say|have|use)"
_WHICH = r"(?:(?:which|that|but|and|where|when) (?:it |this )?|I (?:think|believe) )?"
_SHOULD_BE = rf"{_SHOULD}{_BE}:? {_SURELY}"
_NOT = r",? (?:instead of|rather than|in place of|(?:and )?not)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_WRONG}[,;]? {_WHICH}{_SHOULD_BE}{_RIGHT}",
        rf"{_WRONG} (?:in|on|under|at) [^.,;`\"“\n]{{1,60}}? {_SHOULD_BE}{_RIGHT}",
        rf"{_WRONG} (?:-{{1,2}}>|=>|→) {_RIGHT}",
        rf"{_WRONG} (?:is|looks like|must be) (?:probably )?a (?:typo|misspelling|misprint) (?:for|of) {_RIGHT}",
        rf"{_RIGHT} is (?:misspel(?:t|led)|mistyped|(?:wrongly|incorrectly) \w+)(?: as)? {_WRONG}",
        rf"\b(?:replace|change|correct) {_WRONG} (?:with|by|to) {_RIGHT}",
        rf"\b(?:says|reads|has|uses|writes|gives|lists|calls|names|typo:) {_WRONG}{_NOT} {_RIGHT}",
        rf"{_SHOULD_BE}{_RIGHT}{_NOT} {_WRONG}",
        rf"\b(?:should|shouldn't) {_WRONG} be {_RIGHT}",
        r"(?<![\w/])s/(?P<wrong>[\w -]{1,100}+)/(?P<right>[\w -]{1,100}+)/",
    )
]
_IT_SHOULD_BE = re.compile(
    rf"(?:{_SHOULD_BE}|\b(?:should|shouldn't) (?:it|this|that) (?:be|read|say) |\bthe (?:correct|right) \w+ is )"
    rf"(?P<right>{_QUOTED})",
    re.IGNORECASE,
)
_BLOCK = re.compile(r"^ {0,3}```(\w*+)[^\n]*+\n(.*?)^ {0,3}```|((?:^ {0,3}>[^\n]*+\n?)++)", re.DOTALL | re.MULTILINE)
_LEADS_TO_RIGHT = re.compile(rf"(?:{_SHOULD}{_BE}|(?:change|correct|replace) (?:it|this) (?:to|with))\W*+\Z", re.I)
_NO_ORDER = re.compile(r"\b(?:don't|do not|doesn't|not|never|if|whether|unless|workaround|tried)\b", re.IGNORECASE)
_QUESTION_END = re.compile(r"[^.!?\n]{0,200}+\?")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Correction(NamedTuple):
    wrong: str
    right: str


def corrections_in(markdown: str) -> list[Correction]:
    """Return the corrections that the text asks for. Words for which it offers two wordings are left out."""
    text = _HIDDEN.sub("", markdown[:MAX_CHARACTERS].removeprefix("\ufeff").replace("\r\n", "\n"))
    prose = re.sub(r"[ \t]*+\n(?![\n*-])[ \t]*+|[ \t]++", " ", _BLOCK.sub("\n\n", text).replace("**", ""))
    pairs = (*_in_blocks(text), *_in_sentences(prose))
    found = list(dict.fromkeys(pair for pair in pairs if pair.wrong and pair.wrong.split() != pair.right.split()))
    wrongs = [pair.wrong for pair in found]
    return [pair for pair in found if wrongs.count(pair.wrong) == 1][:MAX_CORRECTIONS]


def _in_sentences(prose: str) -> Iterator[Correction]:
    answered = set()
    for match in (match for form in _FORMS for match in form.finditer(prose)):
        pair = Correction(_unquoted(match["wrong"]), _unquoted(match["right"]))
        is_quoted = (pair.wrong != match["wrong"] and pair.right != match["right"]) or match[0].startswith("s/")
        is_question = _QUESTION_END.match(prose, match.end())
        if _is_order(prose, match) and (_likeness(*pair) >= MIN_LIKENESS or (is_quoted and not is_question)):
            answered.add(match.start("right"))
            yield pair
    for match in _IT_SHOULD_BE.finditer(prose):
        if match.start("right") not in answered and _is_order(prose, match):
            right, before = _unquoted(match["right"]), prose[max(match.start() - MAX_DISTANCE, 0) : match.start()]
            quoted = [_unquoted(words) for words in re.findall(_QUOTED, before)]
            if (
                len(alike := {wrong for wrong in quoted if _likeness(wrong, right) >= MIN_LIKENESS and wrong != right})
                == 1
            ):
                yield Correction(alike.pop(), right)


def _is_order(prose: str, match: re.Match[str]) -> bool:
    """Return False after a denial or a condition in the same clause, and before a second choice."""
    clause = re.split(r"[.;:!?]\s|\n", prose[max(match.start() - MAX_DISTANCE, 0) : match.start()])[-1]
    has_choice = match.end("right") == match.end() and re.match(r",? or [`\"“']", prose[match.end() : match.end() + 6])
    return not (_NO_ORDER.search(re.sub(_QUOTED, "", clause)) or has_choice)


def _in_blocks(text: str) -> Iterator[Correction]:
    """Read a diff, and a quotation or a code block that "should be" the next one."""
    last, last_end = "", 0
    for block in _BLOCK.finditer(text):
        words = (block[2] or re.sub(r"(?m)^[ >]+", "", block[3] or "")).strip()
        between = text[last_end : block.start()]
        if block[1] in ("diff", "patch"):
            for run in re.finditer(r"(?m)((?:^-(?!--).*+\n)++)((?:^\+.*+\n?)++)", words):
                yield Correction(*(re.sub(r"(?m)^[-+]", "", side).strip() for side in run.groups()))
        elif len(between) <= MAX_DISTANCE and _LEADS_TO_RIGHT.search(between):
            yield from [Correction(last, words)] * (_likeness(last, words) >= MIN_PASSAGE_LIKENESS)
        last, last_end = words, block.end()


def _likeness(one: str, other: str) -> float:
    return ratio(one.lower(), other.lower())


def _unquoted(term: str) -> str:
    return term[1:-1].strip() if term[0] in "`\"“'‘" else term
