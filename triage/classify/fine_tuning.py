"""Teaches the shipped model what a site's maintainers decided, with no corpus at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import minimize

from triage.classify.corpus import check_examples, written_examples
from triage.classify.evaluation import families
from triage.classify.model import CATEGORIES, NOISE, UNSEEN_RARITY, Floats, Model, choose, to_probabilities
from triage.classify.training import TrainingExample, design_matrix, shared_keys
from triage.vocabulary import Category

FOLDS = 4
REHEARSAL_STEP = 4  # every fourth written example is learned again, which is enough to keep the model from drifting
FREEDOM = 0.7  # how far the weights may move from the shipped ones: the inverse of regularisation
HIDING_COSTS = 3  # wrong labels
BOLDNESS = (1, 0.75, 0.5, 0.25, 0)  # how much of what was learned in favour of `not_docs` is kept
CHECK_SLACK = 0.05  # the share of the checks that a site's own habits may cost


@dataclass(frozen=True)
class Trial:
    """A candidate, and how it did on what it had not seen."""

    model: Model
    held_out: list[Category]  # each lesson's label, from the same training without that lesson and its near-duplicates
    objection: str  # why it must not be used; empty if it is no worse


def try_learning(shipped: Model, lessons: Sequence[TrainingExample], to_beat: Sequence[Category]) -> Trial:
    """Adapt the shipped model to the examples, and test whether the result is good enough to adopt.

    `to_beat` has the labels that the model in use gave the examples before it had learned them.
    """
    rehearsal = _rehearsal()
    fold_of = np.array(families([lesson.example for lesson in lessons])) % FOLDS
    without = {
        fold: adapt(shipped, [lessons[at] for at in np.flatnonzero(fold_of != fold).tolist()] + rehearsal)
        for fold in np.unique(fold_of)
    }
    learned = adapt(shipped, [*lessons, *rehearsal])
    rivals = (to_beat, [predict(shipped, one) for one in lessons])
    may_hide = min(hidden(lessons, rival) for rival in rivals)
    for boldness in BOLDNESS:
        models = {fold: _limit_hiding(one, shipped, boldness) for fold, one in without.items()}
        labels = [predict(models[fold], one) for fold, one in zip(fold_of, lessons, strict=True)]
        if hidden(lessons, labels) <= may_hide:
            break
    model = _limit_hiding(learned, shipped, boldness)

    checks = _check_examples()
    before, after = (cost(checks, [predict(one, check) for check in checks]) for one in (shipped, model))
    if hidden(lessons, labels) > may_hide:
        return Trial(model, labels, "It hid more documentation among the decisions that were held out.")
    if cost(lessons, labels) > min(cost(lessons, rival) for rival in rivals):
        return Trial(model, labels, "It did worse on the decisions that were held out.")
    if after > before + CHECK_SLACK * len(checks):
        return Trial(model, labels, "It did worse on the standard examples.")
    return Trial(model, labels, "")


@cache
def _rehearsal() -> list[TrainingExample]:
    return [TrainingExample.of(replace(example, weight=1)) for example in written_examples()[::REHEARSAL_STEP]]


def _check_examples() -> list[TrainingExample]:
    """Return the standard examples that no model learns.

    Those of a docs repository count again as if filed beside code, where a model hides more readily.
    """
    examples = check_examples()
    beside_code = [
        replace(one, source=one.source.model_copy(update={"docs_only": False}))
        for one in examples
        if one.source.docs_only
    ]
    return [TrainingExample.of(example) for example in examples + beside_code]


def _limit_hiding(learned: Model, shipped: Model, boldness: float) -> Model:
    """Scale back what the model learned in favour of `not_docs`. At a boldness of 0, it hides nothing new."""
    weights, before = learned.weights.copy(), np.zeros(len(learned.keys))
    before[np.searchsorted(learned.keys, shipped.keys)] = shipped.weights[:, NOISE]
    weights[:, NOISE] -= (1 - boldness) * np.maximum(weights[:, NOISE] - before, 0)
    return replace(learned, weights=weights)


def predict(model: Model, lesson: TrainingExample) -> Category:
    return CATEGORIES[choose(to_probabilities(model.votes(lesson.views[0]).sum(axis=0)))]


def cost(lessons: Sequence[TrainingExample], labels: Sequence[Category]) -> int:
    return sum(
        HIDING_COSTS if label is Category.NOT_DOCS else 1
        for lesson, label in zip(lessons, labels, strict=True)
        if label != lesson.example.category
    )


def hidden(lessons: Sequence[TrainingExample], labels: Sequence[Category]) -> int:
    return sum(
        label is Category.NOT_DOCS and label != lesson.example.category
        for lesson, label in zip(lessons, labels, strict=True)
    )


def adapt(shipped: Model, lessons: Sequence[TrainingExample]) -> Model:
    """Fit weights to the examples, staying close to the shipped weights.

    scikit-learn can only regularize towards zero, so the loss is written out here.
    """
    keys, _ = shared_keys(lessons)
    model = shipped.joined(Model(keys, np.full(len(keys), UNSEEN_RARITY), np.zeros((len(keys), len(CATEGORIES)))))
    clues, wanted = design_matrix(model, lessons)
    weights = model.weights.astype(float)
    start, used = clues @ weights, np.unique(clues.indices)
    clues = clues[:, used]
    docs, noise = wanted[:, :NOISE].sum(axis=1, keepdims=True), wanted[:, NOISE:]

    def loss(flat: Floats) -> tuple[float, Floats]:
        odds = np.maximum(to_probabilities(start + clues @ flat.reshape(len(used), -1)), 1e-300)
        kinds = odds[:, :NOISE] / odds[:, :NOISE].sum(axis=1, keepdims=True)
        hides, shows = odds[:, NOISE:], odds[:, :NOISE].sum(axis=1, keepdims=True)
        slope = np.c_[docs * kinds - wanted[:, :NOISE], HIDING_COSTS * docs * hides - noise * shows]
        fit = (wanted[:, :NOISE] * np.log(kinds)).sum() + (
            HIDING_COSTS * docs * np.log(shows) + noise * np.log(hides)
        ).sum()
        return -fit + flat @ flat / (2 * FREEDOM), (clues.T @ slope).ravel() + flat / FREEDOM

    best = minimize(loss, np.zeros(weights[used].size), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    weights[used] += best.x.reshape(len(used), -1)
    return replace(model, weights=weights.astype(np.float16))
