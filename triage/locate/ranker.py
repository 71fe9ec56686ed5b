"""The odds that each block is at fault: a weighted sum of signals. `benchmarks.locate_weights` fits the weights."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from triage.doctree.index import Index
from triage.doctree.inverted_index import Scores
from triage.locate import published_links, quotes, shared_words, source_links, symbols, titles, which_spec
from triage.locate.clues import Clue, Search, clue_scores
from triage.locate.issue_parts import Report

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
SHORT_SECTION = 40  # lines
CLUE_FINDERS = {
    "link_to_source": source_links.link_clues,
    "file_named": source_links.name_clues,
    "link_to_page": published_links.page_clues,
    "link_to_anchor": published_links.anchor_clues,
    "subject_defined": symbols.subject_clues,
    "symbol_defined": symbols.symbol_clues,
    "number_named": titles.number_clues,
    "heading_named": titles.title_clues,
}


class ReportEvidence(NamedTuple):
    signals: dict[str, Scores]  # a value for each block; a signal that is left out is 0 for all
    clues: list[tuple[str, Clue]]  # each with the name of its signal
    quotations: list[quotes.FoundQuotation]


def pointers(report: Report, search: Search) -> ReportEvidence:
    """Return what a text quotes, links to and names."""
    quotations = quotes.found_in(report, search.index)
    clues = {name: found for name, find in CLUE_FINDERS.items() if (found := list(find(report, search)))}
    signals = {name: clue_scores(search.index, found) for name, found in clues.items()}
    named = [(name, clue) for name, found in clues.items() for clue in found]
    return ReportEvidence(signals | quotes.signals(quotations, search.index), named, quotations)


def evidence_of(report: Report, search: Search) -> ReportEvidence:
    """Return a report's pointers together with its words, and with what is likely whatever it says."""
    found = pointers(report, search)
    more = shared_words.signals(report, search.index) | which_spec.signals(report, search) | _priors(search.index)
    return found._replace(signals=found.signals | more)


def weighted(signals: Mapping[str, Scores]) -> Scores:
    """Return each block's log odds."""
    return sum((WEIGHTS[name] * signal for name, signal in signals.items()), np.zeros(1))


def _priors(index: Index) -> dict[str, Scores]:
    is_short = np.bincount(index.section, index.end - index.start + 1) < SHORT_SECTION
    return {
        "change_log": index.is_history,  # it names everything, and is rarely at fault
        "short_section": is_short.astype(float)[index.section],
    }
