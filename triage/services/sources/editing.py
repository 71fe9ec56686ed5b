"""Add, change and remove the sources that are kept in the database."""

import json
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.utils import timezone

from triage.models import Job, User
from triage.models.docs import MirrorState
from triage.models.sources import AddedSource, SourceProposal, reload_sources
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.database.setup import register_sources
from triage.services.docs.mirror_cache import mirror_of
from triage.sources import Source, SourcesError, parse_source

MAX_ADDED_SOURCES = 100


class SourceConflict(SourcesError):
    """The keys are sound, but do not fit the other sources."""


def find_added(name: str) -> AddedSource | None:
    """Return the added source of that name, unless it was removed or the sources file has taken it over."""
    row = AddedSource.objects.filter(repo__iexact=name, removed_at=None).first()
    return None if row is None or settings.FILE_SOURCES.clash_with(row.source) else row


def check_keys(name: str, keys: Mapping[str, Any]) -> Source:
    """Return the source with these keys, or raise SourcesError."""
    if "write_back" in keys:
        raise SourcesError("key write_back: writing to GitHub can be switched on only in the sources file")
    if "repo" in keys:
        raise SourcesError("key repo: the name is given apart from the other keys")
    if "\\u0000" in json.dumps(keys):  # PostgreSQL could not store it
        raise SourcesError("a key or a value has a NUL character in it")
    return parse_source({**keys, "repo": name})


def save_source(name: str, keys: Mapping[str, Any], admin: User) -> Source:
    """Add a source, or replace the keys of an added one, and have it read at once."""
    source = check_keys(name, keys)
    with writing():
        row = AddedSource.objects.filter(repo__iexact=source.repo).first() or AddedSource(repo=source.repo)
        _require_fit(source, replaces=row.repo if find_added(row.repo) else "")
        if not row.id or row.removed_at:
            row.added_by, row.added_at, row.removed_at = admin.username, timezone.now(), None
        row.keys = dict(keys)
        row.save()
        if not source.has_branch_key:  # have the default branch looked up afresh
            MirrorState.objects.filter(repo=row.repo).delete()
        SourceProposal.objects.filter(repo__iexact=row.repo).delete()
        register_sources()
        jobs.request_sync([row.repo])
        jobs.request("analyze", row.repo)
    return row.source


def remove_source(row: AddedSource) -> None:
    """Stop reading and showing a source, and delete its mirror. Its items and decisions come back with it."""
    with writing():
        others = [other for other in reload_sources().values() if other.repo != row.repo]
        names = {name.lower() for name in row.source.names}
        if dependent := next((other for other in others if names & set(map(str.lower, other.docs_in))), None):
            raise SourceConflict(f"{dependent.repo} looks for its docs in {row.repo}. Take it out there first.")
        AddedSource.objects.filter(id=row.id).update(removed_at=timezone.now())
        Job.objects.filter(key=row.repo).delete()
        register_sources()
    mirror_of(row.source).delete()


def restore_source(values: dict[str, Any]) -> tuple[AddedSource, bool]:
    """Find or add a backup's source, and apply its removal unless it has been added here since."""
    name, removed_at = check_keys(values["repo"], values["keys"]).repo, values["removed_at"]
    row, new = AddedSource.objects.get_or_create(repo__iexact=name, defaults=values | {"repo": name})
    if removed_at:
        AddedSource.objects.filter(id=row.id, removed_at=None, added_at__lt=removed_at).update(removed_at=removed_at)
    return row, new


def _require_fit(source: Source, replaces: str) -> None:
    known = reload_sources()
    if listed := settings.FILE_SOURCES.clash_with(source):
        raise SourceConflict(f"{listed.repo} is in the sources file, and can be changed only there.")
    if clash := next((known[name] for name in source.names if name in known and known[name].repo != replaces), None):
        raise SourceConflict(f"{clash.repo} is a source already, and has had one of these names.")
    if unknown := [name for name in source.docs_in if name not in known]:
        raise SourcesError(f"key docs_in: {unknown[0]} is not a source")
    if not replaces and AddedSource.objects.filter(removed_at=None).count() >= MAX_ADDED_SOURCES:
        raise SourceConflict(f"At most {MAX_ADDED_SOURCES} sources can be added here. List more in the sources file.")
