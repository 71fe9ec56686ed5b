"""Clues from the words of any thread."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from triage.classify.cue_phrases import Cue, find_cues
from triage.classify.feature_types import FACTS, Clues, Feature, OnTopic, Quote, count_features, quoted
from triage.classify.scope import links_to_owners_docs
from triage.classify.text import DOC_URL, FILLER, Prose, Utterance, Word, words
from triage.sources import Source

NEAR = 5  # words
MAX_VENDOR_DISTANCE = 3  # words between a vendor's name and a word for its docs
DETERMINERS = ("the", "this", "our", "your")
MIN_ENGLISH_SHARE = 0.1  # of words such as "the"
MIN_WORDS_FOR_LANGUAGE = 10
MIN_QUOTED_WORDS = 4  # a shorter sentence without a cue, such as "See title.", would convince nobody


class Reading(NamedTuple):
    """A sentence with its cues, and the reason that quotes it."""

    utterance: Utterance
    cues: list[Cue]
    says: str


def reading_of(utterance: Utterance, source: Source, whole_title: str = "") -> Reading:
    """Read a sentence, or else a title, which is quoted with its tags."""
    verb = "asks" if utterance.is_question else "says"
    cues = _without_others_docs(utterance.words, source)
    if whole_title:
        return Reading(utterance, cues, Quote(f"the title {verb} “{whole_title}”"))
    is_telling = cues or len(utterance.words) >= MIN_QUOTED_WORDS
    return Reading(utterance, cues, Quote(f"{verb} “{utterance.text}”") if is_telling else "")


def wording_clues(prose: Prose, title: Reading, body: Sequence[Reading], source: Source, has_files: bool) -> Clues:
    tags = [word for tag in prose.tags for word in words(tag)]
    facts = [*_title_cues(title), *_tag_cues(tags), *_body_cues(body), *_form(prose, title, body, source)]
    if not has_files:  # which say far better whether the docs are the subject
        facts += [*_complaints([title]), *_complaints(body), *(() if source.docs_only else _silence(facts, prose))]
    return {
        "title": [*_terms(title), *_opening(title), *_tags(prose.tags)],
        "letters": list(_letters(title)),
        "body": [term for reading in (title, *body) for term in _terms(reading)],
        FACTS: facts,
    }


def shared_among(name: str, reasons: Sequence[str], value: float) -> Iterator[Feature]:
    """Yield one clue in equal shares, so that each sentence that gave it gets a part of its weight."""
    for reason in reasons:
        yield Feature(name, reason, value / len(reasons))


def _without_others_docs(text: list[Word], source: Source) -> list[Cue]:
    """Return the cues but for the words for another vendor's docs, as in "the CUDA programming guide"."""
    cues, ours = list(find_cues(text)), f"{source.repo} {source.project}".casefold()
    vendors = [cue.start for cue in cues if cue.name == "vendor" and cue.written.casefold() not in ours]
    new_phrase = {*DETERMINERS, source.project.casefold()}  # as in "unlike CUDA, the guide"

    def is_theirs(cue: Cue, vendor: int) -> bool:
        between = {word.written.casefold() for word in text[vendor + 1 : cue.start + 1]}
        return 0 < cue.start - vendor <= MAX_VENDOR_DISTANCE and not between & new_phrase

    return [cue for cue in cues if cue.family != "subject" or not any(is_theirs(cue, vendor) for vendor in vendors)]


def _terms(reading: Reading) -> Iterator[Feature]:
    stems = [word.stem for word in reading.utterance.words]
    for term in (*stems, *map(" ".join, pairwise(stems))):
        yield Feature(term, reading.says)


def _opening(title: Reading) -> Iterator[Feature]:
    for word in title.utterance.words[:1]:
        yield Feature(f"^{word.stem}", title.says)


def _tags(tags: list[str]) -> Iterator[Feature]:
    for tag in tags:
        yield Feature(f"[{tag.lower()}]", OnTopic(f"the title is tagged {quoted(tag)}"))


def _letters(title: Reading) -> Iterator[Feature]:
    for word in title.utterance.words:
        padded = f" {word.written.lower()[:30]} "
        for size in (3, 5):
            for start in range(len(padded) - size + 1):
                yield Feature(padded[start : start + size], title.says)


def _title_cues(title: Reading) -> Iterator[Feature]:
    """Yield the features of a title's cues. A title leads with its main point, so earlier cues count for more."""
    for name, first in _first_cues(title.cues).items():
        yield Feature(f"title {name}", title.says, 0.6 + 0.6 / (1 + first.start))
        yield Feature(f"cue {name}", title.says, 0.7)


def _tag_cues(tags: list[Word]) -> Iterator[Feature]:
    for name, first in _first_cues(find_cues(tags)).items():
        says = f"the title is tagged {quoted(first.written)}"
        yield Feature(f"tag {name}", OnTopic(says) if first.family == "subject" else says)


def _body_cues(body: Sequence[Reading]) -> Iterator[Feature]:
    """Yield the features of a body's cues. Each counts for less if it comes late, or is one of many."""
    reasons, strengths, position = defaultdict(list), defaultdict[str, float](float), 0
    for reading in body:
        for cue in reading.cues:
            for name in _names(cue):
                reasons[name].append(reading.says)
                strengths[name] += 1 / (1 + (position + cue.start) / 80)
        position += len(reading.utterance.words)
    scale = 2.5 / (8 + sum(len(reading.cues) for reading in body)) ** 0.4
    for name, strength in strengths.items():
        yield from shared_among(f"cue {name}", reasons[name], log1p(strength) * scale)


def _complaints(readings: Sequence[Reading]) -> Iterator[Feature]:
    """Yield the complaints next to a word for the docs, to tell "the guide is wrong" from "the result is wrong"."""
    near = {
        cue.family: reading.says
        for reading in readings
        for subject in reading.cues
        if subject.family == "subject"
        for cue in reading.cues
        if cue.family not in ("subject", "general") and abs(cue.start - subject.start) <= NEAR
    }
    for family, says in near.items():
        yield Feature(f"subject with {family}", says, 0.7)


def _silence(facts: list[Feature], prose: Prose) -> Iterator[Feature]:
    names = {clue.name for clue in facts}
    unread = "has too little English to go by" if _is_foreign(prose) else ""
    if not names & {"title family subject", "tag family subject"}:
        yield Feature("title silent", OnTopic(unread or "the title does not mention our docs"))
        if not names & {"cue docs", "cue docs_at_fault", "links to docs"}:
            yield Feature("silent", OnTopic(unread or "never mentions our docs"), 1.5)


def _is_foreign(prose: Prose) -> bool:
    """A few words in plain ASCII say nothing of their language."""
    said = [word for sentence in (prose.title, *prose.body) for word in sentence.words]
    can_tell = len(said) >= MIN_WORDS_FOR_LANGUAGE or not all(word.written.isascii() for word in said)
    return can_tell and sum(word.stem in FILLER for word in said) < MIN_ENGLISH_SHARE * len(said)


def _names(cue: Cue) -> tuple[str, ...]:
    """A cue counts under its own name, and again under its family's."""
    return (cue.name,) if cue.family == "general" else (cue.name, f"family {cue.family}")


def _first_cues(cues: Iterable[Cue]) -> dict[str, Cue]:
    first: dict[str, Cue] = {}
    for cue in cues:
        for name in _names(cue):
            first.setdefault(name, cue)
    return first


def _form(prose: Prose, title: Reading, body: Sequence[Reading], source: Source) -> Iterator[Feature]:
    if any(word.stem == "?" for word in prose.title.words):
        yield Feature("title asks", title.says)
    questions = [reading.says for reading in body if reading.utterance.is_question]
    yield from shared_among("body asks", questions, log1p(len(questions)))
    if prose.code:
        yield Feature("code", "", 0.7)
    if prose.quotes:
        yield Feature("quotes", "")
    if any(links_to_owners_docs(url, source) for url in prose.urls):
        yield Feature("links to docs", OnTopic("links to our docs"), 1.5)
    elif any(DOC_URL.search(url) for url in prose.urls):
        yield Feature("links to others' docs", "")
    for clue in count_features("words", sum(len(utterance.words) for utterance in prose.body) / 8, ""):
        yield clue._replace(value=clue.value / 2)
