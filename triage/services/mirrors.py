"""The git mirrors in the data folder."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from triage.doctree.mirror import MirrorError
from triage.services import analyze, jobs
from triage.services.library import mirror_of


def update_mirror(source_name: str) -> None:
    source = settings.SOURCES[source_name]
    mirror = mirror_of(source)
    before = mirror.tip() if mirror.exists else None
    try:
        mirror.update()
    except MirrorError as error:
        raise jobs.JobError(str(error), timezone.now() + timedelta(minutes=5)) from error
    analyze.mirror_updated(source, docs_changed=mirror.tip() != before)
