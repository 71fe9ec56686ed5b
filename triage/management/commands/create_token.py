from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from triage.management.base import TriageCommand
from triage.models.tokens import Token
from triage.services.people import accounts


class Command(TriageCommand):
    help = "Print a new API token for a maintainer, who is made if need be."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the maintainer's user name")
        parser.add_argument("--read-only", action="store_true", help="a token that reads, notes too, but cannot decide")

    def handle(self, *args: Any, name: str, read_only: bool, **options: Any) -> None:
        try:
            user = accounts.named(name.strip())
        except ValidationError as error:
            raise CommandError(f"NAME: {' '.join(error.messages)}") from None
        if not user.is_active:
            raise CommandError(f"The account of {user} is switched off, so a token would not work.")
        if not user.has_access:
            raise CommandError(f"{user} must sign in with GitHub first, as a listed person or a member.")
        secret = Token.objects.issue(user, "create_token", read_only)
        self.stdout.write(f"A {'read-only' if read_only else 'writing'} token for {user}. It is shown only this once:")
        self.stdout.write(secret)
