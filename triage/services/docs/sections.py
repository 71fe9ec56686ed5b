"""The job that stores the sections at the tip of a source's docs, for the docs map and the place picker."""

from django.db import transaction

from triage.models import Section
from triage.models.sources import all_sources
from triage.services.docs.mirror_cache import docs_of
from triage.services.docs.mirror_updates import reading

COLUMNS = ("path", "start_line", "end_line", "heading", "anchor", "commit")


def store_sections(source_name: str) -> None:
    """Replace the source's stored sections. Without a mirror, the last known ones stay."""
    docs = docs_of(all_sources()[source_name])
    if not docs.mirror or not docs.mirrored:
        return
    with reading(docs.mirror):
        tree = docs.tree()
    rows = [
        (found.path, found.start_line, found.end_line, found.heading, next(iter(found.anchors), ""), tree.commit)
        for found in tree.sections
    ]
    stored = Section.objects.filter(repo=source_name)
    if sorted(stored.values_list(*COLUMNS)) == sorted(rows):
        return
    sections = [Section(repo=source_name, **dict(zip(COLUMNS, row, strict=True))) for row in rows]
    with transaction.atomic():
        stored.delete()
        Section.objects.exclude(repo__in=list(all_sources())).delete()
        Section.objects.bulk_create(sections, batch_size=1000)
