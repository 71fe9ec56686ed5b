from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from triage.services.database.setup import prepare, temporarily_migrated

READ_ONLY_COMMANDS = {"backup"}  # they leave the database as it is, even when it is from an older release


class TriageCommand(BaseCommand):
    """A command that sets the database up first, and takes --demo."""

    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.add_argument("--demo", action="store_true", help="use the sample data, in a folder of its own")
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.__module__.rpartition(".")[2] in READ_ONLY_COMMANDS:
                with temporarily_migrated():
                    return super().execute(*args, **options)
            prepare()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None
