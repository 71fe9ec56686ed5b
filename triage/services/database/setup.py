"""Bring a data folder, new or old, up to date with this release and the sources file."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from triage.models import Item, Repository
from triage.models.count_triggers import is_counting
from triage.models.sources import all_sources, reload_sources
from triage.services.database.locks import writing
from triage.services.database.schema import has_pending_migrations, migration_lock


def prepare() -> None:
    """Migrate the database if need be, and register the sources."""
    with migration_lock():
        if has_pending_migrations() or not is_counting():
            call_command("migrate", interactive=False, verbosity=0)
    register_sources()
    if settings.DEMO:  # before any job looks for the sample's repositories
        from triage.services.github.demo_collector import collect_sample  # it loads most of the program

        for name in all_sources():
            collect_sample(name)


@contextmanager
def temporarily_migrated() -> Iterator[None]:
    """Let the block read an older database with today's models, in a transaction that is then rolled back."""
    with migration_lock():
        pending = has_pending_migrations()
    if not pending:
        reload_sources()
        yield
        return
    # SQLite cannot switch its foreign key checks off inside a transaction, and its migrations need them off.
    with migration_lock(), connection.constraint_checks_disabled(), writing():
        executor = MigrationExecutor(connection, progress_callback=_run_deferred_checks)
        executor.migrate(executor.loader.graph.leaf_nodes())
        reload_sources()
        yield
        transaction.set_rollback(True)


def _run_deferred_checks(action: str, *details: object) -> None:
    """Do after each migration what its commit would: PostgreSQL alters no table that has checks pending."""
    if action == "apply_success":
        connection.check_constraints()


def register_sources() -> None:
    """Create or update the Repository of each source, reusing the row that it had under a former name."""
    with writing():
        sources = reload_sources()
        own = {row.source_name: row for row in Repository.objects.filter(source_name__in=sources)}
        known, listed = Repository.objects.exclude(source_name__in=own).by_name(), []
        were_listed = set(Repository.objects.active().values_list("id", flat=True))
        for source in sources.values():
            names = [name.lower() for name in source.names]
            earlier = (known[name] for name in names if name in known and known[name].id not in listed)
            repository = own.get(source.repo) or next(earlier, None) or Repository(name=source.repo)
            repository.source_name, repository.project, repository.active = source.repo, source.project, True
            new_names = set(names).difference(repository.aliases)
            repository.aliases = sorted({*repository.aliases, *names})
            repository.save()
            for name in new_names:  # references to it could not be linked before
                Item.objects.exclude(repository=repository).naming(name).update(analysis_due_at=timezone.now())
            listed.append(repository.id)
        Repository.objects.exclude(id__in=listed).update(active=False)
        Item.objects.filter(repository__in=were_listed ^ set(listed)).update(changed_at=timezone.now())
