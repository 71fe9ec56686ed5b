import sys
from typing import Any

from django.core.management.base import CommandError, CommandParser

from triage.management.base import TriageCommand
from triage.services.backup.format import BackupError
from triage.services.backup.restore import restore


class Command(TriageCommand):
    help = "Add what a backup holds to the database. Nothing that is there is lost, and twice is the same as once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="or - for standard input")

    def handle(self, *, file: str, **options: Any) -> None:
        try:
            with open(sys.stdin.fileno() if file == "-" else file, encoding="utf-8-sig") as lines:
                added = +restore(lines)
        except (BackupError, OSError, UnicodeDecodeError) as error:
            raise CommandError(f"Nothing was restored from {file}: {error}") from None
        counts = ", ".join(f"{table}: {count:,}" for table, count in added.items())
        self.stdout.write(f"Restored. New rows: {counts}." if added else "Everything in the backup was here already.")
