from typing import Any

from django.core.management.base import CommandError, CommandParser

from triage.digest import delivery
from triage.digest.compose import compose
from triage.digest.mails import digest_mail
from triage.digest.scope import DigestScope
from triage.digest.transport import MailError, outbox
from triage.management.base import TriageCommand
from triage.models.digests import Outcome, Subscription
from triage.services.people.subscriptions import plain_address


class Command(TriageCommand):
    help = "Send the weekly digests that are due."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--preview", action="store_true", help="print this week's digest, and send nothing")
        parser.add_argument("--to", metavar="ADDRESS", help="send it to this address now; or preview theirs")

    def handle(self, *, preview: bool, to: str | None, **options: Any) -> None:
        try:
            address = "" if to is None else plain_address(to)
        except ValueError as error:
            raise CommandError(f"--to: {error}") from None
        if preview:
            self._preview(address)
        elif address:
            self._send_now(address)
        else:
            self._send_due()

    def _preview(self, address: str) -> None:
        contents = compose(DigestScope.of(Subscription.objects.at(address)))
        self.stdout.write(f"Subject: {contents.subject}\n\n{digest_mail(contents, Subscription()).body}")
        if contents.quiet:
            self.stderr.write("The week has been quiet, so that no subscriber would get this.", style_func=str)

    def _send_now(self, address: str) -> None:
        try:
            file = delivery.send_now(address)
        except MailError as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f"EMAIL_URL is not set, so the digest was saved as {file}" if file else f"Sent to {address}.")

    def _send_due(self) -> None:
        report = delivery.deliver()
        summary = ", ".join(f"{count} {outcome}" for outcome, count in report.outcomes.items())
        if summary or not report.failures:
            self.stdout.write(f"{summary or 'No digest is due'}.")
        if report.outcomes[Outcome.SAVED]:
            self.stdout.write(f"EMAIL_URL is not set, so the files are in {outbox()}")
        if report.failures:
            raise CommandError("\n".join(f"{address}: {error}" for address, error in report.failures))
