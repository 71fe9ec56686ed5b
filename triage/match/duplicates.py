"""Whether two issues' titles report the same fault."""

from math import sqrt

from triage.doctree.inverted_index import terms_of, whole_terms_of
from triage.doctree.parsers.outline import looks_like_code
from triage.locate.shared_words import TALK
from triage.tokenizer import words

# How alike two titles must be: alone, with a passage in common, and with a quotation in common.
MIN_LIKENESS, MIN_LIKENESS_IN_PLACE, MIN_LIKENESS_IN_QUOTE = 0.8, 0.55, 0.25
MIN_SUBJECT_WORDS = 2
# Words for a kind of fault. Two "broken links" are seldom the same link.
FAULTS = frozenset(
    terms_of(
        """404 bad broken bug dead error fail formatting grammar hyperlink inconsistent invalid link minor misleading
        mistake misspelled not obsolete old outdated problem request several small some spelling stale update url
        various website work"""
    )
)
_KINDS_OF_FAULT = [
    set(terms_of(kind))
    for kind in ("404 dead hyperlink link url", "grammar misspelled spelling typo", "obsolete old outdated stale")
]


def subject_of(title: str) -> set[int]:
    """Return the terms that say what a title is about."""
    return set(whole_terms_of(title)) - TALK - FAULTS


def title_likeness(one: str, other: str, section: str = "") -> float:
    """Return a number from 0 to 1. The words of a section that both are about say nothing more."""
    ours, theirs = _names(one), _names(other)
    if ours - theirs and theirs - ours:
        return 0  # the same fault in two functions, or in two versions
    our_faults, their_faults = _faults(one), _faults(other)
    if our_faults and their_faults and not our_faults & their_faults:
        return 0  # a dead link and a typo on one page
    topic = subject_of(section)
    first, second = subject_of(one) - topic, subject_of(other) - topic
    return len(first & second) / sqrt(max(len(first), MIN_SUBJECT_WORDS) * max(len(second), MIN_SUBJECT_WORDS))


def _faults(title: str) -> set[int]:
    terms = set(whole_terms_of(title))
    return {number for number, kind in enumerate(_KINDS_OF_FAULT) if terms & kind}


def _names(title: str) -> set[str]:
    names = (word.rpartition("::")[2] for word in words(title) if looks_like_code(word) or word.isdigit())
    return {name.casefold() for name in names}
