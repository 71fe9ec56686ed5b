import sys
from argparse import Namespace
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from triage.management import lint


class Command(BaseCommand):
    """Lists `lint` in the help. `triage.cli` runs it without the time that Django takes to start."""

    help = lint.HELP
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        lint.add_arguments(parser)

    def handle(self, **options: Any) -> None:
        sys.exit(lint.run(Namespace(**options)))
