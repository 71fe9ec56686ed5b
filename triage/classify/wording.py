"""Clues from what a thread says."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log1p

from triage.classify.clues import FACTS, Clue, Clues, amount, quoted
from triage.classify.cues import find_cues
from triage.classify.scope import links_to_docs
from triage.classify.text import Prose, Word, words
from triage.sources import Source

_DOC_FILE = re.compile(r"\.(?:md|rst|adoc|asciidoc)\b|/docs?/", re.IGNORECASE)


def wording_clues(prose: Prose, source: Source) -> Clues:
    tags = [word for tag in prose.tags for word in words(tag)]
    return {
        "title": [*_terms(prose.title, "the title says"), *_opening(prose.title), *_tags(prose.tags)],
        "letters": list(_letters(prose.title)),
        "body": list(_terms(prose.title, "the title says")) + list(_terms(prose.body, "says")),
        FACTS: [*_title_cues(prose.title, tags), *_body_cues(prose.body), *_form(prose, source)],
    }


def _terms(text: list[Word], verb: str) -> Iterator[Clue]:
    for word in text:
        yield Clue(word.stem, f"{verb} “{word.written}”")
    for first, second in pairwise(text):
        yield Clue(f"{first.stem} {second.stem}", f"{verb} “{f'{first.written} {second.written}'.strip()}”")


def _opening(title: list[Word]) -> Iterator[Clue]:
    for word in title[:1]:
        yield Clue(f"^{word.stem}", f"the title says “{word.written}”")


def _tags(tags: list[str]) -> Iterator[Clue]:
    for tag in tags:
        yield Clue(f"[{tag.lower()}]", f"the title is tagged “{tag}”")


def _letters(title: list[Word]) -> Iterator[Clue]:
    for word in title:
        says, padded = f"the title says “{word.written}”", f" {word.written.lower()[:30]} "
        for size in (3, 5):
            for start in range(len(padded) - size + 1):
                yield Clue(padded[start : start + size], says)


def _title_cues(title: list[Word], tags: list[Word]) -> Iterator[Clue]:
    """A title leads with its main point, so earlier cues count for more."""
    seen = set()
    for cue, start, written in find_cues(title):
        if cue not in seen:
            seen.add(cue)
            yield Clue(f"title {cue}", f"the title says {quoted(written)}", 0.6 + 0.6 / (1 + start))
            yield Clue(f"cue {cue}", f"the title says {quoted(written)}", 0.7)
    for cue, _, written in find_cues(tags):
        yield Clue(f"tag {cue}", f"the title is tagged {quoted(written)}")


def _body_cues(body: list[Word]) -> Iterator[Clue]:
    found = list(find_cues(body))
    first = {cue: written for cue, _, written in reversed(found)}
    for cue, count in Counter(cue for cue, _, _ in found).items():
        yield Clue(f"cue {cue}", f"says {quoted(first[cue])}", log1p(count) * 2.2 / (8 + len(found)) ** 0.4)


def _form(prose: Prose, source: Source) -> Iterator[Clue]:
    if any(word.stem == "?" for word in prose.title):
        yield Clue("title asks", "the title is a question")
    if questions := sum(word.stem == "?" for word in prose.body):
        yield Clue("body asks", "asks a question", log1p(questions))
    if prose.code:
        yield Clue("code", "shows code or output", 0.7)
    for cue, written in {cue: written for cue, _, written in find_cues(prose.code)}.items():
        if cue in ("crash", "failure"):
            yield Clue(f"output {cue}", f"shows output with {quoted(written)}", 0.7)
    if any(links_to_docs(url, source) or _DOC_FILE.search(url) for url in prose.urls):
        yield Clue("links to docs", "links to the docs")
    for clue in amount("words", len(prose.body) / 8, ""):
        yield clue._replace(value=clue.value / 2)
