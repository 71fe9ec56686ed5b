"""Puts into words what weighed most for a label. A sentence weighs as much as all the clues in it."""

from collections import defaultdict

from triage.classify.feature_types import OnTopic, Quote
from triage.classify.model import NOISE, Floats, Hashed, to_probabilities

MAX_REASONS = 3
MAX_QUOTES = 2
MIN_WEIGHT = 0.2  # in log odds
MIN_SHARE = 0.35  # of the strongest reason's weight
NO_REASON = "nothing in it points clearly to a category"


def explain(item: Hashed, votes: Floats, best: int) -> tuple[str, ...]:
    for_noise = _weigh(item, votes[:, NOISE])
    if best == NOISE:
        return tuple(_strongest(for_noise)) or ("nothing in it faults the docs",)
    # A clue counts by what it gives this category beyond the others, each as far as it was in the running.
    rivals = to_probabilities(votes.sum(axis=0))[:NOISE] + 1e-12
    rivals[best] = 0
    margins = _weigh(item, votes[:, best] - votes[:, :NOISE] @ (rivals / rivals.sum()))
    reasons = _strongest({reason: margin for reason, margin in margins.items() if not isinstance(reason, OnTopic)})
    for reason in _strongest({reason: -weight for reason, weight in for_noise.items()})[:1]:
        if votes[:, NOISE].sum() > for_noise[reason] and reason not in reasons:  # without it, this would be noise
            reasons = [*reasons[: MAX_REASONS - 1], reason]
    return tuple(reasons) or (NO_REASON,)


def _weigh(item: Hashed, weights: Floats) -> dict[str, float]:
    """Return the weight of each reason. A clue that is seen several times shares its weight out."""
    per_unit = (weights / (item.values + 1e-9)).tolist()
    total: dict[str, float] = defaultdict(float)
    for position, (_, says, value) in zip(item.positions, item.sightings, strict=True):
        total[says] += per_unit[position] * value
    total.pop("", None)
    return total


def _strongest(weights: dict[str, float]) -> list[str]:
    least = max(MIN_WEIGHT, MIN_SHARE * max(weights.values(), default=0))
    strong = sorted((reason for reason in weights if weights[reason] >= least), key=lambda reason: -weights[reason])
    spare_quotes = [reason for reason in strong if isinstance(reason, Quote)][MAX_QUOTES:]
    return [reason for reason in strong if reason not in spare_quotes][:MAX_REASONS]
