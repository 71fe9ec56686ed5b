"""How many items each choice of a filter would give, all from one grouped query."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from triage.models import Repository
from triage.models.items import FACETS
from triage.queries.filters import ItemFilter
from triage.vocabulary import Category

_LISTS = ("project", "repo", "kind", "category", "status", "turn", "priority")


@dataclass(frozen=True)
class Facets:
    total: int
    counts: dict[str, Counter[Any]]  # by filter and value, with all the other filters applied


def facets(wanted: ItemFilter) -> Facets:
    repositories = {repository.id: repository for repository in Repository.objects.active()}
    chosen: dict[str, Any] = {name: getattr(wanted, name) for name in _LISTS if getattr(wanted, name)}
    if "all" in wanted.category:
        del chosen["category"]
    if wanted.doubtful is not None:
        chosen["doubtful"] = [wanted.doubtful]
    unchosen: dict[str, Any] = {name: [] for name in _LISTS} | {"category": ["all"], "doubtful": None}
    total, counts = 0, defaultdict[str, Counter[Any]](Counter)
    for group in wanted.model_copy(update=unchosen).items().values(*FACETS).annotate(count=Count("*")):
        if not (repository := repositories.get(group["repository"])):
            continue
        values = {**group, "project": repository.project, "repo": repository.source_name}
        missed = {name for name, allowed in chosen.items() if values[name] not in allowed}
        # Noise shows only to those who ask for a category or for the doubtful.
        hidden = values["category"] == Category.NOT_DOCS and not wanted.category and not wanted.doubtful
        total += 0 if missed or hidden else group["count"]
        for name in (*_LISTS, "doubtful"):
            if missed <= {name} and (not hidden or name in ("category", "doubtful")):
                counts[name][values[name]] += group["count"]
    return Facets(total, counts)
