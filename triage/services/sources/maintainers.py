"""The job that finds out who the maintainers are and makes statuses follow, and an admin's corrections."""

import re
from collections.abc import Iterator

from django.utils import timezone

from triage.models import Item, Repository, User
from triage.models.items import THREAD
from triage.models.maintainers import MERGED, MaintainerCorrection, MaintainerEvidence, MaintainerScan
from triage.models.sources import PEOPLE, SourceFindings, all_sources, reload_sources
from triage.records import Thread
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.items.recompute import recompute
from triage.sources import KnownPeople, Source
from triage.sources.maintainers import ASSOCIATIONS, is_maintainer
from triage.vocabulary import is_bot

RECOMPUTE_BATCH_SIZE = 100
LOGIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,38}")


class CorrectionError(ValueError):
    pass


def correct(owner: str, login: str, counts: bool | None, admin: User) -> None:
    """Say that a person is, or is not, a maintainer of an owner's sources. None leaves it to the evidence again."""
    name, sources = login.strip().removeprefix("@").casefold(), all_sources().of_owner(owner)
    if not sources:
        raise CorrectionError(f"No source belongs to {owner}.")
    if not LOGIN.fullmatch(name):
        raise CorrectionError(f"“{login[:100]}” is not a person's GitHub login.")
    if counts and all(is_bot(name, source) for source in sources):
        raise CorrectionError(f"{name} counts as a bot, and a bot is never a maintainer.")
    with writing():
        MaintainerCorrection.objects.create(
            owner=sources[0].owner, login=name, is_maintainer=counts, made_by=admin.username
        )
        publish_people(sources[0].owner)


def publish_people(owner: str) -> None:
    """Put an owner's mergers and corrections into the registry, and have the statuses of its sources follow."""
    with writing():
        sources = reload_sources().of_owner(owner)
        merges = MaintainerEvidence.objects.filter(kind=MERGED, repository__source_name__in=[s.repo for s in sources])
        people = KnownPeople(
            mergers=frozenset(merges.values_list("login", flat=True)),
            corrections={login: bool(row.is_maintainer) for login, row in MaintainerCorrection.in_force(owner).items()},
        )
        for source in sources:
            if people.differences(source.people):
                stored = {"people_json": PEOPLE.dump_python(people, mode="json")}
                SourceFindings.objects.update_or_create(repo=source.repo, defaults=stored)
                jobs.request("maintainers", source.repo)
        reload_sources()


def find_maintainers(source_name: str) -> None:
    """Search the changed threads for evidence, and recompute the items in which somebody's role has changed."""
    repository = Repository.objects.get(source_name=source_name)
    with writing():  # so that every earlier change has been committed
        scan, _ = MaintainerScan.objects.get_or_create(repository=repository)
        started_at = timezone.now()
    changed = repository.items.filter(changed_at__gte=scan.read_until) if scan.read_until else repository.items.all()
    stored = changed.order_by("number").values_list("facts__thread", flat=True).iterator()
    found = {key: thread.number for thread in map(THREAD.validate_json, stored) for key in _evidence_in(thread)}
    MaintainerEvidence.objects.bulk_create(
        [MaintainerEvidence(repository=repository, login=key[0], kind=key[1], number=found[key]) for key in found],
        ignore_conflicts=True,
    )
    publish_people(repository.source.owner)
    source = repository.source
    affected = _items_affected(repository, source.with_people(PEOPLE.validate_python(scan.applied_json)), source)
    for start in range(0, len(affected), RECOMPUTE_BATCH_SIZE):
        recompute(affected[start : start + RECOMPUTE_BATCH_SIZE])
    scan.read_until, scan.applied_json = started_at, PEOPLE.dump_python(source.people, mode="json")
    scan.save()


def _evidence_in(thread: Thread) -> Iterator[tuple[str, str]]:
    """Yield each login that the thread shows to be a maintainer's, with the kind of evidence."""
    for login, kind in ((thread.merged_by, MERGED), *_speakers(thread)):
        if login and kind in (MERGED, *ASSOCIATIONS):
            yield login.casefold(), kind


def _speakers(thread: Thread) -> set[tuple[str | None, str]]:
    posts = (*thread.comments, *thread.reviews)
    return {(thread.author, thread.association), *((post.author, post.association) for post in posts)}


def _items_affected(repository: Repository, before: Source, now: Source) -> list[int]:
    """Return the items in which somebody speaks who has become a maintainer or has stopped being one."""
    if not (logins := before.people.differences(now.people)):
        return []
    names_one = re.compile(f'"(?:{"|".join(map(re.escape, logins))})"', re.IGNORECASE).search  # quicker than parsing
    rows = Item.objects.filter(repository=repository).order_by("-state").values_list("id", "facts__thread")
    return [
        key
        for key, thread in rows.iterator()
        if names_one(thread)
        and any(
            is_maintainer(*who, before) != is_maintainer(*who, now) for who in _speakers(THREAD.validate_json(thread))
        )
    ]
