"""Is a thread about the docs, and what kind of problem is it?"""

from triage.classify.classifier import Classifier
from triage.classify.follow_up_features import FixLabel
from triage.classify.scope import in_scope

__all__ = ["Classifier", "FixLabel", "in_scope"]
