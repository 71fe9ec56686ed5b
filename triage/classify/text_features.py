"""Clues from what a thread says."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import log1p

from triage.classify.cue_phrases import Cue, find_cues
from triage.classify.feature_types import FACTS, Clues, Feature, OnTopic, count_features, quoted
from triage.classify.scope import links_to_docs
from triage.classify.text import DOC_URL, FILLER, Prose, Word, words
from triage.sources import Source

NEAR = 5  # words


def wording_clues(prose: Prose, source: Source, has_files: bool) -> Clues:
    tags = [word for tag in prose.tags for word in words(tag)]
    title, body = list(find_cues(prose.title)), list(find_cues(prose.body))
    facts = [*_title_cues(title, list(find_cues(tags))), *_body_cues(body), *_form(prose, source)]
    if not has_files:  # which say far better whether the docs are the subject
        facts += [*_complaints(title), *_complaints(body), *(() if source.docs_only else _silence(facts))]
    return {
        "title": [*_terms(prose.title, "the title says"), *_opening(prose.title), *_tags(prose.tags)],
        "letters": list(_letters(prose.title)),
        "body": list(_terms(prose.title, "the title says")) + list(_terms(prose.body, "says")),
        FACTS: facts,
    }


def _terms(text: list[Word], verb: str) -> Iterator[Feature]:
    for word in text:
        yield Feature(word.stem, _quote_as_reason(verb, word))
    for first, second in pairwise(text):
        yield Feature(f"{first.stem} {second.stem}", _quote_as_reason(verb, first, second))


def _quote_as_reason(verb: str, *text: Word) -> str:
    """Return a reason that quotes the words, or nothing if they are filler, which would tell a reader nothing."""
    if text[0].stem in FILLER and text[-1].stem in FILLER:
        return ""
    return f"{verb} “{' '.join(word.written for word in text).strip()}”"


def _citing(verb: str, cue: Cue) -> str:
    return "" if all(word.stem in FILLER for word in words(cue.written)) else f"{verb} {quoted(cue.written)}"


def _opening(title: list[Word]) -> Iterator[Feature]:
    for word in title[:1]:
        yield Feature(f"^{word.stem}", _quote_as_reason("the title says", word))


def _tags(tags: list[str]) -> Iterator[Feature]:
    for tag in tags:
        yield Feature(f"[{tag.lower()}]", f"the title is tagged “{tag}”")


def _letters(title: list[Word]) -> Iterator[Feature]:
    for word in title:
        says, padded = _quote_as_reason("the title says", word), f" {word.written.lower()[:30]} "
        for size in (3, 5):
            for start in range(len(padded) - size + 1):
                yield Feature(padded[start : start + size], says)


def _title_cues(title: list[Cue], tags: list[Cue]) -> Iterator[Feature]:
    """Yield the features of a title's cues. A title leads with its main point, so earlier cues count for more."""
    for name, (first, *_) in _group_cues(title).items():
        says = _citing("the title says", first)
        yield Feature(f"title {name}", says, 0.6 + 0.6 / (1 + first.start))
        yield Feature(f"cue {name}", says, 0.7)
    for name, (first, *_) in _group_cues(tags).items():
        yield Feature(f"tag {name}", f"the title is tagged {quoted(first.written)}")


def _body_cues(found: list[Cue]) -> Iterator[Feature]:
    for name, cues in _group_cues(found).items():
        strength = sum(1 / (1 + cue.start / 80) for cue in cues)
        yield Feature(f"cue {name}", _citing("says", cues[0]), log1p(strength) * 2.5 / (8 + len(found)) ** 0.4)


def _complaints(cues: list[Cue]) -> Iterator[Feature]:
    """Yield features for complaints next to a word for the docs, to tell "the guide is wrong" from "the result is
    wrong".
    """
    subjects = [cue for cue in cues if cue.family == "subject"]
    near = {
        cue.family: f"has {quoted(cue.written)} next to {quoted(subject.written)}"
        for subject in subjects
        for cue in cues
        if cue.family not in ("subject", "general") and abs(cue.start - subject.start) <= NEAR
    }
    for family, says in near.items():
        yield Feature(f"subject with {family}", says, 0.7)


def _silence(facts: list[Feature]) -> Iterator[Feature]:
    names = {clue.name for clue in facts}
    if not names & {"title family subject", "tag family subject"}:
        yield Feature("title silent", OnTopic("the title does not mention the docs"))
        if not names & {"cue docs", "cue docs_at_fault", "links to docs"}:
            yield Feature("silent", OnTopic("never mentions the docs"), 1.5)


def _group_cues(cues: Iterable[Cue]) -> dict[str, list[Cue]]:
    """Group the cues by name, and again by family."""
    groups = defaultdict(list)
    for cue in cues:
        groups[cue.name].append(cue)
        if cue.family != "general":
            groups[f"family {cue.family}"].append(cue)
    return groups


def _form(prose: Prose, source: Source) -> Iterator[Feature]:
    if any(word.stem == "?" for word in prose.title):
        yield Feature("title asks", "the title is a question")
    if questions := sum(word.stem == "?" for word in prose.body):
        yield Feature("body asks", "asks a question", log1p(questions))
    if prose.code:
        yield Feature("code", "shows code or output", 0.7)
    if prose.quotes:
        yield Feature("quotes", "quotes a passage")
    if any(links_to_docs(url, source) or DOC_URL.search(url) for url in prose.urls):
        yield Feature("links to docs", OnTopic("links to documentation"), 1.5)
    for clue in count_features("words", len(prose.body) / 8, ""):
        yield clue._replace(value=clue.value / 2)
