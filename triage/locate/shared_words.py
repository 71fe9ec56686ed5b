"""Evidence: the words that a report shares with the docs, at several scales."""

from collections import Counter
from math import log

import numpy as np

from triage.doctree.index import Index
from triage.doctree.inverted_index import Scale, Scores, pairs_of, terms_of, whole_terms_of
from triage.locate.issue_parts import Report
from triage.locate.symbols import names_in
from triage.plain_text import WORD, without_markup

MAX_TERMS = 300
NEARBY = 15  # lines
PART_SHARE, TALK_SHARE = 0.5, 0.2  # what part of an identifier counts for, and a word of TALK
# How people talk about docs, whatever the subject. These words are rare in the docs, which would make them telling.
TALK = frozenset(
    terms_of(
        """actually anything appears believe better clarification clarified clarify clear correct currently describe
        described description discussion doc docs document documentation documented e etc example find fix found g
        good however incorrect intended intent issue look maybe mean mention missing need nothing one page paragraph
        perhaps please PR probably question really related revision say section see seem sentence something spec
        specification states still table text thanks though typo unclear way wording wrong yet"""
    )
)


def signals(report: Report, index: Index) -> dict[str, Scores]:
    words = _query(f"{report.title}\n{report.text}")
    scales = (
        Scale(index.file, 0.3, 500),
        Scale(index.section, 0.6, 100),
        Scale(index.stretch, 1.0, 100),
        Scale(np.arange(index.size), 1.0, 40),
    )
    file, section, stretch, block = index.text.likelihood(words, scales)
    best = max((file + section + stretch + block).max(), 1)
    names = whole_terms_of(" ".join(names_in(report.text, report)))[:MAX_TERMS]
    pairs = dict.fromkeys(pairs_of(report.text)[: 2 * MAX_TERMS], 1.0)
    return {
        "words_in_file_and_section": (file + section) / best,
        "words_in_stretch": stretch / best,
        "words_in_block": block / best,
        "words_bm25": np.sqrt(index.text.bm25(words)),  # not a share of the best, so a faint match stays faint
        "words_in_heading": _share_of_best(index.headings.bm25(words))[index.section],
        "pairs_of_words": _share_of_best(index.text.bm25(pairs)) ** 2,
        "words_of_code": _share_of_best(index.text.bm25(_query(report.code))),
        "symbols_nearby": _share_of_best(index.text.nearby(names, index.file << 32 | index.start, NEARBY)),
    }


def shared_words(report: Report, source: str, index: Index) -> list[str]:
    """Return the report's uncommon words that a passage has too, the rarest first."""
    held = set(terms_of(without_markup(source))) - TALK
    words = WORD.findall(f"{report.code}\n{report.text}")
    spelt = {terms[0]: word for word in words if len(word) > 2 and (terms := whole_terms_of(word))}
    return [spelt[term] for term in sorted(spelt.keys() & held, key=lambda term: (index.text.frequency(term), term))]


def _query(text: str) -> dict[int, float]:
    whole = set(whole_terms_of(text))
    return {
        term: (1 + log(count)) * (1 if term in whole else PART_SHARE) * (TALK_SHARE if term in TALK else 1)
        for term, count in Counter(terms_of(text)).most_common(MAX_TERMS)
    }


def _share_of_best(scores: Scores) -> Scores:
    return scores / max(float(scores.max()), 1)
