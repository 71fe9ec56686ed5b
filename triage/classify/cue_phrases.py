"""Finds the phrases of data/cues.toml in a run of words."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from triage.classify.text import Word, words

CUES = Path(__file__).with_name("data") / "cues.toml"


class Cue(NamedTuple):
    family: str
    name: str
    start: int
    written: str  # the author's own words for it


def find_cues(text: list[Word]) -> Iterator[Cue]:
    index = _by_first_stem()
    stems = [word.stem for word in text]
    for start, stem in enumerate(stems):
        for phrase, family, name in index.get(stem, ()):
            end = start + len(phrase)
            if stems[start:end] == phrase:
                yield Cue(family, name, start, " ".join(word.written for word in text[start:end]))


@cache
def _by_first_stem() -> dict[str, list[tuple[list[str], str, str]]]:
    index = defaultdict(list)
    for family, cues in tomllib.loads(CUES.read_text(encoding="utf-8")).items():
        for name, phrases in cues.items():
            for stems in dict.fromkeys(tuple(word.stem for word in words(phrase)) for phrase in phrases.split(",")):
                index[stems[0]].append((list(stems), family, name))
    return dict(index)
