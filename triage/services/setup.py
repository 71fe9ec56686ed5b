"""Bring a data folder, new or old, up to date with this release and the sources file."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from triage.models import Repository
from triage.services.locks import writing
from triage.services.sample import collect_sample


def prepare() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
    register_sources()
    if settings.DEMO:  # before any job looks for the sample's repositories
        for name in settings.SOURCES:
            collect_sample(name)


def register_sources() -> None:
    """Give each source its row, which is the old one if it was listed under another name before."""
    with writing():
        own = {row.source_name: row for row in Repository.objects.filter(source_name__in=settings.SOURCES)}
        known, listed = Repository.objects.exclude(source_name__in=own).by_name(), []
        for source in settings.SOURCES.values():
            names = [name.lower() for name in source.names]
            earlier = (known[name] for name in names if name in known and known[name].id not in listed)
            repository = own.get(source.repo) or next(earlier, None) or Repository(name=source.repo)
            repository.source_name, repository.project, repository.active = source.repo, source.project, True
            repository.aliases = sorted({*repository.aliases, *names})
            repository.save()
            listed.append(repository.id)
        Repository.objects.exclude(id__in=listed).update(active=False)
