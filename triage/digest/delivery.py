"""Send what is due, once: a week's digest is a row, which a worker leases before it sends."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from triage.digest import schedule
from triage.digest.compose import compose
from triage.digest.contents import Contents
from triage.digest.mails import confirmation_mail, digest_mail
from triage.digest.scope import DigestScope
from triage.digest.transport import AddressRefused, MailError, MailUnavailable, protect_outbox, send_or_save
from triage.digest.unreported_events import News
from triage.models.digests import Digest, Outcome, Subscription
from triage.queries.health import health
from triage.services.database.locks import writing
from triage.services.jobs import JobError

LEASE = timedelta(minutes=5)  # longer than an SMTP session can take
MAX_WAIT_FOR_SYNC = timedelta(hours=1)
KEPT_FOR = timedelta(days=400)
log = logging.getLogger(__name__)


@dataclass
class DeliveryReport:
    outcomes: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[str, MailError]] = field(default_factory=list)  # with the address


def send_due() -> None:
    """Run the digest job. Its error is public, so it names no address."""
    failures = [error for _, error in deliver(wait_for_sync=True).failures if not isinstance(error, AddressRefused)]
    try:
        protect_outbox()  # also when nothing is due, since it may hold old mails
    except MailUnavailable as error:
        failures.append(error)
    if failures and isinstance(failures[-1], MailUnavailable):
        raise JobError(str(failures[-1]))
    if failures:
        raise JobError(f"Mail for {len(failures)} of the subscribers has not gone out yet. Their pages say why.")


def deliver(wait_for_sync: bool = False) -> DeliveryReport:
    """Send the digests that are due and the requests to confirm, and return how that went."""
    _create_due_digests()
    report = DeliveryReport()
    for subscription, send in _pending_mails(wait_for_sync):
        row = Subscription.objects.filter(id=subscription.id)
        try:
            if outcome := send():
                report.outcomes[outcome] += 1
                row.update(error="")
        except MailError as error:
            report.failures.append((subscription.address, error))
            row.update(error=str(error))
            if isinstance(error, MailUnavailable):
                break
    return report


def send_now(address: str) -> Path | None:
    """Send this week's digest at once, even a quiet one, and return its file if it was saved. No schedule moves."""
    scope = DigestScope.of(Subscription.objects.at(address))
    contents = compose(scope)
    file = send_or_save(digest_mail(contents, scope.subscription))
    _record(Digest(user=scope.user, due_at=scope.until), scope, contents, Outcome.SAVED if file else Outcome.SENT)
    return file


def _create_due_digests() -> None:
    with writing():
        now = timezone.now()
        for subscription in Subscription.objects.receiving():
            due_at = schedule.latest_time(subscription, now)
            if schedule.is_due(subscription, due_at):
                subscription.digests.filter(outcome=Outcome.PENDING).delete()  # the new one covers their days too
                Digest.objects.create(subscription=subscription, user_id=subscription.user_id, due_at=due_at)
                Digest.objects.filter(due_at__lt=now - KEPT_FOR).delete()


def _pending_mails(wait_for_sync: bool) -> list[tuple[Subscription, Callable[[], str | None]]]:
    """Return each mail that waits, as its subscription and a function that sends it and returns the outcome."""
    receiving = Subscription.objects.receiving()
    pending = Digest.objects.filter(outcome=Outcome.PENDING, subscription__in=receiving).select_related("subscription")
    unasked = Subscription.objects.live().filter(confirmed_at=None, asked_at=None) if settings.EMAIL_CONFIGURED else ()
    return [
        *((subscription, partial(_ask_to_confirm, subscription)) for subscription in unasked),
        *((row.subscription, partial(_send, row.id, wait_for_sync)) for row in pending if row.subscription),
    ]


def _ask_to_confirm(subscription: Subscription) -> str | None:
    row = Subscription.objects.live().filter(confirm_secret=subscription.confirm_secret)
    if not row.filter(asked_at=None).update(asked_at=timezone.now()):
        return None
    try:
        send_or_save(confirmation_mail(subscription))
    except Exception as error:
        if not isinstance(error, AddressRefused):
            row.update(asked_at=None)
        raise
    return "asked to confirm"


def _send(key: int, wait_for_sync: bool) -> str | None:
    now, row = timezone.now(), Digest.objects.filter(id=key, outcome=Outcome.PENDING)
    if not row.filter(Q(leased_until=None) | Q(leased_until__lt=now)).update(leased_until=now + LEASE):
        return None
    try:
        digest = row.filter(subscription__in=Subscription.objects.receiving()).first()
        return _compose_and_send(digest, wait_for_sync) if digest else None
    except AddressRefused:
        row.update(outcome=Outcome.REFUSED)
        raise
    except MailError:
        raise
    except Exception as error:  # one subscriber's digest must not stop the others'
        log.exception("Digest %s failed", key)
        raise MailError(f"An unexpected error ({type(error).__name__}). The log has the details.") from error
    finally:
        row.update(leased_until=None)


def _compose_and_send(digest: Digest, wait_for_sync: bool) -> Outcome | None:
    assert digest.subscription
    can_wait = wait_for_sync and timezone.now() - digest.created_at < MAX_WAIT_FOR_SYNC
    if can_wait and _is_catching_up(digest.subscription):
        return None
    scope = DigestScope.of(digest.subscription)
    news = News.of(scope)
    contents, outcome = compose(scope, news), Outcome.QUIET
    if not contents.quiet:
        identity = f"{digest.subscription.unsubscribe_secret} {digest.due_at}"
        outcome = Outcome.SAVED if send_or_save(digest_mail(contents, digest.subscription, identity)) else Outcome.SENT
    with writing():
        _record(digest, scope, contents, outcome)
        news.mark_reported(digest)
    return outcome


def _is_catching_up(subscription: Subscription) -> bool:
    """Return whether a running sync is about to bring one of its sources up to date, or to say if it is public."""
    return any(
        (each.out_of_date or each.repository.private is None) and each.busy and not each.collect.error
        for each in health().sources
        if subscription.follows(each.source.project)
    )


def _record(digest: Digest, scope: DigestScope, contents: Contents, outcome: Outcome) -> None:
    digest.outcome, digest.written_at, digest.leased_until = outcome, scope.until, None
    digest.subject, digest.contents = contents.subject, contents.model_dump(mode="json")
    digest.read_until, digest.tracked_since = scope.read_until(), scope.tracked_since()
    digest.save()
