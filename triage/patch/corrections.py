"""Read what a text says should stand in place of what."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from triage.locate.issue_parts import MAX_CHARACTERS

MAX_CORRECTIONS = 20
MAX_DISTANCE = 500  # characters between a quotation and the "it should be" that refers to it
MAX_DROPPED_WORDS = 3
MIN_LIKENESS = 75  # percent, where the text's form alone does not show that it is a correction
MIN_PASSAGE_LIKENESS = 60

_QUOTED = r"`[^`\n]{1,300}+`|\"[^\"\n]{1,300}+\"|“[^”\n]{1,300}+”|(?<!\w)['‘][^'’\n]{1,300}+['’](?!\w)"
_TERM = rf"{_QUOTED}|(?<![\w`/.:-])\w++(?:(?:::|-)\w++)*+"
# Without quotation marks, a word that another follows is a part of the sentence, as in "the size should be sized to".
_ENDS = r"(?:(?<=\W)(?!\w)|(?= (?:in|on|at|under|and|here|not|instead|rather|is|typo)\b| ?[^\w ]|\Z))"
_WRONG, _RIGHT = rf"(?P<wrong>{_TERM})", rf"(?P<right>{_TERM}){_ENDS}"
_SURELY = r"(?:(?:probably|presumably|likely|surely|really|actually|just|simply|instead|rather|clearly|perhaps) )?"
_SHOULD = rf"{_SURELY}(?:should|must|ought to|needs to|has to|(?:is|was) (?:meant|supposed|intended) to) {_SURELY}"
_CHANGED = r"(?:(?:changed|corrected|renamed|updated) to|replaced (?:by|with)|spel(?:t|led)|(?:written|read)(?: as)?)"
_BE = rf"(?:be {_CHANGED}|have been|be|read|say|have|use)"
_I_THINK = r"(?:(?:I|we) (?:think|believe|guess|assume|suspect) (?:that )?)?"
_WHICH = rf"(?:(?:which|that|but|and|where|when|whereas) )?{_I_THINK}(?:it |this )?"
_SHOULD_BE = rf"{_SHOULD}{_BE}:? {_SURELY}"
_INSTEAD_OF = r"(?:instead of|rather than|in place of)"
_NOT = rf",? (?:{_INSTEAD_OF}|(?:and )?not)"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.MULTILINE)
    for form in (
        rf"{_WRONG}[,;]? {_WHICH}{_SHOULD_BE}{_RIGHT}",
        rf"{_WRONG} (?:in|on|under|at) [^.,;`\"“\n]{{1,60}}? {_SHOULD_BE}{_RIGHT}",
        rf"{_WRONG} ?(?:-{{1,2}}> |=> |→ ?){_RIGHT}",
        rf"{_WRONG} (?:is|looks like|must be) {_SURELY}a (?:typo|misspelling|misprint) (?:for|of) {_RIGHT}",
        rf"{_RIGHT} is (?:misspel(?:t|led)|mistyped|(?:wrongly|incorrectly) \w+)(?: as)? {_WRONG}",
        rf"\b(?:replace|change|correct) {_WRONG} (?:with|by|to) {_RIGHT}",
        rf"\b(?:says|reads|has|uses|writes|gives|lists|calls|names|mentions|refers to|typo:) {_WRONG}{_NOT} {_RIGHT}",
        rf"{_WRONG} is (?:used|written|given) {_INSTEAD_OF} {_RIGHT}",
        rf"{_SHOULD_BE}{_RIGHT}{_NOT} {_WRONG}",
        rf"{_INSTEAD_OF} {_WRONG},? {_WHICH}{_SHOULD_BE}{_RIGHT}",
        rf"\b(?:should|shouldn't) {_WRONG} (?:not )?be {_RIGHT}",
        r"(?<![\w/])s/(?P<wrong>[\w -]{1,100}+)/(?P<right>[\w -]{1,100}+(?=/)|[\w-]{1,100}+$)",
    )
]
_MEANT = r"\b(?:did you mean|you (?:probably )?meant?|the (?:correct|right) \w+ is):? "
_IT_SHOULD_BE = re.compile(
    rf"(?:{_SHOULD_BE}|\b(?:should|shouldn't) (?:it|this|that) (?:be|read|say) |{_MEANT})(?P<right>{_QUOTED})",
    re.IGNORECASE,
)
_BLOCK = re.compile(r"^ {0,3}```(\w*+)[^\n]*+\n(.*?)^ {0,3}```|((?:^ {0,3}>[^\n]*+\n?)++)", re.DOTALL | re.MULTILINE)
_BLOCK_QUOTATION = re.compile(r"«[^«»\n]*+»")
_LEADS_TO_RIGHT = re.compile(
    rf"(?:{_SHOULD}{_BE}|(?:change|correct|replace) (?:it|this) (?:to|with)|{_MEANT}?"
    r"|\A\W*+(?:to|with|new|(?:suggested|proposed|corrected)(?: \w+)?))\W*+\Z",
    re.IGNORECASE,
)
_NO_ORDER = re.compile(r"\b(?:don't|do not|doesn't|not|never|if|whether|unless|workaround|tried)\b", re.IGNORECASE)
_MORE_WORDINGS = re.compile(r",? (?:(?:or|and) (?:maybe |perhaps )?(?P<next>[`\"“'])|or (?:something|similar))")
_QUESTION_END = re.compile(r"[^.!?\n]{0,200}+\?")
_STRESSED = re.compile(
    r"(?P<code>`[^`\n]++`)"
    r"|(?:(?<![\w*])|(?=\*\*\w++\*\*))(?P<stars>\*\*|\*(?=\w[\w ]*+\*(?!\w)))(?P<words>[^\s*][^*\n]*+)(?<=\S)(?P=stars)"
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Correction(NamedTuple):
    wrong: str
    right: str

    @property
    def is_slight(self) -> bool:
        """Whether the two are so alike that one is plainly a slip for the other."""
        return _likeness(self.wrong, self.right) >= MIN_LIKENESS


def corrections_in(markdown: str) -> list[Correction]:
    """Return the corrections that the text asks for. Words for which it offers two wordings are left out."""
    text = _HIDDEN.sub("", markdown[:MAX_CHARACTERS].removeprefix("\ufeff").replace("\r\n", "\n"))
    prose = _STRESSED.sub(lambda match: match["code"] or match["words"], _BLOCK.sub(_as_quotation, text))
    prose = re.sub(r"[ \t]*+\n(?![\n*-])[ \t]*+|[ \t]++", " ", prose)
    pairs = (*_in_blocks(text), *_in_sentences(prose))
    found = list(dict.fromkeys(pair for pair in pairs if pair.wrong and pair.wrong.split() != pair.right.split()))
    wrongs = [pair.wrong for pair in found]
    return [pair for pair in found if wrongs.count(pair.wrong) == 1 and pair[::-1] not in found][:MAX_CORRECTIONS]


def _in_sentences(prose: str) -> Iterator[Correction]:
    spoken = _BLOCK_QUOTATION.sub(lambda block: "\n" * len(block[0]), prose)
    stated = [match for form in _FORMS for match in form.finditer(spoken) if _is_order(spoken, match)]
    answered = set()
    for match in stated:
        pair = Correction(_unquoted(match["wrong"]), _unquoted(match["right"]))
        is_quoted = (pair.wrong != match["wrong"] and pair.right != match["right"]) or match[0].startswith("s/")
        is_question = _QUESTION_END.match(spoken, match.end())
        if pair.is_slight or (is_quoted and not is_question):
            answered.add(match.start("right"))
            yield from _as_meant(pair)
    for match in _IT_SHOULD_BE.finditer(spoken):
        if match.start("right") not in answered and _is_order(spoken, match):
            before = prose[max(match.start() - MAX_DISTANCE, 0) : match.start()]
            quotations = [_unquoted(words[0]) for words in re.finditer(f"{_BLOCK_QUOTATION.pattern}|{_QUOTED}", before)]
            yield from _in_quotations(quotations, _unquoted(match["right"]))


def _as_meant(pair: Correction) -> list[Correction]:
    """A few words after a whole sentence are the part of it that changes, and commas may stand inside the marks."""
    wrong, right = pair
    if {wrong[-1:], right[-1:]} == {".", ","} and wrong[:-1] != right[:-1]:
        return [Correction(wrong[:-1], right[:-1])]
    if len(wrong.split()) - len(right.split()) > MAX_DROPPED_WORDS and _likeness(wrong, right) < MIN_PASSAGE_LIKENESS:
        return _in_quotations([wrong], right)
    return [pair]


def _in_quotations(quotations: list[str], right: str) -> list[Correction]:
    """Find what "it" is: the one quotation that resembles the right words, or else the one stretch of a quotation."""
    alike = {
        Correction(wrong, right) for wrong in quotations if _likeness(wrong, right) >= MIN_LIKENESS and wrong != right
    }
    length = len(right.split())
    for size in (length, length - 1, length + 1):  # a word may be missing or too many
        if not alike and length and size and right not in " ".join(quotations):
            alike = {
                Correction(quotation, quotation[:start] + right + quotation[end:])
                for quotation in quotations
                for start, end in _stretches(quotation, size)
                if _likeness(quotation[start:end], right) >= MIN_LIKENESS and _share_ends(quotation[start:end], right)
            }
    return list(alike) if len(alike) == 1 else []


def _share_ends(stretch: str, right: str) -> bool:
    """A stretch that begins or ends a word too early is alike too, but would lose that word."""
    old, new = stretch.lower().split(), right.lower().split()
    return all(_likeness(old[end], new[end]) >= MIN_PASSAGE_LIKENESS for end in (0, -1))


def _stretches(text: str, length: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each run of so many words."""
    words = list(re.finditer(r"\w++(?:(?:::|[-'’])\w++)*+", text))
    return ((first.start(), last.end()) for first, last in zip(words, words[length - 1 :], strict=False))


def _is_order(prose: str, match: re.Match[str]) -> bool:
    """Return False after a denial or a condition in the same clause, and before a second wording."""
    clause = re.split(r"[.;:!?]\s|\n", prose[max(match.start() - MAX_DISTANCE, 0) : match.start()])[-1]
    more = _MORE_WORDINGS.match(prose, match.end("right"))
    begins_next = more and more["next"] and any(form.match(prose, more.start("next")) for form in _FORMS)
    return not (_NO_ORDER.search(re.sub(_QUOTED, "", clause)) or (more and not begins_next))


def _in_blocks(text: str) -> Iterator[Correction]:
    """Read a diff, and a quotation or a code block that "should be" the next one."""
    last, last_end = "", 0
    for block in _BLOCK.finditer(text):
        words, between = _words_in(block), text[last_end : block.start()]
        if block[1] in ("diff", "patch"):
            for run in re.finditer(r"(?m)((?:^-(?!--).*+\n)++)((?:^\+.*+\n?)++)", words):
                yield Correction(*(dedent(re.sub(r"(?m)^[-+]", "", side)).strip() for side in run.groups()))
        elif len(between) <= MAX_DISTANCE and _LEADS_TO_RIGHT.search(between):
            yield from [Correction(last, words)] * (_likeness(last, words) >= MIN_PASSAGE_LIKENESS)
        last, last_end = words, block.end()


def _words_in(block: re.Match[str]) -> str:
    """A quotation's line ends are those of the reporter's window, and mean nothing."""
    return dedent(block[2]).strip() if block[2] else " ".join(re.sub(r"(?m)^[ >]+", "", block[3] or "").split())


def _as_quotation(block: re.Match[str]) -> str:
    """Put a block on one line, between marks of our own, so that a later "it should be" can refer to it."""
    return f"\n\n«{' '.join(re.sub('[«»]', '', _words_in(block)).split())}»\n\n"


def _likeness(one: str, other: str) -> float:
    return ratio(one.lower(), other.lower())


def _unquoted(term: str) -> str:
    return term[1:-1].strip() if term[0] in "`\"“'‘«" else term
