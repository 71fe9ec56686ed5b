"""The classifier in use, and the job that teaches it what maintainers decided."""

from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import lru_cache

from django.conf import settings

from triage.classify import Classifier
from triage.classify.corpus import Example
from triage.classify.model import Model
from triage.classify.scope import outside_scope
from triage.doctree.mirror import MirrorError
from triage.models import Item
from triage.models.learning import Training
from triage.queries.learning import FEWEST_DECISIONS, Verdict, shipped_classifier, stamp_of, verdicts
from triage.services import jobs, library
from triage.services.locks import writing
from triage.vocabulary import Category

MOST_DECISIONS = 2_000  # the newest


def current_classifier() -> Classifier:
    shipped = shipped_classifier()
    learned = Training.objects.in_use(shipped.version)
    return _stored(learned.version) if learned else shipped


@lru_cache(1)
def _stored(version: str) -> Classifier:
    weights = Training.objects.filter(version=version, weights__isnull=False).values_list("weights", flat=True).first()
    if weights is None:  # another worker has replaced it this moment
        return current_classifier()
    return Classifier(Model.from_bytes(bytes(weights)))


def learn() -> None:
    decided, before = verdicts(), current_classifier().version
    stamp = stamp_of(decided)
    if Training.objects.values_list("stamp", flat=True).first() == stamp:
        return
    examples = _examples(decided[-MOST_DECISIONS:]) if len(decided) >= FEWEST_DECISIONS else {}
    if len(examples) >= FEWEST_DECISIONS:
        _train(examples, stamp)
    else:  # whatever it had learned from has been taken back
        with writing():
            _retire()
            Training.objects.update(stamp="")
    if current_classifier().version != before:
        for repo in settings.SOURCES:
            jobs.request("analyze", repo)


def _examples(decided: list[Verdict]) -> dict[int, Example]:
    answers, examples = {verdict.item_id: verdict.category for verdict in decided}, {}
    with ExitStack() as stack:
        mirrors = {repo: stack.enter_context(closing(library.mirror_of(s))) for repo, s in settings.SOURCES.items()}
        for item in Item.objects.filter(id__in=answers).select_related("facts", "repository").order_by("id").iterator():
            source, diff = item.repository.source, None
            # Another component's typo is `not_docs` by the scope's rules, and must not teach that typos are noise.
            if outside_scope(item.thread, source):
                continue
            with suppress(MirrorError):
                diff = mirrors[source.repo].diff(item.thread.base_sha, item.thread.head_sha)
            # Write-back puts the answer among the labels.
            examples[item.id] = Example(
                replace(item.thread, labels=(), comments=()), source, answers[item.id], diff=diff
            )
    return examples


def _train(examples: dict[int, Example], stamp: str) -> None:
    # scikit-learn takes a second and 100 MB to load, which a process that only classifies is spared.
    from triage.classify.adaptation import cost, predict, try_learning
    from triage.classify.training import Lesson

    shipped, current = shipped_classifier(), current_classifier()
    lessons = [Lesson.of(example) for example in examples.values()]
    learned = Training.objects.in_use(shipped.version)
    unseen = learned.held_out if learned else {}
    to_beat = [
        Category(unseen.get(str(item_id)) or predict(current.model, lesson))
        for item_id, lesson in zip(examples, lessons, strict=True)
    ]
    trial = try_learning(shipped.model, lessons, to_beat)
    outdone = cost(lessons, to_beat) > cost(lessons, [predict(shipped.model, lesson) for lesson in lessons])

    def right(labels: list[Category]) -> int:
        return sum(label == lesson.example.category for label, lesson in zip(labels, lessons, strict=True))

    training = Training(
        base=shipped.version,
        stamp=stamp,
        version=Classifier(trial.model).version,
        decisions=len(lessons),
        right_before=right(to_beat),
        right_after=right(trial.held_out),
        objection=trial.objection,
    )
    if training.adopted:
        training.weights = trial.model.to_bytes()
        training.held_out = dict(zip(map(str, examples), trial.held_out, strict=True))
    with writing():
        if training.adopted or outdone:
            _retire()
        training.save()


def _retire() -> None:
    Training.objects.filter(weights__isnull=False).update(weights=None, held_out={})
