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
        parser.add_argument(
            "--same-person",
            action="append",
            default=[],
            metavar="NAME[=NAME_HERE]",
            help="join the backup's NAME to the account here of that name, or of NAME_HERE; can be repeated",
        )

    def handle(self, *, file: str, same_person: list[str], **options: Any) -> None:
        pairs = (pair.partition("=") for pair in same_person)
        same_people = {name.strip(): (name_here or name).strip() for name, _, name_here in pairs}
        try:
            with open(sys.stdin.fileno() if file == "-" else file, encoding="utf-8-sig") as lines:
                report = restore(lines, same_people)
        except (BackupError, OSError, UnicodeDecodeError) as error:
            raise CommandError(f"Nothing was restored from {file}: {error}") from None
        counts = ", ".join(f"{table}: {count:,}" for table, count in report.added.items() if count > 0)
        self.stdout.write(f"Restored. New rows: {counts}." if counts else "Everything in the backup was here already.")
        for note in report.notes:
            self.stdout.write(note)
