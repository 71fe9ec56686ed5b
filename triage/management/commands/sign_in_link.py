from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from triage.management.base import TriageCommand
from triage.services.people import accounts


class Command(TriageCommand):
    help = "Print a one-time sign-in link for a maintainer, whose account is made if there is none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--admin", action="store_true", help="let this person manage accounts and mailing lists")

    def handle(self, *, name: str, admin: bool, **options: Any) -> None:
        try:
            user = accounts.named(name)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        if not user.is_active:
            raise CommandError(f"{user}'s access has been removed. An admin can restore it on the Team page.")
        if admin:
            user.is_staff = True
            user.save()
        self.stdout.write(settings.BASE_URL + accounts.sign_in_path(user))
