"""Find slips in bulk: runs of decisions that give one category to threads that have nothing to do with it.

When a person corrects the model, the right answer is nearly always one that the model thought possible. In a slip it
mostly is not. Decisions are judged by their order and times, so it makes no difference how many gestures a slip took.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import log
from typing import NamedTuple

from triage.classify.model import CATEGORIES, Model, choose, to_probabilities
from triage.classify.text import FILLER, words
from triage.classify.training import TrainingExample
from triage.vocabulary import Category

EVEN_PROBABILITY = 0.1  # a correction to a category of this probability is as likely a slip as not
MAX_SURPRISE = 2.0  # so that one or two corrections are never a slip
SLIP_SURPRISE = 4.0  # a run that adds up to more is a slip
MAX_PAUSE = timedelta(hours=1)  # within a slip
MIN_HABIT_SIZE = 5
MIN_HABIT_SHARE = 0.8
MIN_TOPIC_SIZE = 8


class _Decision(NamedTuple):
    position: int  # among the decisions for all categories
    made_at: datetime
    surprise: float  # the log odds that it belongs to a slip; 0 for a confirmation
    predicted: Category
    title_stems: set[str]


def find_bulk_mistakes(model: Model, lessons: Sequence[TrainingExample], times: Sequence[datetime]) -> set[int]:
    """Return the positions of the decisions that belong to a slip. They are given oldest first, with their times."""
    by_category = defaultdict(list)
    for position, (lesson, made_at) in enumerate(zip(lessons, times, strict=True)):
        by_category[lesson.example.category].append(_rate(model, lesson, position, made_at))
    slips: set[int] = set()
    for decisions in by_category.values():
        for sitting in _sittings(_without_habits(_without_topics(decisions))):
            for run in _surprising_runs(_without_habits(sitting)):
                slips.update(decision.position for decision in run)
    return slips


def _rate(model: Model, lesson: TrainingExample, position: int, made_at: datetime) -> _Decision:
    probabilities = to_probabilities(model.votes(lesson.views[0]).sum(axis=0))
    predicted, decided = CATEGORIES[choose(probabilities)], lesson.example.category
    probability = max(float(probabilities[CATEGORIES.index(decided)]), 1e-9)
    surprise = 0 if predicted == decided else min(log(EVEN_PROBABILITY / probability), MAX_SURPRISE)
    title_stems = {word.stem for word in words(lesson.example.thread.title)} - FILLER
    return _Decision(position, made_at, surprise, predicted, title_stems)


def _without_topics(decisions: list[_Decision]) -> list[_Decision]:
    """Leave out a site's rule for one topic, whatever the model had said: many corrections in a row with one word."""
    titles = [one.title_stems for one in decisions if one.surprise != 0]
    topics: set[str] = set()
    for end in range(MIN_TOPIC_SIZE, len(titles) + 1):
        topics |= set.intersection(*titles[end - MIN_TOPIC_SIZE : end])
    return [one for one in decisions if topics.isdisjoint(one.title_stems)]


def _without_habits(decisions: list[_Decision]) -> list[_Decision]:
    """Leave out the repeated corrections of one mistake, such as the model's label for every title that says "Bump".

    They have the same predicted label and a title word in common, and few other surprising decisions between them.
    """
    ranks_by_trait = defaultdict(list)
    for rank, decision in enumerate(one for one in decisions if one.surprise > 0):
        for stem in decision.title_stems:
            ranks_by_trait[decision.predicted, stem].append(rank)
    habits = {
        trait
        for trait, ranks in ranks_by_trait.items()
        if len(ranks) >= max(MIN_HABIT_SIZE, MIN_HABIT_SHARE * (ranks[-1] - ranks[0] + 1))
    }
    return [one for one in decisions if habits.isdisjoint((one.predicted, stem) for stem in one.title_stems)]


def _sittings(decisions: list[_Decision]) -> list[list[_Decision]]:
    """Split the decisions at each long pause."""
    sittings: list[list[_Decision]] = []
    for decision in decisions:
        if not sittings or decision.made_at - sittings[-1][-1].made_at > MAX_PAUSE:
            sittings.append([])
        sittings[-1].append(decision)
    return sittings


def _surprising_runs(decisions: list[_Decision]) -> Iterator[list[_Decision]]:
    """Yield the runs whose surprise adds up to a slip. Each ends where its sum peaks, as in a CUSUM chart."""
    start = 0
    while start < len(decisions):
        total, peak, end = 0.0, 0.0, start + 1
        for at in range(start, len(decisions)):
            total += decisions[at].surprise
            if total > peak:
                peak, end = total, at + 1
            if total <= max(0, peak - 2 * SLIP_SURPRISE):
                break
        if peak > SLIP_SURPRISE:
            yield _widened(decisions, start, end)
        start = end


def _widened(decisions: list[_Decision], start: int, end: int) -> list[_Decision]:
    """Return the run with the decisions that directly adjoin it, since the ends of a slip may look right by chance."""
    while start > 0 and decisions[start - 1].position + 1 == decisions[start].position:
        start -= 1
    while end < len(decisions) and decisions[end - 1].position + 1 == decisions[end].position:
        end += 1
    return decisions[start:end]
