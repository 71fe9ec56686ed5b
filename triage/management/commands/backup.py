import os
import stat
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.management.base import CommandError, CommandParser

from triage.management.base import TriageCommand
from triage.services.backup.write import backup


class Command(TriageCommand):
    help = "Save decisions, accounts, tokens and subscriptions. The file holds secrets."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", default="-", help="by default, standard output")

    def handle(self, *, file: str, **options: Any) -> None:
        try:
            if file == "-":
                _write_to_stdout(backup())
            else:
                _write_to_file(Path(file).resolve(), backup())
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None


def _write_to_stdout(content: bytes) -> None:
    """Make a file that the shell has opened, as in `backup > FILE`, readable only by its owner."""
    status = os.fstat(sys.stdout.fileno())
    if stat.S_ISREG(status.st_mode) and status.st_uid == os.getuid():
        os.fchmod(sys.stdout.fileno(), 0o600)
    sys.stdout.buffer.write(content)


def _write_to_file(path: Path, content: bytes) -> None:
    """Replace the file with one that only its owner can read. A failure leaves the last backup whole."""
    if path.exists() and not path.is_file():
        raise CommandError(f"{path} is not a regular file.")
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)
