"""Fits the model to labelled examples: first docs or not, then the kind of problem."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from triage.classify.corpus import Example
from triage.classify.feature_types import FACTS, MARKS, Feature
from triage.classify.features import NO_DIFF, gather
from triage.classify.issue_features import FAULTS_DOCS
from triage.classify.model import CATEGORIES, GROUP_WEIGHTS, NOISE, Floats, Hashed, Keys, Model, hashed

RUNNER_UP_SHARE = 0.25
STRENGTH = 1.8  # the inverse of regularisation
WORDS_STRENGTH = 3.0  # the same, for words without the facts
BLEND = (0.5, 0.3, 0.35)  # the shares of the regressions on all clues, on facts alone, and on words alone
ISSUE_WEIGHT = 2.0  # issues are scarce
VIEW_WEIGHTS = (1, 0.3, 0.3, 0.12)  # an example whole, and with more and more of it hidden
# A real issue is learned again with one of these before its title, so that one word does not outweigh a whole report.
DECOYS = ("Misspelled", "Typo", "Incorrect", "Inconsistent", "Clarify", "Unclear", "Proposal", "Add", "Cleanup", "Move")
MIN_WORDS_FOR_DECOY = 35
# The corpus is learned as first filed, before any label, comment or fix, so these are set rather than fitted.
# They are log odds: what a mark adds to the kind that it names, and what it takes from `not_docs`.
MARK_WEIGHTS = {"label": (2.0, 4.5), "tag": (2.0, 1.0), "fix": (1.5, 2.0), "verdict": (1.5, 0.0)}
COMPLAINT_WEIGHT = 2.0  # against `not_docs`. Fitted, it would be lost among the words of a failed installation
NO_DIFF_WEIGHT = 0.3  # for `not_docs`, since the pull requests that are learned hold less noise than a code repository


@dataclass(frozen=True)
class TrainingExample:
    """An example's clues: whole, and as they would be without a mirror, a token, a telling title or a body."""

    example: Example
    views: tuple[Hashed, ...]

    @classmethod
    def of(cls, example: Example) -> "TrainingExample":
        thread, diff = example.thread, example.diff
        views = [(thread, diff)]
        if diff:
            views += [(thread, None), (replace(thread, files=()), None), (replace(thread, title="", body=""), diff)]
        elif thread.kind == "issue" and thread.body:
            views += [(replace(thread, title=""), None)]
            if thread.number and len(thread.body.split()) >= MIN_WORDS_FOR_DECOY:
                decoy = DECOYS[zlib.crc32(thread.title.encode(errors="replace")) % len(DECOYS)]
                views += [(replace(thread, title=f"{decoy} {thread.title}"), None)]
            views += [(replace(thread, body=""), None)]
        items = (hashed(gather(seen, example.source, known)) for seen, known in views)
        return cls(replace(example, diff=None), tuple(item._replace(sightings=(), positions=()) for item in items))


def fit(lessons: Sequence[TrainingExample]) -> Model:
    marks = _marks()
    keys, counts = shared_keys(lessons)
    unmarked = ~np.isin(keys, marks.keys)
    keys, rarity = keys[unmarked], 1 + np.log(len(lessons) / counts[unmarked])
    blank = Model(keys, rarity.astype(np.float16), np.zeros((len(keys), len(CATEGORIES))))

    clues, wanted = design_matrix(blank, lessons)
    examples = [lesson.example for lesson in lessons for _ in lesson.views]
    is_issue = np.array([example.thread.kind == "issue" for example in examples])
    wanted[is_issue] *= ISSUE_WEIGHT
    for rows in (is_issue, ~is_issue):
        wanted[rows] = _half_balanced(wanted[rows])
    kinds = _fit_blend(clues, wanted[:, :NOISE], np.isin(keys, _fact_keys(lessons)))
    # Docs or not is hard only for issues, in a repository that holds code too.
    effort = np.where(is_issue, 4, 1) * np.where([example.source.docs_only for example in examples], 0.3, 1)
    docs_or_not = np.c_[wanted[:, :NOISE].sum(axis=1), wanted[:, NOISE]] * effort[:, None]
    weights = np.c_[kinds, _fit_regression(clues, docs_or_not)]
    return replace(blank, weights=weights.astype(np.float16)).joined(marks)


def shared_keys(lessons: Sequence[TrainingExample]) -> tuple[Keys, Floats]:
    """Return the features that more than one example has, and how many examples have each."""
    each = [np.unique(np.concatenate([view.keys for view in lesson.views])) for lesson in lessons]
    keys, counts = np.unique(np.concatenate(each), return_counts=True)
    return keys[counts > 1], counts[counts > 1].astype(float)


def design_matrix(model: Model, lessons: Sequence[TrainingExample]) -> tuple[csr_array, Floats]:
    """Return a row of features for each view of each example, and the weight that the row puts on each category."""
    columns, values = zip(*(model.encode(view) for lesson in lessons for view in lesson.views), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    clues = csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(len(columns), len(model.keys)))
    clues.eliminate_zeros()
    wanted = [_target(one.example) * weight for one in lessons for weight in VIEW_WEIGHTS[: len(one.views)]]
    return clues, np.array(wanted)


def _target(example: Example) -> Floats:
    target = np.zeros(len(CATEGORIES))
    target[CATEGORIES.index(example.category)] += 1 - RUNNER_UP_SHARE
    target[CATEGORIES.index(example.also or example.category)] += RUNNER_UP_SHARE
    return target * example.weight


def _half_balanced(wanted: Floats) -> Floats:
    totals = np.maximum(wanted.sum(axis=0), 1)
    balanced: Floats = wanted * np.sqrt(totals.mean() / totals)
    return balanced


def _fact_keys(lessons: Sequence[TrainingExample]) -> Keys:
    facts = list(GROUP_WEIGHTS).index(FACTS)
    return np.concatenate([view.keys[view.groups == facts] for lesson in lessons for view in lesson.views])


def _fit_blend(clues: csr_array, wanted: Floats, is_fact: NDArray[np.bool_]) -> Floats:
    """Blend three regressions. In a single one, the facts explain so much that the words are hardly learned."""
    of_all, of_facts, of_words = BLEND
    weights = of_all * _fit_regression(clues, wanted)
    weights[is_fact] += of_facts * _fit_regression(clues[:, is_fact], wanted)
    weights[~is_fact] += of_words * _fit_regression(clues[:, ~is_fact], wanted, WORDS_STRENGTH)
    return weights


def _fit_regression(clues: csr_array, wanted: Floats, strength: float = STRENGTH) -> Floats:
    """Fit a logistic regression. scikit-learn takes one label a row, so a row with a runner-up goes in twice."""
    rows, labels = wanted.nonzero()
    learner = LogisticRegression(C=strength, fit_intercept=False, max_iter=500)
    weights: Floats = learner.fit(clues[rows], labels, wanted[rows, labels]).coef_.T
    return weights


def _marks() -> Model:
    for_noise = np.eye(len(CATEGORIES))[NOISE]
    rows = {FAULTS_DOCS: -COMPLAINT_WEIGHT * for_noise, NO_DIFF: NO_DIFF_WEIGHT * for_noise}
    for mark, (for_kind, for_docs) in MARK_WEIGHTS.items():
        rows[f"{mark} docs"] = -for_docs * for_noise
        for category, row in zip(CATEGORIES, np.eye(len(CATEGORIES)), strict=True):
            # "bug" or "enhancement" names a kind, but says nothing of whether the docs are meant.
            rows[f"{mark} {category}"] = row * (for_docs if row[NOISE] else for_kind)
    keys = hashed({MARKS: [Feature(name, "") for name in rows]}).keys
    return Model(keys, np.ones(len(keys), np.float16), np.array(list(rows.values()), np.float16))
