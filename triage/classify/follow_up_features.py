"""Clues that come after an issue is filed: a maintainer's verdict on it, and the kind of change that fixes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from triage.classify.feature_types import MARKS, Clues, Feature, Quote
from triage.classify.statements import find_verdicts
from triage.classify.text import read
from triage.records import Thread
from triage.sources import Source
from triage.sources.maintainers import is_maintainer
from triage.vocabulary import Category

MAX_COMMENTS = 5  # the first ones, since later ones turn from the problem to the work on it


class FixLabel(NamedTuple):
    """The category of a pull request, of the issue's own repository, that is linked as its fix."""

    number: int
    category: Category
    confidence: float


def follow_up_clues(issue: Thread, source: Source, fixes: Sequence[FixLabel]) -> Clues:
    return {MARKS: [*_verdict_clues(issue, source), *_fix_clues(fixes)]}


def _verdict_clues(issue: Thread, source: Source) -> Iterator[Feature]:
    """Yield a clue for each kind of problem that a maintainer names."""
    posts = [post for post in issue.human_comments(source) if is_maintainer(post.author, post.association, source)]
    verdicts: dict[Category, str] = {}
    for post in posts[:MAX_COMMENTS]:
        for sentence in read("", post.body).body:
            for category in () if sentence.is_question else find_verdicts(sentence.text):
                verdicts.setdefault(category, sentence.text)
    for category, text in verdicts.items():
        yield Feature(f"verdict {category}", Quote(f"a maintainer says “{text}”"))


def _fix_clues(fixes: Sequence[FixLabel]) -> Iterator[Feature]:
    """A fix to the code says nothing, since a report on the docs may well be settled that way."""
    for number, category, confidence in fixes:
        if category is not Category.NOT_DOCS:
            says = f"its fix, #{number}, is in the category “{category.label}”"
            yield Feature(f"fix {category}", says, confidence / len(fixes))
            yield Feature("fix docs", says, confidence / len(fixes))
