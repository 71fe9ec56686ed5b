"""What maintainers have said of the classifier's labels, and what it has made of that."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import islice
from typing import NamedTuple

from triage.classify import Classifier
from triage.classify.model_card import Card
from triage.classify.scope import outside_scope
from triage.models import Decision, Item, Job
from triage.models.learning import Training
from triage.models.visibility import present_items
from triage.queries.redaction import redact_reason
from triage.vocabulary import Category

MIN_DECISIONS = 10
RECENT_TRAININGS = 10
ITEMS_PER_QUERY = 20
LEARNING_VERSION = 2  # raise it when the same decisions would give another model
TAKEN_BACK = "It had learned from decisions that were then undone or changed."
UPGRADED = "It was learned on top of the model that an earlier release shipped."


class CategoryDecision(NamedTuple):
    item_id: int
    category: Category
    model_category: str  # what the classifier said at the time; empty if it had not spoken yet
    decided_at: datetime


@dataclass(frozen=True)
class Overruling:
    category: Category  # the classifier's
    decided: int
    overruled: int
    mostly_to: Category | None


@dataclass(frozen=True)
class ModelReport:
    shipped_version: str
    card: Card
    learned: Training | None  # the model in use, unless that is the shipped one
    why_retired: str  # why the last learned model is out of use, if no other has taken its place
    trainings: list[Training]
    decisions: int
    learnable: int  # how many of them can be learned from, counted up to MIN_DECISIONS
    overrulings: list[Overruling]
    to_check: int
    up_to_date: bool  # the last training saw these very decisions
    job: Job | None
    error: str  # of the last training

    @property
    def version(self) -> str:
        return self.learned.version if self.learned else self.shipped_version

    @property
    def decided(self) -> int:
        return sum(row.decided for row in self.overrulings)

    @property
    def overruled(self) -> int:
        return sum(row.overruled for row in self.overrulings)

    @property
    def retraining(self) -> bool:
        return bool(self.job and self.job.due_at and not self.why_not_retrain)

    @property
    def why_not_retrain(self) -> str:
        if self.learnable < MIN_DECISIONS:
            too_few = f"Learning starts at {MIN_DECISIONS} decided categories, and there are {self.learnable}."
            if out_of_scope := self.decisions - self.learnable:
                return f"{too_few} Out-of-scope items ({out_of_scope}) do not count."
            return too_few
        return "No category has been decided since the last training." if self.up_to_date else ""


@cache
def shipped_classifier() -> Classifier:
    return Classifier.load()


def verdicts() -> list[CategoryDecision]:
    """Return the category decided for each present item, oldest decision first."""
    lines = Decision.objects.current("category").filter(present_items())
    rows = lines.values_list("item", "value", "model_category", "created_at")
    return [CategoryDecision(item_id, Category(str(value)), said, at) for item_id, value, said, at in rows]


def learnable(decided: list[CategoryDecision]) -> Iterator[tuple[Item, Category]]:
    """Yield the decided items that can be learned from, newest decision first.

    Another component's typo is `not_docs` by the scope's rules, and must not teach that typos are noise.
    """
    newest_first = decided[::-1]
    for start in range(0, len(newest_first), ITEMS_PER_QUERY):
        some = newest_first[start : start + ITEMS_PER_QUERY]
        items = Item.objects.select_related("facts", "repository").in_bulk([verdict.item_id for verdict in some])
        for verdict in some:
            item = items[verdict.item_id]
            if not (item.repository.source.scope and outside_scope(item.thread, item.repository.source)):
                yield item, verdict.category


def is_outdated(training: Training) -> bool:
    """Tell whether a decision that the model learned from has been undone, withdrawn or changed."""
    standing = {
        str(item_id): value for item_id, value in Decision.objects.current("category").values_list("item", "value")
    }
    return any(standing.get(item_id) != category for item_id, category in training.learned_from.items())


def stamp_of(decided: list[CategoryDecision]) -> str:
    lessons = sorted((verdict.item_id, verdict.category.value) for verdict in decided)
    return hashlib.sha256(repr((LEARNING_VERSION, shipped_classifier().version, lessons)).encode()).hexdigest()


def model_report() -> ModelReport:
    shipped, decided = shipped_classifier(), verdicts()
    trainings = list(Training.objects.defer("weights", "held_out", "learned_from")[:RECENT_TRAININGS])
    learned, why_retired = _learned_model(shipped.version)
    job = Job.objects.filter(name="learn").first()
    return ModelReport(
        shipped_version=shipped.version,
        card=shipped.model.card,
        learned=learned,
        why_retired=why_retired,
        trainings=trainings,
        decisions=len(decided),
        learnable=len(list(islice(learnable(decided), MIN_DECISIONS))),
        overrulings=[_overruling(category, decided) for category in Category],
        to_check=Item.objects.present().open().awake().filter(doubtful=True).count(),
        up_to_date=bool(trainings) and trainings[0].stamp == stamp_of(decided),
        job=job,
        error=redact_reason(job.error) if job else "",
    )


def _learned_model(shipped_version: str) -> tuple[Training | None, str]:
    """Return the learned model in use or, if there is none, why the last one went out of use."""
    if learned := Training.objects.in_use(shipped_version):
        return (None, TAKEN_BACK) if is_outdated(learned) else (learned, "")
    last = Training.objects.filter(objection="").only("base", "retired_because").first()
    if not last:
        return None, ""
    return None, last.retired_because or (UPGRADED if last.base != shipped_version else "")


def _overruling(category: Category, decided: list[CategoryDecision]) -> Overruling:
    answers = Counter(verdict.category for verdict in decided if verdict.model_category == category)
    others = Counter({answer: count for answer, count in answers.items() if answer != category})
    return Overruling(category, answers.total(), others.total(), others.most_common(1)[0][0] if others else None)
