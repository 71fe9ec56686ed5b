"""How many items a filter gives, and how many each choice of its menus would."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Aggregate, Count, Q

from triage.models.counts import FacetCount
from triage.models.items import FACETS, ItemQuerySet
from triage.models.visibility import visible_repositories
from triage.queries.filters import MAX_SORTED, ItemFilter
from triage.queries.subqueries import JoinedKeys
from triage.vocabulary import Category

_LISTS = ("project", "repo", "kind", "category", "status", "turn", "priority")
_IN_KEPT_COUNTS = {*_LISTS, "doubtful", "state", "folded", "snoozed"}
_OTHER_DEFAULTS = {
    name: field.default for name, field in ItemFilter.model_fields.items() if name not in _IN_KEPT_COUNTS
}


@dataclass(frozen=True)
class Facets:
    total: int
    counts: dict[str, Counter[Any]]  # by filter and value, with all the other filters applied
    keys: list[int] | None = None  # of the filter's items, if they were costly to find and are not too many


def facets(wanted: ItemFilter) -> Facets:
    repositories = {repository.id: repository for repository in visible_repositories()}
    chosen: dict[str, Any] = {name: getattr(wanted, name) for name in _LISTS if getattr(wanted, name)}
    if "all" in wanted.category:
        del chosen["category"]
    if wanted.doubtful is not None:
        chosen["doubtful"] = [wanted.doubtful]
    unchosen: dict[str, Any] = {name: [] for name in _LISTS} | {"category": ["all"], "doubtful": None}
    total, counts = 0, defaultdict[str, Counter[Any]](Counter)
    joined_keys = []
    for group in _groups(wanted.model_copy(update=unchosen)):
        if not (repository := repositories.get(group["repository"])):
            continue
        values = {**group, "project": repository.project, "repo": repository.source_name}
        missed = {name for name, allowed in chosen.items() if values[name] not in allowed}
        # Noise shows only to those who ask for a category or for the doubtful.
        hidden = values["category"] == Category.NOT_DOCS and not wanted.category and not wanted.doubtful
        if not (missed or hidden):
            total += group["size"]
            joined_keys.append(group.get("keys", ""))
        if len(missed) > 1:
            continue
        for name in missed or (*_LISTS, "doubtful"):
            if not hidden or name in ("category", "doubtful"):
                counts[name][values[name]] += group["size"]
    if wanted.is_costly and total <= MAX_SORTED:
        return Facets(total, counts, [int(key) for joined in joined_keys for key in joined.split(",")])
    return Facets(total, counts)


def totals_with(wanted: ItemFilter, changes: list[dict[str, Any]]) -> list[int]:
    """Return the filter's total with each of these changes. Those that only narrow it are counted in one pass."""
    everything = ItemFilter(category=["all"])
    narrowed = {
        f"total{index}": Count("id", filter=everything.model_copy(update=change).conditions(by_facets=False))
        for index, change in enumerate(changes)
        if all(getattr(wanted, name) == getattr(everything, name) for name in change)
    }
    found = wanted.items().aggregate(**narrowed)
    return [
        found[key] if (key := f"total{index}") in found else wanted.model_copy(update=change).items().count()
        for index, change in enumerate(changes)
    ]


def has_kept_counts(wanted: ItemFilter) -> bool:
    """Return whether `facets` answers without reading the items, and so at the same cost however many they are."""
    return all(getattr(wanted, name) == default for name, default in _OTHER_DEFAULTS.items())


def _groups(wanted: ItemFilter) -> list[Any]:
    """Return the sizes of the groups of items that are alike in FACETS. A group may come more than once."""
    if wanted.is_costly:
        return _counted(wanted.items(), keys=JoinedKeys("id"))
    if not has_kept_counts(wanted):
        return _counted(wanted.items())
    once_snoozed = _counted(wanted.items(by_facets=False).filter(snoozed_until__isnull=False))
    if wanted.snoozed:
        return once_snoozed
    in_state = Q() if wanted.state == "all" else Q(state=wanted.state)
    folded = Q() if wanted.folded is None else Q(folded=wanted.folded)
    return [*once_snoozed, *FacetCount.objects.filter(in_state & folded, size__gt=0).values(*FACETS, "size")]


def _counted(items: ItemQuerySet, **more: Aggregate) -> list[Any]:
    return list(items.values(*FACETS).annotate(size=Count("*"), **more))
