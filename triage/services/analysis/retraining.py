"""The classifier in use, and the job that teaches it what maintainers decided."""

from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from triage.classify import Classifier
from triage.classify.corpus import Example
from triage.classify.model import Model
from triage.git.mirror import MirrorError
from triage.models.learning import Training, TrainingQuerySet
from triage.models.sources import all_sources
from triage.queries.learning import (
    MIN_DECISIONS,
    TAKEN_BACK,
    UPGRADED,
    CategoryDecision,
    is_outdated,
    learnable,
    shipped_classifier,
    stamp_of,
    verdicts,
)
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.docs import mirror_cache
from triage.vocabulary import Category

if TYPE_CHECKING:
    from triage.classify.training import TrainingExample

MAX_DECISIONS = 2_000  # the newest


def current_classifier() -> Classifier:
    """Return the learned model if the decisions that it learned from still stand, or else the shipped one."""
    retire_outdated_model()
    _replace_earlier_releases_model()
    shipped = shipped_classifier()
    learned = Training.objects.in_use(shipped.version)
    return _stored(learned.version) if learned else shipped


def retire_outdated_model() -> None:
    """Stop using a model that learned from a decision since taken back. Ask for another, and for new labels."""
    learned = Training.objects.in_use(shipped_classifier().version)
    if learned and is_outdated(learned):
        with writing():
            _retire(Training.objects.filter(id=learned.id), TAKEN_BACK)
            Training.objects.update(stamp="")  # the same decisions, if they are made again, are learned again
            jobs.request("learn")
            _request_analysis()


def _replace_earlier_releases_model() -> None:
    """After an upgrade, have the decisions learned again at once, rather than at the next daily training."""
    earlier = Training.objects.filter(weights__isnull=False).exclude(base=shipped_classifier().version)
    if earlier.exists():
        with writing():
            _retire(earlier, UPGRADED)
            jobs.request("learn")


@lru_cache(1)
def _stored(version: str) -> Classifier:
    weights = Training.objects.filter(version=version, weights__isnull=False).values_list("weights", flat=True).first()
    if weights is None:  # another worker has replaced it this moment
        return current_classifier()
    return Classifier(Model.from_bytes(bytes(weights)))


def learn() -> None:
    """Train on the decided categories, unless they are too few or the last training saw the same."""
    version_before, decided = current_classifier().version, verdicts()
    stamp = stamp_of(decided)
    if Training.objects.values_list("stamp", flat=True).first() == stamp:
        return
    examples = _examples(decided)
    if len(examples) < MIN_DECISIONS:
        return
    decided_at = {str(verdict.item_id): verdict.decided_at for verdict in decided}
    _train(examples, [decided_at[item_id] for item_id in examples], stamp)
    if current_classifier().version != version_before:
        _request_analysis()


def _examples(decided: list[CategoryDecision]) -> dict[str, Example]:
    """Return the examples to learn from by item id, oldest decision first."""
    examples = {}
    with ExitStack() as stack:
        mirrors = {repo: stack.enter_context(closing(mirror_cache.mirror_of(s))) for repo, s in all_sources().items()}
        for item, category in islice(learnable(decided), MAX_DECISIONS):
            source, diff = item.repository.source, None
            with suppress(MirrorError):
                diff = mirrors[source.repo].diff(item.thread.base_sha, item.thread.head_sha)
            # Write-back puts the answer among the labels.
            thread = replace(item.thread, labels=(), comments=())
            examples[str(item.id)] = Example(thread, source, category, diff=diff)
    return dict(reversed(examples.items()))


def _train(examples: dict[str, Example], times: list[datetime], stamp: str) -> None:
    # scikit-learn takes a second and 100 MB to load, which a process that only classifies is spared.
    from triage.classify.bulk_mistakes import find_bulk_mistakes
    from triage.classify.training import TrainingExample

    shipped, item_ids = shipped_classifier(), list(examples)
    lessons = {item_id: TrainingExample.of(example) for item_id, example in examples.items()}
    slips = {item_ids[position] for position in find_bulk_mistakes(shipped.model, list(lessons.values()), times)}
    kept = {item_id: lesson for item_id, lesson in lessons.items() if item_id not in slips}
    in_use = Training.objects.in_use(shipped.version)

    if len(kept) >= MIN_DECISIONS:
        training, why_retire = _try_learning(kept, in_use)
    else:
        objection = f"It takes {MIN_DECISIONS} decisions, and {len(kept)} were left."
        training = Training(version=shipped.version, decisions=0, right_before=0, right_after=0, objection=objection)
        why_retire = ""
    if in_use and slips & in_use.learned_from.keys():
        why_retire = "It had learned from what looks like a slip in bulk."
    training.base, training.stamp = shipped.version, stamp
    training.left_out = _describe_slips([examples[item_id].category for item_id in slips])
    with writing():
        if training.adopted:
            _retire(Training.objects.all())
        elif why_retire:
            _retire(Training.objects.all(), why_retire)
        training.save()


def _try_learning(by_item: dict[str, "TrainingExample"], in_use: Training | None) -> tuple[Training, str]:
    """Return the unsaved training, and a reason to retire the model in use if it does worse than the shipped one."""
    from triage.classify.fine_tuning import cost, predict, try_learning

    shipped, current = shipped_classifier().model, current_classifier().model
    lessons = list(by_item.values())
    held_out = in_use.held_out if in_use else {}
    to_beat = [Category(held_out.get(item_id) or predict(current, lesson)) for item_id, lesson in by_item.items()]
    trial = try_learning(shipped, lessons, to_beat)

    def count_right(labels: list[Category]) -> int:
        return sum(label == lesson.example.category for label, lesson in zip(labels, lessons, strict=True))

    training = Training(
        version=Classifier(trial.model).version,
        decisions=len(lessons),
        right_before=count_right(to_beat),
        right_after=count_right(trial.held_out),
        objection=trial.objection,
    )
    if training.adopted:
        training.weights = trial.model.to_bytes()
        training.learned_from = {item_id: lesson.example.category for item_id, lesson in by_item.items()}
        training.held_out = dict(zip(by_item, trial.held_out, strict=True))
    shipped_labels = [predict(shipped, lesson) for lesson in lessons]
    if cost(lessons, to_beat) > cost(lessons, shipped_labels):
        return training, "It did worse on your decisions than the shipped model."
    return training, ""


def _describe_slips(categories: list[Category]) -> str:
    counts = [f"{count} decisions for {category.label}" for category, count in sorted(Counter(categories).items())]
    return f"Left out {' and '.join(counts)}, which look like a slip in bulk." if counts else ""


def _retire(trainings: TrainingQuerySet, reason: str = "") -> None:
    trainings.filter(weights__isnull=False).update(weights=None, learned_from={}, held_out={}, retired_because=reason)


def _request_analysis() -> None:
    for repo in all_sources():
        jobs.request("analyze", repo)
