"""Evidence: the words that a report shares with the docs, by BM25 at several scales."""

import re
from collections import Counter
from math import log

import numpy as np

from triage.doctree.index import Index
from triage.doctree.inverted_index import Scores, pairs_of, terms_of, whole_terms_of
from triage.locate.issue_parts import Report
from triage.plain_text import WORD, without_markup

MAX_TERMS = 300
MAX_SENTENCES = 30
TELLING_SENTENCE = 8  # pairs of words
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
_SENTENCE_END = re.compile(r"(?<=[.:?!])\s+|\n")


def scores(report: Report, index: Index) -> Scores:
    words = _query(f"{report.title}\n{report.text}")
    pairs = dict.fromkeys(pairs_of(report.text)[: 2 * MAX_TERMS], 1.0)
    rankings = (
        (2.5, index.headings.bm25(_query(report.title))[index.section]),
        (3.5, index.text.bm25(words)),
        (4.5, index.text.bm25(words, index.stretch)),
        (2.5, index.text.bm25(words, index.file)),
        (2.0, index.text.bm25(pairs)),
        (2.0, index.text.bm25(_query(report.code), index.stretch)),
    )
    total = 3 * _paraphrase_scores(report, index) - 0.4 * np.log1p(
        index.text.lengths
    )  # a long block matches much by chance
    return sum((weight * found / max(found.max(), 1) for weight, found in rankings), total)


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


def _paraphrase_scores(report: Report, index: Index) -> Scores:
    """Return how fully each block holds any one of the report's sentences. People often retell instead of quoting."""
    best = np.zeros(index.size)
    sentences = [(text, pairs) for text in _SENTENCE_END.split(report.text) if len(pairs := pairs_of(text)) > 2]
    for text, pairs in sentences[:MAX_SENTENCES]:
        held = index.text.coverage([*(set(whole_terms_of(text)) - TALK), *pairs][:MAX_TERMS])
        np.maximum(best, held * min(len(pairs) / TELLING_SENTENCE, 1), out=best)
    return best
