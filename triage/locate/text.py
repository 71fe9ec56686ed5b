"""Evidence: the words that a report shares with the docs, by BM25 at several scales."""

from collections import Counter
from math import log

import numpy as np

from triage.doctree.index import Index
from triage.doctree.markup import WORD, unmarked
from triage.doctree.postings import Scores, pairs_of, terms_of, whole_terms_of
from triage.locate.report import Report

MOST_TERMS = 300
WORDS_SHOWN = 4


def scores(report: Report, index: Index) -> Scores:
    title, prose, code = (_query(terms_of(text)) for text in (report.title, report.prose, report.code))
    pairs = _query(pairs_of(report.title) + pairs_of(report.prose))
    prose = prose or title
    weighed = (
        (2.5, index.headings.bm25(title)[index.section]),
        (2, index.text.bm25(title, index.section)),
        (3, index.text.bm25(prose)),
        (4, index.text.bm25(prose, index.stretch)),
        (3, index.text.bm25(prose, index.file)),
        (3, index.text.bm25(pairs)),
        (1.5, index.text.bm25(code, index.stretch)),
    )
    return sum((weight * found / max(found.max(), 1) for weight, found in weighed), np.zeros(index.size))


def shared_words(report: Report, source: str, index: Index) -> list[str]:
    """The rarest of the report's words that a passage has too."""
    held = set(terms_of(unmarked(source)))
    words = {
        terms[0]: word for word in WORD.findall(f"{report.code}\n{report.text}") if (terms := whole_terms_of(word))
    }
    shared = sorted((term for term in words if term in held and len(words[term]) > 2), key=index.text.frequency)
    return [words[term] for term in shared[:WORDS_SHOWN]]


def _query(terms: list[int]) -> dict[int, float]:
    return {term: 1 + log(count) for term, count in Counter(terms).most_common(MOST_TERMS)}
