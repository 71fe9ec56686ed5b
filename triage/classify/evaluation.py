"""Cross-validated figures, which the model carries with it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from triage.classify.classifier import Classifier
from triage.classify.corpus import Example
from triage.classify.follow_up_features import FixLabel
from triage.classify.model import CATEGORIES
from triage.classify.model_card import Band, Figures, LabelFigures
from triage.classify.training import TrainingExample, fit
from triage.records import Label, Thread
from triage.tokenizer import tokens
from triage.vocabulary import Category

SURE = 0.8
BANDS = ((0.0, 0.5), (0.5, 0.65), (0.65, SURE), (SURE, 0.9), (0.9, 1.0))
SAME_TITLE = 0.75  # cosine


class Prediction(NamedTuple):
    example: Example
    label: Label

    @property
    def exact(self) -> bool:
        return self.label.category == self.example.category

    @property
    def acceptable(self) -> bool:
        return self.label.category in (self.example.category, self.example.also)


def families(examples: Sequence[Example]) -> list[int]:
    """Return a group number for each example. Near-duplicates share one, and so do an issue and its fixes."""
    titles = TfidfVectorizer(analyzer=lambda title: tokens(title) or [title]).fit_transform(
        [example.thread.title for example in examples]
    )
    related = (titles @ titles.T > SAME_TITLE).tolil()
    position = {example.thread.ref: at for at, example in enumerate(examples)}
    for at, example in enumerate(examples):
        for fix, _ in example.follow_up.fixes:
            related[at, position.get(fix.ref, at)] = True
    return list(connected_components(related)[1])


def cross_validate(examples: Sequence[Example], extra: Sequence[Example], folds: int) -> dict[str, list[Prediction]]:
    """Label each example by a model that saw nothing of its group. `extra` is learned but never scored."""
    family = families(examples)
    fold_of = (np.random.default_rng(0).permutation(max(family) + 1) % folds)[family]
    lessons, always = (
        [TrainingExample.of(example) for example in examples],
        [TrainingExample.of(example) for example in extra],
    )
    outcomes = defaultdict(list)
    for fold in range(folds):
        held_out = [examples[at].thread for at in np.flatnonzero(fold_of == fold).tolist()]
        held_out += [fix for at in np.flatnonzero(fold_of == fold).tolist() for fix, _ in examples[at].follow_up.fixes]
        unrelated = [one for one in always if not _overlaps(one.example, held_out)]
        classifier = Classifier(fit([lessons[at] for at in np.flatnonzero(fold_of != fold).tolist()] + unrelated))
        for at in np.flatnonzero(fold_of == fold).tolist():
            for group, seen in _groups(examples[at]).items():
                outcomes[group].append(Prediction(seen, classifier.classify(seen.thread, seen.source, seen.diff)))
            if examples[at].thread.kind == "issue":
                outcomes["issues_followed_up"].append(_followed_up(examples[at], classifier))
    return outcomes


def _overlaps(example: Example, threads: Sequence[Thread]) -> bool:
    return any(thread.number in example.overlaps and thread.repo == example.thread.repo for thread in threads)


def _followed_up(example: Example, classifier: Classifier) -> Prediction:
    """Label an issue as the dashboard does, once it has its comments and its fixes."""
    fixes = []
    for fix, diff in example.follow_up.fixes:
        label = classifier.classify(fix, example.source, diff)
        fixes.append(FixLabel(fix.number, label.category, label.confidence))
    issue = replace(example.thread, comments=example.follow_up.comments)
    return Prediction(example, classifier.classify(issue, example.source, fixes=fixes))


def _groups(example: Example) -> dict[str, Example]:
    if example.thread.kind == "issue":
        return {"issues": example}
    if not example.diff:
        return {"pulls_without_mirror": example}
    return {
        "pulls": example,
        "pulls_diff_hidden": replace(example, diff=None),
        "pulls_files_hidden": replace(example, diff=None, thread=replace(example.thread, files=())),
    }


def figures(outcomes: Sequence[Prediction]) -> Figures:
    wanted, said = [o.example.category.value for o in outcomes], [o.label.category.value for o in outcomes]
    names = [category.value for category in CATEGORIES]
    scores = zip(*precision_recall_fscore_support(wanted, said, labels=names, zero_division=0), strict=True)
    labels = [
        LabelFigures(category=category, precision=precision, recall=recall, f1=f1, count=count)
        for category, (precision, recall, f1, count) in zip(CATEGORIES, scores, strict=True)
    ]
    docs = [o for o in outcomes if o.example.category != Category.NOT_DOCS]
    sure = [o for o in outcomes if o.label.confidence >= SURE]
    return Figures(
        count=len(outcomes),
        macro_f1=_mean([label.f1 for label in labels if label.count]),
        acceptable=_mean([o.acceptable for o in outcomes]),
        docs_kept=_mean([o.label.category != Category.NOT_DOCS for o in docs]),
        docs_kept_or_doubted=_mean([o.label.category != Category.NOT_DOCS or o.label.doubtful for o in docs]),
        noise_dropped=labels[-1].recall,
        sure_share=len(sure) / len(outcomes),
        sure_acceptable=_mean([o.acceptable for o in sure]),
        doubtful_share=_mean([o.label.doubtful for o in outcomes]),
        labels=labels,
        confusion=confusion_matrix(wanted, said, labels=names).tolist(),
        calibration=[_band(outcomes, low, high) for low, high in BANDS],
    )


def _band(outcomes: Sequence[Prediction], low: float, high: float) -> Band:
    inside = [o for o in outcomes if low <= o.label.confidence < high]
    return Band(
        low=low,
        high=high,
        count=len(inside),
        confidence=_mean([o.label.confidence for o in inside]),
        exact=_mean([o.exact for o in inside]),
        acceptable=_mean([o.acceptable for o in inside]),
    )


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
