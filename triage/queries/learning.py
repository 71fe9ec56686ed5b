"""What maintainers have said of the classifier's labels, and what it has made of that."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from triage.classify import Classifier
from triage.classify.card import Card
from triage.models import Decision, Item, Job
from triage.models.learning import Training
from triage.vocabulary import Category

FEWEST_DECISIONS = 10
RECENT_TRAININGS = 10


class Verdict(NamedTuple):
    item_id: int
    category: Category
    model_category: str  # what the classifier said at the time; empty if it had not spoken yet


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
    trainings: list[Training]
    decisions: int
    overrulings: list[Overruling]
    to_check: int
    up_to_date: bool  # the last training saw these very decisions
    job: Job | None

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
        if self.decisions < FEWEST_DECISIONS and not self.learned:
            return f"Learning starts at {FEWEST_DECISIONS} decided categories, and there are {self.decisions}."
        return "No category has been decided since the last training." if self.up_to_date else ""


@cache
def shipped_classifier() -> Classifier:
    return Classifier.load()


def verdicts() -> list[Verdict]:
    """People's last word on each item's category, oldest first, unless it was undone or withdrawn."""
    lines = Decision.objects.filter(field="category", undone_by=None, item__in=Item.objects.present())
    last: dict[int, Verdict] = {}
    for item_id, value, said in lines.values_list("item", "value", "model_category"):
        last.pop(item_id, None)
        if value:
            last[item_id] = Verdict(item_id, Category(value), said)
    return list(last.values())


def stamp_of(decided: list[Verdict]) -> str:
    lessons = sorted((verdict.item_id, verdict.category.value) for verdict in decided)
    return hashlib.sha256(repr((shipped_classifier().version, lessons)).encode()).hexdigest()


def model_report() -> ModelReport:
    shipped, decided = shipped_classifier(), verdicts()
    trainings = list(Training.objects.defer("weights", "held_out")[:RECENT_TRAININGS])
    return ModelReport(
        shipped_version=shipped.version,
        card=shipped.model.card,
        learned=Training.objects.in_use(shipped.version),
        trainings=trainings,
        decisions=len(decided),
        overrulings=[_overruling(category, decided) for category in Category],
        to_check=Item.objects.present().open().awake().filter(doubtful=True).count(),
        up_to_date=bool(trainings) and trainings[0].stamp == stamp_of(decided),
        job=Job.objects.filter(name="learn").first(),
    )


def _overruling(category: Category, decided: list[Verdict]) -> Overruling:
    answers = Counter(verdict.category for verdict in decided if verdict.model_category == category)
    others = Counter({answer: count for answer, count in answers.items() if answer != category})
    return Overruling(category, answers.total(), others.total(), others.most_common(1)[0][0] if others else None)
