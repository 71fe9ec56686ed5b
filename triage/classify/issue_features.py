"""Clues for issues alone: what each sentence states, whether it asks, how it is phrased, and where links lead."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log1p

from triage.classify.feature_types import FACTS, MARKS, Clues, Feature
from triage.classify.statements import find_statements
from triage.classify.text import FILLER, words
from triage.classify.text_features import Reading, shared_among

FAULTS_DOCS = "complaint docs"  # a mark for a report that finds fault with our docs in so many words
MAX_LINKS = 20
STATEMENT_VALUE = 1.9
_SITE = re.compile(r"://(?:www\.)?(github\.com/[\w-]+/[\w.-]+/\w+|[\w.-]+)")
# A sentence keeps its shape when all other words are taken out, whatever it is about.
_COMMON = FILLER | {
    word.stem
    for word in words(
        "a_name one should can would could must may might will only what how whether where why other same each both "
        "every such them my our still without too about after since out like but however yet while instead rather "
        "need use add give make get take seem think mean expect find allow require support define describe list "
        "return call read change fail work missing wrong please nothing never "
        "spec specification documentation section table page text description example guide error type value version"
    )
}


def sentence_clues(title: Reading, body: Sequence[Reading]) -> Clues:
    readings = [title, *body]
    statements = list(_statement_clues(readings))
    faulting = [clue.says for clue in statements if clue.name == "states faults_docs"]
    return {
        "phrasing": [clue for reading in readings for clue in _phrasing(reading)],
        "mood": [
            Feature(f"{cue.name} {reading.utterance.is_question}", reading.says)
            for reading in readings
            for cue in reading.cues
        ],
        FACTS: statements,
        MARKS: [Feature(FAULTS_DOCS, reason) for reason in faulting[:1]],
    }


def link_clues(urls: Sequence[str]) -> Clues:
    """Return a clue for each site that is linked. On GitHub, that is a repository's files, issues or pull requests."""
    sites = (_SITE.search(url.casefold()) for url in urls[:MAX_LINKS])
    return {"links": [Feature(site[1], "") for site in sites if site]}


def _statement_clues(readings: Sequence[Reading]) -> Iterator[Feature]:
    reasons = defaultdict(list)
    for reading in readings:
        names_our_docs = any(cue.family == "subject" for cue in reading.cues)
        for family, name in find_statements(reading.utterance.text):
            if family == "subject" and not names_our_docs:
                continue
            reasons[f"states {name}"].append(reading.says)
            if family != "general":
                reasons[f"states family {family}"].append(reading.says)
    for name, some in reasons.items():
        yield from shared_among(name, some, STATEMENT_VALUE * log1p(len(some)))


def _phrasing(reading: Reading) -> Iterator[Feature]:
    stems = ["^", *(word.stem for word in reading.utterance.words if word.stem in _COMMON), "$"]
    for size in (2, 3):
        for start in range(len(stems) - size + 1):
            yield Feature(" ".join(stems[start : start + size]), reading.says)
