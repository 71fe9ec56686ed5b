"""Fits the model to labelled examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from triage.classify.corpus import Example
from triage.classify.features import gather
from triage.classify.model import CATEGORIES, Hashed, Model, hashed

RUNNER_UP_SHARE = 0.25
STRENGTH = 2.5  # the inverse of regularisation


class Row(NamedTuple):
    item: Hashed
    example: Example
    weight: float


def rows_of(example: Example) -> Iterator[Row]:
    """A pull request is also learned as it looks without a mirror, and without a token."""
    thread, source = example.thread, example.source
    views = [(thread, example.diff, 1.5 if thread.kind == "issue" else 1.0)]
    if example.diff:
        views += [(thread, None, 0.3), (replace(thread, files=()), None, 0.3)]
    for seen, diff, weight in views:
        yield Row(hashed(gather(seen, source, diff))._replace(says=()), example, weight)


def fit(lessons: Sequence[Sequence[Row]]) -> Model:
    keys, counts = np.unique(
        np.concatenate([np.unique(np.concatenate([r.item.keys for r in rows])) for rows in lessons]), return_counts=True
    )
    keys, counts = keys[counts > 1], counts[counts > 1]
    blank = Model(keys, (1 + np.log(len(lessons) / counts)).astype(np.float16), np.zeros((len(keys), len(CATEGORIES))))
    rows = [row for some in lessons for row in some]
    wanted = np.zeros((len(rows), len(CATEGORIES)))
    for number, row in enumerate(rows):
        wanted[number, CATEGORIES.index(row.example.category)] += row.weight * (1 - RUNNER_UP_SHARE)
        wanted[number, CATEGORIES.index(row.example.also or row.example.category)] += row.weight * RUNNER_UP_SHARE
    which, category = wanted.nonzero()
    learner = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=300)
    learner.fit(matrix(blank, [row.item for row in rows])[which], category, wanted[which, category])
    return replace(blank, weights=learner.coef_.T.astype(np.float16))


def matrix(model: Model, items: Sequence[Hashed]) -> csr_array:
    columns, values = zip(*map(model.encode, items), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(len(items), len(model.keys)))
