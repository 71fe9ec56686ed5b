"""The job that folds backports into their originals, and follows merged fixes into release branches and tags."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict

from django.db.models import QuerySet
from django.utils import timezone

from triage.git.mirror import Mirror
from triage.input_text import storable
from triage.models import Item, Repository
from triage.models.items import THREAD
from triage.models.releases import RELEASES, DirectCommit, MissingBackport, Release, ReleaseLine, Shipment
from triage.queries.likely_fixes import fixing_commits
from triage.releases.cherry_picks import PullSummary
from triage.releases.direct_commits import direct_commits
from triage.releases.tracking import ReleaseProgress, Releases
from triage.services.database.locks import writing
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import reading
from triage.vocabulary import Category

VERSION = 2
BATCH_SIZE = 500


def track_releases(source_name: str) -> None:
    repository = Repository.objects.get(source_name=source_name)
    source = repository.source
    mirror = mirror_of(source)
    if not (source.release_branches or source.release_tags):
        _forget(repository)
    elif mirror.exists and mirror.has_history:
        with reading(mirror):
            _track(repository, mirror)
    elif source.release_branches and not ReleaseLine.objects.filter(repository=repository).exists():
        _fold_by_message(repository)


def _track(repository: Repository, mirror: Mirror) -> None:
    pulls = _pulls(repository)
    fixes = fixing_commits(repository)
    rows = list(pulls.order_by("id").values_list("id", "number", "state", "category", "updated_at", "closed_at"))
    inputs = (VERSION, mirror.source.model_dump_json(), mirror.git.text("for-each-ref"), rows, fixes)
    stamp = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if ReleaseLine.objects.filter(repository=repository, stamp=stamp).exists():
        return

    ids = {number: key for key, number, *_ in rows}
    releases = Releases(mirror, (pull for pull in _read(pulls) if pull.number in ids))
    journeys = {key: releases.journey_of_commit(fix.commit, fix.committed_at) for key, fix in fixes.items()}
    missing = []
    open_numbers = {number for _, number, state, *_ in rows if state == "open"}
    open_picks = {
        (original, releases.pulls[pick].base_ref): ids[pick]
        for pick, originals in releases.picks.originals.items()
        for original in originals
        if pick in open_numbers
    }
    for key, number, _, category, updated_at, closed_at in rows:
        pull = releases.pulls.get(number)
        if pull and pull.merged and category not in ("", Category.NOT_DOCS):
            journeys[key] = releases.journey(pull)
            missing += [
                MissingBackport(
                    item_id=key,
                    branch=branch,
                    merged_at=closed_at or updated_at,
                    open_pick_id=open_picks.get((number, branch)),
                )
                for branch in journeys[key].lacking
            ]
    tags = RELEASES.dump_python([Release(**asdict(tag)) for tag in releases.tags], mode="json")
    direct = list(_direct_commits(repository, releases)) if releases.tags else []
    with writing():
        _fold(repository, {ids[pick]: ids[originals[0]] for pick, originals in releases.picks.originals.items()})
        _save_shipments(repository, journeys)
        _save_missing(repository, missing)
        repository.direct_commits.all().delete()
        DirectCommit.objects.bulk_create(direct, BATCH_SIZE)
        ReleaseLine(repository=repository, tags_json=tags, branches=list(releases.branches), stamp=stamp).save()


def _direct_commits(repository: Repository, releases: Releases) -> Iterator[DirectCommit]:
    for entry, journey in direct_commits(releases):
        tag = journey.tag.name if journey.tag else None if journey.state == "unknown" else ""
        yield DirectCommit(
            repository=repository,
            commit=entry.commit,
            subject=storable(entry.subject),
            committed_at=entry.committed_at,
            tag=tag,
        )


def _pulls(repository: Repository) -> QuerySet[Item]:
    """Return the pull requests to track: all if there are backports to fold, and else the closed docs ones."""
    pulls = Item.objects.filter(repository=repository, kind="pull", gone="")
    return pulls if repository.source.release_branches else pulls.docs().filter(state="closed")


def _read(pulls: QuerySet[Item]) -> Iterator[PullSummary]:
    return (
        PullSummary.of(THREAD.validate_json(thread))
        for thread in pulls.values_list("facts__thread", flat=True).iterator()
    )


def _fold_by_message(repository: Repository) -> None:
    """Fold the backports whose own text names their original, which takes no mirror."""
    ids, branches = dict(_pulls(repository).values_list("number", "id")), repository.source.release_branches
    pulls = {pull.number: pull for pull in _read(_pulls(repository)) if pull.number in ids}
    originals = {
        ids[pick.number]: ids[number]
        for pick in pulls.values()
        for number in reversed(pick.picked_pulls)
        if number in pulls and pick.may_be_pick_of(pulls[number], branches)
    }
    with writing():
        _fold(repository, originals)


def _forget(repository: Repository) -> None:
    with writing():
        _fold(repository, {})
        _save_shipments(repository, {})
        _save_missing(repository, [])
        repository.direct_commits.all().delete()
        ReleaseLine.objects.filter(repository=repository).delete()


def _fold(repository: Repository, originals: dict[int, int]) -> None:
    known = dict(repository.items.exclude(original=None).values_list("id", "original"))
    for key in known.keys() | originals.keys():
        if known.get(key) != originals.get(key):
            Item.objects.filter(id=key).update(original=originals.get(key), changed_at=timezone.now())


def _save_shipments(repository: Repository, journeys: dict[int, ReleaseProgress]) -> None:
    tags = {
        key: journey.tag.name if journey.tag else "" for key, journey in journeys.items() if journey.state != "unknown"
    }
    known = dict(Shipment.objects.filter(repository=repository).values_list("item", "tag"))
    changed = sorted(key for key in known.keys() | tags.keys() if known.get(key) != tags.get(key))
    for start in range(0, len(changed), BATCH_SIZE):
        keys = changed[start : start + BATCH_SIZE]
        Shipment.objects.filter(item__in=keys).delete()
        Shipment.objects.bulk_create(
            Shipment(item_id=key, repository=repository, tag=tags[key]) for key in keys if key in tags
        )
        Item.objects.filter(id__in=keys).update(changed_at=timezone.now())


def _save_missing(repository: Repository, missing: list[MissingBackport]) -> None:
    """Replace the missing backports. A row that stays keeps its key, since API cursors name it."""
    stored = MissingBackport.objects.filter(item__repository=repository)
    keys = {(item, branch): key for key, item, branch in stored.values_list("id", "item", "branch")}
    for row in missing:
        row.pk = keys.get((row.item_id, row.branch))
    stored.delete()
    MissingBackport.objects.bulk_create(missing)
