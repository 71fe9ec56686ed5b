from typing import Any

from django.apps import apps
from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.db.models.signals import pre_migrate

from triage.services.database.schema import migration_lock
from triage.services.database.snapshots import SnapshotError, take_snapshot


class Command(migrate.Command):
    help = "Upgrade the database, after copying it to the data folder's snapshots."

    def handle(self, *args: Any, **options: Any) -> None:
        app = apps.get_app_config("triage")  # the signal is sent once for each app
        pre_migrate.connect(self._take_snapshot, sender=app)
        try:
            with migration_lock():
                super().handle(*args, **options)
        except SnapshotError as error:
            raise CommandError(str(error)) from None
        finally:
            pre_migrate.disconnect(self._take_snapshot, sender=app)

    def _take_snapshot(self, plan: list[Any], **signal: object) -> None:
        if plan and (path := take_snapshot()):
            message = (
                f"Migrating the database. Its snapshot is {path}, and docs/guide/upgrading.md says how to go back."
            )
            self.stderr.write(message, style_func=str)
