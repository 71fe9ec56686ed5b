"""Puts into words the clues that weighed most for a label."""

import re
from collections import defaultdict
from collections.abc import Sequence

from triage.classify.feature_types import OnTopic
from triage.classify.model import NOISE, Floats, to_probabilities

MAX_REASONS = 3
MIN_WEIGHT = 0.12  # in log odds
_QUOTING = re.compile("(the title says|says|has) “([^”]*)”")
NO_REASON = "nothing in it points clearly to a category"


def explain(says: Sequence[str], votes: Floats, best: int) -> tuple[str, ...]:
    if best == NOISE:
        return _merge_quotes(_strongest(says, votes[:, NOISE])[:MAX_REASONS]) or ("nothing in it faults the docs",)
    # A clue counts by what it gives this category beyond the others, each as far as it was in the running.
    rivals = to_probabilities(votes.sum(axis=0))[:NOISE] + 1e-12
    rivals[best] = 0
    margins = votes[:, best] - votes[:, :NOISE] @ (rivals / rivals.sum())
    reasons = [reason for reason in _strongest(says, margins) if not isinstance(reason, OnTopic)][:MAX_REASONS]
    for_docs = _strongest(says, -votes[:, NOISE])[:1]
    if (
        for_docs and votes[[reason != for_docs[0] for reason in says], NOISE].sum() > 0
    ):  # without it, this would be noise
        reasons = _without_repeated_words([*reasons, *for_docs])
    return _merge_quotes(reasons) or (NO_REASON,)


def _strongest(says: Sequence[str], weights: Floats) -> list[str]:
    total: dict[str, float] = defaultdict(float)
    for reason, weight in zip(says, weights.tolist(), strict=True):
        total[reason] += weight
    total.pop("", None)
    least = max(MIN_WEIGHT, max(total.values(), default=0) / 12)
    return _without_repeated_words(
        sorted((reason for reason in total if total[reason] >= least), key=lambda r: -total[r])
    )


def _without_repeated_words(reasons: list[str]) -> list[str]:
    """Drop a reason that quotes a word which an earlier one has quoted."""
    kept: dict[str, set[str]] = {}
    for reason in reasons:
        words = set(match[2].lower().split()) if (match := _QUOTING.match(reason)) else set()
        if not any(words & earlier for earlier in kept.values()):
            kept[reason] = words
    return list(kept)


def _merge_quotes(reasons: list[str]) -> tuple[str, ...]:
    """Join reasons that start alike: `says “a”` and `says “b”` become `says “a” and “b”`."""
    quotes: dict[str, list[str]] = defaultdict(list)
    for reason in reasons:
        match = _QUOTING.fullmatch(reason)
        quotes[match[1] if match else reason] += [f"“{match[2]}”"] if match else []
    return tuple(
        f"{start} {', '.join(said[:-1])} and {said[-1]}" if len(said) > 1 else " ".join([start, *said])
        for start, said in quotes.items()
    )
