"""Take out what an item, a decision or a message says of things that the reader may not see, or that are gone."""

import re
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from triage.models import Analysis, Decision, Item, Repository
from triage.models.visibility import current_reader
from triage.queries.likely_fixes import REVIEWS, fixing_commit
from triage.records import Ref, TextFix

WITHHELD_REASON = "Sign in to see why."


def redact(items: Iterable[Item]) -> list[Item]:
    """Return the items, changed in memory so that they can be shown. They must not be saved afterwards."""
    rows = list(items)
    _drop_absent_fixes(rows)
    _drop_absent_originals(rows)
    if current_reader().hidden:
        _withhold_reasons(rows)
    return rows


def redact_reason(text: str) -> str:
    """Return a reason or an error message, unless it names a repository that the reader may not see."""
    names = "|".join(map(re.escape, _hidden_names()))
    return WITHHELD_REASON if names and re.search(rf"(?<![\w.-])({names})(?![\w-])", text, re.IGNORECASE) else text


def visible_decisions(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """Leave out the decisions on private items, and those that name a private item or place."""
    if not (hidden := current_reader().hidden):
        return decisions
    naming = Q()
    for name in _hidden_names():
        naming |= Q(field__in=("duplicate_of", *REVIEWS), value__icontains=f'"{name}#')
        naming |= Q(field__in=REVIEWS, value__icontains=f'"{name}@')
        naming |= Q(field__in=("add_place", "remove_place"), value__repo__iexact=name)
    secret = Decision.objects.filter(naming)
    return decisions.exclude(item__repository__in=hidden).exclude(id__in=secret).exclude(undoes__in=secret)


def may_see_docs(name: str) -> bool:
    """Return whether the reader may see a repository that a stored result names, perhaps by a former name."""
    return name.lower() not in _hidden_names()


def visible_text_fix(item: Item) -> TextFix | None:
    text_fix = fixing_commit(item)
    return text_fix if text_fix and may_see_docs(text_fix.repo) else None


def visible_references(names: Iterable[str]) -> set[str]:
    """Keep a reference to an item that has not been collected, if its source is one that the reader may see."""
    refs = {name: Ref.parse(name) for name in names}
    if not refs:
        return set()
    reader, repositories = current_reader(), Repository.objects.by_name()
    keys = {
        name: (repository.id, ref.number)
        for name, ref in refs.items()
        if (repository := repositories.get(ref.repo.lower())) and repository.active and reader.may_see(repository)
    }
    gone = set(Item.objects.numbered(keys.values()).exclude(gone="").values_list("repository", "number"))
    return {name for name, key in keys.items() if key not in gone}


def _drop_absent_fixes(items: list[Item]) -> None:
    shown = visible_references(name for item in items for name in (*item.fixes, *item.fixed_by))
    for item in items:
        item.fixes = [name for name in item.fixes if name in shown]
        item.fixed_by = [name for name in item.fixed_by if name in shown]


def _drop_absent_originals(items: list[Item]) -> None:
    named = {key for item in items for key in (item.duplicate_of_id, item.original_id) if key}
    if not named:
        return
    shown = set(Item.objects.present().filter(id__in=named).values_list("id", flat=True))
    for item in items:
        if item.duplicate_of_id not in shown:
            item.duplicate_of = None
        if item.original_id not in shown:
            item.original = None


def _withhold_reasons(items: list[Item]) -> None:
    """Replace each status reason that names a private repository's item or quotes a commit to its docs."""
    analyses = Analysis.objects.filter(~Q(text_fix_json=None), item__in=items).only("text_fix_json")
    commits = {
        analysis.item_id: text_fix.commit[:7]
        for analysis in analyses
        if (text_fix := analysis.text_fix) and not may_see_docs(text_fix.repo)
    }
    for item in items:
        quotes_commit = item.id in commits and commits[item.id] in item.status_reason
        item.status_reason = WITHHELD_REASON if quotes_commit else redact_reason(item.status_reason)


def _hidden_names() -> set[str]:
    """Return every name that a hidden repository has had, in lower case."""
    return {name.lower() for repository in current_reader().hidden for name in (repository.name, *repository.aliases)}
