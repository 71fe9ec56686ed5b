"""The job that keeps a source's mirror up to date."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from triage.doctree.download import NotServed
from triage.doctree.mirror import Mirror, MirrorError
from triage.models import Job
from triage.models.docs import MirrorState
from triage.services import analyze, jobs
from triage.services.library import mirror_of

RETRY_AFTER = timedelta(minutes=5)


def update_mirror(source_name: str) -> None:
    source = settings.SOURCES[source_name]
    mirror = mirror_of(source)
    try:
        mirror.update()
        now = MirrorState(repo=source.repo, tip=mirror.tip(), docs_stamp=_docs_stamp(mirror))
        known = MirrorState.objects.filter(repo=source.repo).first()
        rewritten = known is not None and not source.shallow and not mirror.is_ancestor(known.tip, now.tip)
        same = known is not None and known.docs_stamp == now.docs_stamp and not rewritten
        analyze.mirror_updated(source, docs_changed=not same, rewritten=rewritten)
    except MirrorError as error:
        retry_at = timezone.now() + RETRY_AFTER if isinstance(error, NotServed) else None
        raise jobs.JobError(str(error), retry_at) from error
    for name in ("releases",) if same else ("sections", "passages", "releases"):
        jobs.request(name, source.repo)
    now.save()


@contextmanager
def reading(mirror: Mirror) -> Iterator[None]:
    """For a job that reads a mirror: if it is damaged, say so, and have the mirror job mend it."""
    try:
        yield
    except MirrorError as error:
        if not Job.objects.filter(name="mirror", key=mirror.source.repo, tried_at__gt=timezone.now() - RETRY_AFTER):
            jobs.request("mirror", mirror.source.repo)
        raise jobs.JobError(str(error)) from error


def _docs_stamp(mirror: Mirror) -> str:
    """It changes with the docs, and when the mirror is made anew: items may have been analysed without it."""
    docs = [file for file in mirror.files(mirror.tip()).items() if mirror.source.is_doc(file[0])]
    return hashlib.sha256(repr((mirror.made_at, docs)).encode()).hexdigest()
