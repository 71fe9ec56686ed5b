"""Puts into words the clues that weighed most for a label."""

from collections import defaultdict
from collections.abc import Sequence

from triage.classify.clues import OnTopic
from triage.classify.model import NOISE, Floats, chances

MOST_REASONS = 3
LEAST_WEIGHT = 0.12  # in log odds
NO_REASON = "nothing in it points clearly to a category"


def explain(says: Sequence[str], votes: Floats, best: int) -> tuple[str, ...]:
    if best == NOISE:
        return tuple(_strongest(says, votes[:, NOISE])[:MOST_REASONS]) or ("nothing in it faults the docs",)
    # A clue counts by what it gives this category beyond the others, each as far as it was in the running.
    rivals = chances(votes.sum(axis=0))[:NOISE] + 1e-12
    rivals[best] = 0
    margins = votes[:, best] - votes[:, :NOISE] @ (rivals / rivals.sum())
    reasons = [reason for reason in _strongest(says, margins) if not isinstance(reason, OnTopic)][:MOST_REASONS]
    for_docs = _strongest(says, -votes[:, NOISE])[:1]
    if (
        for_docs and votes[[reason != for_docs[0] for reason in says], NOISE].sum() > 0
    ):  # without it, this would be noise
        reasons = _distinct([*reasons, *for_docs])
    return tuple(reasons) or (NO_REASON,)


def _strongest(says: Sequence[str], weights: Floats) -> list[str]:
    total: dict[str, float] = defaultdict(float)
    for reason, weight in zip(says, weights.tolist(), strict=True):
        total[reason] += weight
    total.pop("", None)
    least = max(LEAST_WEIGHT, max(total.values(), default=0) / 12)
    return _distinct(sorted((reason for reason in total if total[reason] >= least), key=lambda r: -total[r]))


def _distinct(reasons: list[str]) -> list[str]:
    """Of `the title says “dead link”` and `says “link”`, only the first."""
    kept: dict[str, set[str]] = {}
    for reason in reasons:
        words = set(reason.partition("says “")[2].lower().rstrip("”").split())
        if not any(words & earlier for earlier in kept.values()):
            kept[reason] = words
    return list(kept)
