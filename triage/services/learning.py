from functools import cache

from triage.classify import Classifier


@cache
def current_classifier() -> Classifier:
    return Classifier.load()
