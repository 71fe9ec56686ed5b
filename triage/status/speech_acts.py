"""What a comment does, from what the model makes of its sentences. English only."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from triage.sentences import Sentence, sentences
from triage.status.model import Act, shipped_model

MAX_SENTENCES = 40  # of a longer comment, the start and the end are read
MAX_CLAUSES = 6
MAX_BRIEF_SENTENCES = 3
LONG_COMMENT_MARGIN = 0.15
MIN_CHANCE = 0.5
MIN_EXPECTED_ENDING_CHANCE = 0.4  # in a thread that is closed, or beside the reporter's thanks
MIN_DOUBT = 0.35  # of an objection, that cancels an ending in the same comment
MIN_DEFERRAL_CHANCE = 0.75  # it takes an issue out of the queue
MIN_ENDING_CHANCE = 0.55  # a wrong `can_close` costs more than a missed one
# Of several endings in one comment, the first here is the one that counts.
ENDINGS = (Act.DUPLICATE, Act.STALE, Act.REFUSES, Act.FIXED, Act.WORKS, Act.SETTLES, Act.CLOSES)
_EXPLICIT_ENDINGS = (Act.DUPLICATE, Act.STALE, Act.CLOSES)
_MENTION = re.compile(r"(?<![\w`])@([\w-]+(?:/[\w-]+)?)")
_CLAUSE_END = re.compile(r"[;,]? (?:and|so|as|since|because|which|where) |[;,] | [-–—]+ ")
_HEDGE = re.compile(r"\b(?:if|once|when|until|unless|but)\b", re.IGNORECASE)  # its clauses do not stand alone
_MAX_THANKS_LENGTH = 120


class Statement(NamedTuple):
    """A sentence of a comment, and how likely it is to do each act."""

    sentence: Sentence
    chances: dict[Act, float]
    addressed: frozenset[str]  # the logins that it mentions, or else those that were mentioned last

    @property
    def is_question(self) -> bool:
        return self.sentence.said.endswith("?")

    def is_for(self, login: str | None) -> bool:
        return not self.addressed or (login or "").casefold() in self.addressed

    def chance(self, *acts: Act) -> float:
        return sum(self.chances[act] for act in acts)

    def does(self, *acts: Act) -> bool:
        return self.chance(*acts) >= MIN_CHANCE


class Ending(NamedTuple):
    act: Act
    words: str


@lru_cache(maxsize=256)
def statements(comment: str) -> tuple[Statement, ...]:
    read = sentences(comment)
    if len(read) > MAX_SENTENCES:
        read = read[: MAX_SENTENCES // 2] + read[-MAX_SENTENCES // 2 :]
    found, addressed = [], frozenset[str]()
    for sentence in read:
        addressed = frozenset(login.casefold() for login in _MENTION.findall(sentence.said)) or addressed
        found.append(Statement(sentence, _chances(sentence.said), addressed))
    return tuple(found)


def _chances(said: str) -> dict[Act, float]:
    """A long sentence drowns its few telling words, so one that seems to do nothing is read again by its clauses."""
    whole = shipped_model().chances(said)
    if max(whole, key=whole.__getitem__) is not Act.OTHER or said.endswith("?") or _HEDGE.search(said):
        return whole
    clauses = [clause for clause in _CLAUSE_END.split(said)[:MAX_CLAUSES] if " " in clause]
    telling = min(map(shipped_model().chances, clauses), key=lambda chances: chances[Act.OTHER], default=whole)
    return {act: (whole[act] + telling[act]) / 2 for act in Act}


def words_that(act: Act, comment: str, min_chance: float = MIN_CHANCE) -> str | None:
    """Return the first sentence of the comment that does this act, other than as a question."""
    stated = (each for each in statements(comment) if not each.is_question)
    return next((each.sentence.shown for each in stated if each.chance(act) >= min_chance), None)


def ending(comment: str, among: Collection[Act] = ENDINGS, min_chance: float = MIN_ENDING_CHANCE) -> Ending | None:
    """Return how the comment says that the thread is over, unless it also says that something is left."""
    read = statements(comment)
    if len(read) > MAX_BRIEF_SENTENCES:  # each further sentence is another chance to be misread
        min_chance += LONG_COMMENT_MARGIN
    endings = [each for each in read if not each.is_question and each.chance(*among) >= min_chance]
    if not endings:
        return None
    later = read[read.index(endings[-1]) + 1 :]
    if any(each.does(*_EXPLICIT_ENDINGS) for each in endings):
        unfinished = any(each.does(Act.OBJECTS) for each in later)
    else:
        doubted = any(each.chance(Act.OBJECTS) >= MIN_DOUBT for each in read)
        unfinished = doubted or any(each.is_question or each.does(Act.ACCEPTS, Act.OBJECTS) for each in later)
    found = (Ending(max(among, key=each.chance), each.sentence.shown) for each in endings)
    return None if unfinished else min(found, key=lambda end: ENDINGS.index(end.act))


def request(comment: str, author: str | None, replying_to_author: bool) -> str | None:
    """Return the sentence that asks an issue's author for something, rather than a colleague or the group."""
    read = statements(comment)
    if any(each.does(*_EXPLICIT_ENDINGS) and not each.is_question for each in read):
        return None
    for each in read:
        if not each.is_for(author):
            continue
        if each.is_question and each.addressed:
            asks = not each.does(Act.ACCEPTS, Act.REFUSES)  # "would you send a patch?", "could you ask elsewhere?"
        else:
            asks = each.does(Act.ASKS) and (replying_to_author or not each.is_question)
        if asks:
            return each.sentence.shown
    return None


def carries_on(comment: str) -> bool:
    """Return whether the comment carries a thread on: it asks, objects or takes on work."""
    return any(each.is_question or each.does(Act.ASKS, Act.OBJECTS, Act.ACCEPTS) for each in statements(comment))


def is_thanks(comment: str) -> bool:
    """Return whether the comment is a short word of thanks or agreement, and no more."""
    read = statements(comment)
    brief = sum(len(each.sentence.said) for each in read) <= _MAX_THANKS_LENGTH
    return brief and any(each.does(Act.THANKS, *ENDINGS) for each in read) and not carries_on(comment)
