"""Teaches the shipped model what a site's maintainers decided, with no corpus at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from triage.classify.corpus import check_examples, written_examples
from triage.classify.evaluation import families
from triage.classify.model import CATEGORIES, NOISE, UNSEEN_RARITY, Floats, Model, chances, choose
from triage.classify.training import Lesson, design, shared_keys
from triage.vocabulary import Category

FOLDS = 4
FREEDOM = 0.7  # how far the weights may move from the shipped ones: the inverse of regularisation
HIDING_COSTS = 3  # wrong labels
CHECK_SLACK = 0.05  # the share of the checks that a site's own habits may cost


@dataclass(frozen=True)
class Trial:
    """A candidate, and how it did on what it had not seen."""

    model: Model
    held_out: list[Category]  # each lesson's label, from the same training without that lesson and its near-duplicates
    objection: str  # why it must not be used; empty if it is no worse


def try_learning(shipped: Model, lessons: Sequence[Lesson], to_beat: Sequence[Category]) -> Trial:
    """`to_beat` has the labels that the model in use gave the lessons before it had learned them."""
    rehearsal = [Lesson.of(example) for example in written_examples()]
    fold_of = np.array(families([lesson.example for lesson in lessons])) % FOLDS
    held_out: dict[int, Category] = {}
    for fold in np.unique(fold_of):
        model = adapt(shipped, [lessons[at] for at in np.flatnonzero(fold_of != fold).tolist()] + rehearsal)
        held_out |= {at: predict(model, lessons[at]) for at in np.flatnonzero(fold_of == fold).tolist()}
    labels = [held_out[at] for at in sorted(held_out)]
    model = adapt(shipped, [*lessons, *rehearsal])

    checks = [Lesson.of(example) for example in check_examples()]
    before, after = (cost(checks, [predict(one, check) for check in checks]) for one in (shipped, model))
    if cost(lessons, labels) > min(cost(lessons, to_beat), cost(lessons, [predict(shipped, one) for one in lessons])):
        return Trial(model, labels, "It did worse on the decisions that were held out.")
    if after > before + CHECK_SLACK * len(checks):
        return Trial(model, labels, "It did worse on the standard examples.")
    return Trial(model, labels, "")


def predict(model: Model, lesson: Lesson) -> Category:
    return CATEGORIES[choose(chances(model.votes(lesson.views[0]).sum(axis=0)))]


def cost(lessons: Sequence[Lesson], labels: Sequence[Category]) -> int:
    return sum(
        HIDING_COSTS if label is Category.NOT_DOCS else 1
        for lesson, label in zip(lessons, labels, strict=True)
        if label != lesson.example.category
    )


def adapt(shipped: Model, lessons: Sequence[Lesson]) -> Model:
    """The loss of training, with a pull towards the shipped weights, where scikit-learn only pulls towards zero."""
    keys, _ = shared_keys(lessons)
    model = shipped.joined(Model(keys, np.full(len(keys), UNSEEN_RARITY), np.zeros((len(keys), len(CATEGORIES)))))
    clues, wanted = design(model, lessons)
    weights = model.weights.astype(float)
    start, used = clues @ weights, np.unique(clues.indices)
    clues = clues[:, used]
    docs, noise = wanted[:, :NOISE].sum(axis=1, keepdims=True), wanted[:, NOISE:]

    def loss(flat: Floats) -> tuple[float, Floats]:
        odds = np.maximum(chances(start + clues @ flat.reshape(len(used), -1)), 1e-300)
        kinds = odds[:, :NOISE] / odds[:, :NOISE].sum(axis=1, keepdims=True)
        slope = np.c_[docs * kinds, (docs + noise) * odds[:, NOISE:]] - wanted
        return -(wanted * np.log(odds)).sum() + flat @ flat / (2 * FREEDOM), (clues.T @ slope).ravel() + flat / FREEDOM

    best = minimize(loss, np.zeros(weights[used].size), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    weights[used] += best.x.reshape(len(used), -1)
    return replace(model, weights=weights.astype(np.float16))
