"""The job that keeps a source's mirror up to date."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from triage.classify import in_scope
from triage.git.blobless import PullCommits
from triage.git.mirror import Mirror, MirrorError
from triage.git.remote import NoSuchBranch, NotServed
from triage.git.remote_listing import default_branch
from triage.models import Item, Job, Passage, Place
from triage.models.docs import MirrorState
from triage.models.items import THREAD
from triage.models.sources import SourceFindings, all_sources, declared_sources, reload_sources
from triage.services import jobs
from triage.services.analysis import job
from triage.services.database.locks import writing
from triage.services.docs.mirror_cache import mirror_of
from triage.sources import Source

RETRY_AFTER = timedelta(minutes=5)


def update_mirror(source_name: str) -> None:
    source = all_sources()[source_name]
    had_history = mirror_of(source).has_history
    try:
        mirror = fetch_mirror(source_name, _pulls_to_fetch(source) if source.shallow else ())
        source = mirror.source
        if not had_history:
            _analyze_again(source)
        known = MirrorState.objects.filter(repo=source.repo).first()
        if known and _has_no_news(mirror, known):
            return
        now = MirrorState(repo=source.repo, tip=mirror.tip(), docs_stamp=_docs_stamp(mirror))
        rewritten = known is not None and not mirror.is_ancestor(known.tip, now.tip)
        same = known is not None and known.docs_stamp == now.docs_stamp and not rewritten
        job.mirror_updated(source, docs_changed=not same, rewritten=rewritten)
    except MirrorError as error:
        retry_at = timezone.now() + RETRY_AFTER if isinstance(error, NotServed) else None
        raise jobs.JobError(str(error), retry_at) from error
    finally:
        jobs.request("diffs", source_name)
    for name in ("releases",) if same else ("sections", "passages", "releases"):
        jobs.request(name, source.repo)
    now.save()
    jobs.request("match", source.repo)
    for name in ("lint", "patches", "picks"):
        jobs.request(name, source.repo)
    for other in all_sources().values():
        if other == source or (other.moved_to and other.moved_to.repo in source.names):
            jobs.request("changes", other.repo)


def _has_no_news(mirror: Mirror, known: MirrorState) -> bool:
    """Return whether the mirror is as it was when this job last succeeded, and so told the others."""
    last = Job.objects.filter(name="mirror", key=known.repo, error="").values_list("succeeded_at", flat=True).first()
    return last is not None and known.tip == mirror.tip() and not mirror.has_changed_since(last)


def fetch_mirror(source_name: str, pulls: Sequence[PullCommits]) -> Mirror:
    """Make or update a source's mirror, which gets these pull requests if it is shallow.

    A source without a `branch` key gets the default branch of the day of its first download, and keeps it for as
    long as it exists.
    """
    source, has_branch_key = all_sources()[source_name], declared_sources()[source_name].has_branch_key
    if not has_branch_key and not MirrorState.objects.filter(repo=source.repo).exists():
        source = _with_default_branch(source)
    try:
        mirror_of(source).update(pulls)
    except NoSuchBranch:
        if has_branch_key:
            raise
        source = _with_default_branch(source)
        mirror_of(source).update(pulls)
    return mirror_of(source)


def _with_default_branch(source: Source) -> Source:
    if branch := default_branch(mirror_of(source).remote):
        SourceFindings.objects.update_or_create(repo=source.repo, defaults={"default_branch": branch})
    return reload_sources()[source.repo]


@contextmanager
def reading(mirror: Mirror) -> Iterator[None]:
    """Turn a MirrorError in the block into a JobError, and ask the mirror's job to check and mend the mirror."""
    try:
        yield
    except MirrorError as error:
        mirror.suspect_damage()
        if not Job.objects.filter(name="mirror", key=mirror.source.repo, tried_at__gt=timezone.now() - RETRY_AFTER):
            jobs.request("mirror", mirror.source.repo)
        raise jobs.JobError(str(error)) from error


def _pulls_to_fetch(source: Source) -> list[PullCommits]:
    """Return the pull requests in scope, open ones first, but for those whose diff showed that they are not docs."""
    pulls = Item.objects.filter(repository__source_name=source.repo, kind="pull", gone="")
    pulls = pulls.docs() | pulls.filter(analysis__lacked_git=True)
    stored = pulls.order_by("-state", "-number").values_list("facts__thread", flat=True)
    threads = map(THREAD.validate_json, stored.iterator())
    return [
        PullCommits(thread.number, thread.base_sha, thread.head_sha, thread.state == "open")
        for thread in threads
        if in_scope(thread, source)
    ]


def _analyze_again(source: Source) -> None:
    """Discard what was found with a mirror that had only the branch's last commit."""
    job.make_due(Item.objects.filter(repository__source_name=source.repo))
    with writing():
        Passage.objects.filter(key__in=Place.objects.filter(repo=source.repo).values("passage_key")).delete()


def _docs_stamp(mirror: Mirror) -> str:
    """Return a hash that changes with the docs, and when the mirror is made anew."""
    docs = [file for file in mirror.files(mirror.tip()).items() if mirror.source.is_doc(file[0])]
    return hashlib.sha256(repr((mirror.made_at, docs)).encode()).hexdigest()
