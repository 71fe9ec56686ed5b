from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from triage.environment import generated_secret


class Command(BaseCommand):
    help = "Generate PostgreSQL's password for Compose, unless there is one already."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        password = generated_secret(folder / "postgres-password")
        (folder / "pgpass").touch(mode=0o600)
        (folder / "pgpass").write_text(f"*:*:*:*:{password}\n")
