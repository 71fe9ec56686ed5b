"""Clues that come after an issue is filed: what maintainers say of it, and what kind of change fixes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from triage.classify.feature_types import FACTS, MARKS, Clues, Feature
from triage.classify.issue_features import statement_clues
from triage.classify.text import read
from triage.classify.text_features import body_cues, reading_of
from triage.records import Thread
from triage.sources import Source
from triage.sources.maintainers import is_maintainer
from triage.vocabulary import Category

MAX_COMMENTS = 3  # the first ones, since later ones turn from the problem to the work on it
COMMENT_SHARE = 0.5  # of what the same words would weigh in the report
# Talk of builds, tests and releases is about the work, and says nothing of the problem.
_VERDICTS = ("family form", "family truth", "family meaning", "family absence", "family subject")


class FixLabel(NamedTuple):
    """The category of a pull request, of the issue's own repository, that is linked as its fix."""

    number: int
    category: Category
    confidence: float


def follow_up_clues(issue: Thread, source: Source, fixes: Sequence[FixLabel]) -> Clues:
    return {FACTS: list(_comment_clues(issue, source)), MARKS: list(_fix_clues(fixes))}


def _comment_clues(issue: Thread, source: Source) -> Iterator[Feature]:
    posts = [post for post in issue.human_comments(source) if is_maintainer(post.author, post.association, source)]
    text = "\n".join(post.body for post in posts[:MAX_COMMENTS])
    readings = [reading_of(utterance, "a maintainer", source) for utterance in read("", text).body]
    for clue in (*body_cues(readings), *statement_clues(readings)):
        if clue.name.endswith(_VERDICTS):
            yield clue._replace(value=clue.value * COMMENT_SHARE)


def _fix_clues(fixes: Sequence[FixLabel]) -> Iterator[Feature]:
    """A fix to the code says nothing, since a report on the docs may well be settled that way."""
    for number, category, confidence in fixes:
        if category is not Category.NOT_DOCS:
            says = f"its fix, #{number}, is in the category {category.label.lower()}"
            yield Feature(f"fix {category}", says, confidence / len(fixes))
            yield Feature("fix docs", says, confidence / len(fixes))
