"""Hand a mail to the SMTP server or, without one, save it as a file."""

import smtplib
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.utils import timezone

from triage.digest.letters import wire_form
from triage.text import storable

NO_SUCH_MAILBOX = (501, 550, 551, 553)


class PostError(Exception):
    """This mail did not go out. The words may hold an address."""


class AddressRefused(PostError):
    """For good, so that trying again would only harm the sender's name."""


class NoPost(PostError):
    """No other mail would go out either. The words hold no subscriber's address."""


def outbox() -> Path:
    return Path(settings.DATA_DIR) / "outbox"


def post(letter: EmailMultiAlternatives) -> Path | None:
    """Returns the file, if it was saved."""
    if not settings.EMAIL_CONFIGURED:
        return _save(letter)
    connection = get_connection()  # one for each mail, so that a session gone wrong harms no other
    try:
        try:
            connection.open()
        except OSError as error:
            raise NoPost(f"The mail server of EMAIL_URL cannot be used: {_words(error)}") from error
        connection.send_messages([letter])
    except smtplib.SMTPRecipientsRefused as error:
        code, reply = next(iter(error.recipients.values()))
        # A refusal by policy (5.7.x), such as to relay, is about our set-up, which somebody may yet mend.
        refusal = AddressRefused if code in NO_SUCH_MAILBOX and not reply.startswith(b"5.7.") else PostError
        raise refusal(f"The mail server refused the address: {_reply(code, reply)}") from error
    except (OSError, ValueError) as error:
        raise PostError(f"The mail server did not take it: {_words(error)}") from error
    finally:
        with suppress(OSError):  # a mail that was accepted is sent, however the session ends
            connection.close()
    return None


def _save(letter: EmailMultiAlternatives) -> Path:
    file = outbox() / f"{timezone.now():%Y-%m-%d-%H%M%S}-{uuid4().hex[:8]}.eml"
    try:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(wire_form(letter))
    except OSError as error:
        raise NoPost(f"The digest cannot be saved in the data folder: {error.strerror}") from error
    return file


def _words(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPResponseException):
        return _reply(error.smtp_code, error.smtp_error)
    return storable(getattr(error, "strerror", None) or str(error))[:300]


def _reply(code: int, reply: bytes | str) -> str:
    return f"{code} {storable(reply.decode(errors='replace') if isinstance(reply, bytes) else reply)[:300]}"
