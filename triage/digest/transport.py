"""Hand a mail to the SMTP server or, without one, save it as a file."""

import re
import smtplib
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.utils import timezone

from triage.digest.mails import smtp_bytes
from triage.input_text import storable

PERMANENT_CODES = (501, 550, 551, 553)
ENHANCED_CODE = re.compile(r"#?(5\.\d{1,3}\.\d{1,3})\b")
BAD_RECIPIENT_CODES = ("5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.1")  # RFC 3463 and RFC 7505
ABOUT_THE_SENDER = re.compile(r"\brelay(?! recipient)|\bsender|\bauthenticat|\brcpthosts", re.IGNORECASE)
NO_SUCH_MAILBOX = re.compile(
    r"no such|unknown (user|recipient|mailbox|address)|(user|recipient|mailbox|address) (unknown|not found|unavailable)"
    r"|(not|n't) exist|invalid (user|recipient|mailbox|address)|unroute?able|no mailbox",
    re.IGNORECASE,
)


class MailError(Exception):
    """This mail did not go out. The message may hold an address."""


class AddressRefused(MailError):
    """The address does not exist, so trying again would only harm the sender's reputation."""


class MailUnavailable(MailError):
    """No other mail would go out either. The message holds no subscriber's address."""


def outbox() -> Path:
    return Path(settings.DATA_DIR) / "outbox"


def send_or_save(mail: EmailMultiAlternatives) -> Path | None:
    """Send the mail or, without a mail server, save it and return its file."""
    if not settings.EMAIL_CONFIGURED:
        return _save(mail)
    connection = get_connection()  # one for each mail, so that a session gone wrong harms no other
    try:
        try:
            connection.open()
        except OSError as error:
            raise MailUnavailable(f"The mail server of EMAIL_URL cannot be used: {_describe_error(error)}") from error
        connection.send_messages([mail])
    except smtplib.SMTPRecipientsRefused as error:
        code, reply = next(iter(error.recipients.values()))
        words = _describe_reply(code, reply)
        if _is_dead_address(code, reply.decode(errors="replace")):
            raise AddressRefused(f"The mail server refused the address: {words}") from error
        raise MailError(f"The mail server would not pass it on: {words}") from error
    except (OSError, ValueError) as error:
        raise MailError(f"The mail server did not take it: {_describe_error(error)}") from error
    finally:
        with suppress(OSError):  # a mail that was accepted is sent, however the session ends
            connection.close()
    return None


def protect_outbox() -> None:
    """Make an existing outbox and its mails readable by their owner alone."""
    if not outbox().is_dir():
        return
    try:
        outbox().chmod(0o700)
        for file in outbox().glob("*.eml"):
            if file.stat().st_mode & 0o077:
                file.chmod(0o600)
    except OSError as error:
        raise MailUnavailable(f"The outbox in the data folder cannot be made private: {error.strerror}") from error


def _is_dead_address(code: int, reply: str) -> bool:
    """Return whether the reply blames the recipient. Any other refusal, such as to relay, may yet be mended."""
    words = " ".join(word for word in reply.split() if "@" not in word)  # an address may hold any word
    if code not in PERMANENT_CODES or ABOUT_THE_SENDER.search(words):
        return False
    enhanced = match[1] if (match := ENHANCED_CODE.match(words)) else ""
    if enhanced.startswith("5.7."):  # a refusal by policy
        return False
    return enhanced in BAD_RECIPIENT_CODES or bool(NO_SUCH_MAILBOX.search(words))


def _save(mail: EmailMultiAlternatives) -> Path:
    file = outbox() / f"{timezone.now():%Y-%m-%d-%H%M%S}-{uuid4().hex[:8]}.eml"
    protect_outbox()
    try:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        file.touch(mode=0o600)
        file.write_bytes(smtp_bytes(mail))
    except OSError as error:
        raise MailUnavailable(f"The digest cannot be saved in the data folder: {error.strerror}") from error
    return file


def _describe_error(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPResponseException):
        return _describe_reply(error.smtp_code, error.smtp_error)
    return storable(getattr(error, "strerror", None) or str(error))[:300]


def _describe_reply(code: int, reply: bytes | str) -> str:
    return f"{code} {storable(reply.decode(errors='replace') if isinstance(reply, bytes) else reply)[:300]}"
