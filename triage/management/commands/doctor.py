from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from triage.input_text import one_line
from triage.services.doctor import diagnose


class Command(BaseCommand):
    help = "Check git, the database, Redis, mail, the token and each source, and say what to do. It changes nothing."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="check the sample data's folder")

    def handle(self, **options: Any) -> None:
        styles = {"ok": self.style.SUCCESS, "warn": self.style.WARNING, "FAIL": self.style.ERROR}
        failures = []
        for name, diagnosis in diagnose():
            self.stdout.write(f"{styles[diagnosis.level](f'{diagnosis.level:4}')}  {name}: {one_line(diagnosis.words)}")
            self.stdout.flush()
            if diagnosis.level == "FAIL":
                failures.append(name)
        if failures:
            raise CommandError(f"These checks failed: {', '.join(failures)}.")
