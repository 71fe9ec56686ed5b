"""Find the items that a person names, in any form that GitHub or doc-triage prints."""

from collections.abc import Sequence

from django.db.models import Q

from triage.models import Item, Repository
from triage.models.items import ItemQuerySet, with_repositories
from triage.records import Ref


def named_items(names: Sequence[str], among: ItemQuerySet, home: Q | None = None) -> list[Item]:
    """Return the item for each name, or raise a ValueError that says which names none, or several.

    `home` is a condition on the repositories in which a bare number is looked for, and there an open item beats a
    closed one. Without it, a bare number is refused.
    """
    refs, repositories = [Ref.parse(name) for name in names], Repository.objects.by_name()
    if home is None and (bare := next((ref for ref in refs if not ref.repo), None)):
        raise ValueError(f"{bare} needs its OWNER/NAME.")
    at_home = list(Repository.objects.filter(home)) if home else []
    homes = (_meant_by(ref.repo, repositories) if ref.repo else at_home for ref in refs)
    keys = [[(each.id, ref.number) for each in some] for ref, some in zip(refs, homes, strict=True)]
    found = among.numbered(key for some in keys for key in some).select_related("repository")
    by_key = {(item.repository_id, item.number): item for item in found}
    return [_only(name, [by_key[key] for key in some if key in by_key]) for name, some in zip(names, keys, strict=True)]


def collected(names: Sequence[str], among: ItemQuerySet) -> dict[str, Item]:
    """Return the items by their whole names, as `fixes` has them, in one query. A name without an item is left out."""
    if not names:
        return {}
    repositories, refs = Repository.objects.by_name(), {name: Ref.parse(name) for name in names}
    keys = {name: (home.id, ref.number) for name, ref in refs.items() if (home := repositories.get(ref.repo.lower()))}
    found = {(item.repository_id, item.number): item for item in with_repositories(among.numbered(keys.values()))}
    return {name: found[key] for name, key in keys.items() if key in found}


def answering_to(name: str) -> ItemQuerySet | None:
    """Return all the items that a name may mean, or None if it is not an item's name."""
    try:
        ref = Ref.parse(name)
    except ValueError:
        return None
    repositories = Repository.objects.by_name()
    homes = _meant_by(ref.repo, repositories) if ref.repo else repositories.values()
    return Item.objects.numbered((repository.id, ref.number) for repository in homes)


def _meant_by(name: str, repositories: dict[str, Repository]) -> list[Repository]:
    """Take OWNER/NAME or NAME alone. A repository's present name beats another's former one."""
    wanted = name.lower()
    found = {each for known, each in repositories.items() if wanted in (known, known.partition("/")[2])}
    return sorted({each for each in found if each.name.lower().endswith(f"/{wanted}")} or found, key=str)


def _only(name: str, candidates: list[Item]) -> Item:
    if not Ref.parse(name).repo:
        candidates = [item for item in candidates if item.state == "open"] or candidates
    if len(candidates) > 1:
        raise ValueError(f"{name} could be {' or '.join(map(str, candidates))}. Give the whole name.")
    if not candidates:
        raise ValueError(f"{name} is not among the collected items.")
    return candidates[0]
