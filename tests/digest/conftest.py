import email
import email.policy
import socket
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from tests.support import make_item
from triage.digest.delivery import send_due
from triage.models import Repository
from triage.models.digests import Subscription
from triage.models.github import Collection

MONDAY = "2027-03-08 07:00"


class Mailbox:
    """A real SMTP server's handler, which can be told to refuse."""

    def __init__(self):
        self.mails, self.refusals, self.data_refusal, self.on_mail = [], {}, None, lambda: None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.data_refusal:
            return self.data_refusal
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients, mail.size = envelope.rcpt_tos, len(envelope.content)
        mail.text, mail.html = (mail.get_body(kind).get_content() for kind in (["plain"], ["html"]))
        self.mails.append(mail)
        self.on_mail()
        return "250 OK"

    def take(self):
        mails, self.mails = self.mails, []
        return mails

    def recipients(self):
        return sorted(address for mail in self.take() for address in mail.recipients)


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def smtp(settings):
    server = Controller(Mailbox(), hostname="127.0.0.1", port=unused_port())
    server.start()
    settings.EMAIL_CONFIGURED, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    yield server.handler
    server.stop()


@pytest.fixture
def no_smtp(smtp, settings):
    """Points the settings at a port on which nothing listens, and returns what points them back."""
    working, settings.EMAIL_PORT = settings.EMAIL_PORT, unused_port()
    return lambda: setattr(settings, "EMAIL_PORT", working)


class World:
    """A clock that the test sets, with sources that keep up with it."""

    def __init__(self):
        self.numbers = count(1000)

    def at(self, moment):
        self.now = datetime.fromisoformat(moment).replace(tzinfo=UTC) if isinstance(moment, str) else moment
        Collection.objects.update(current_at=self.now)

    def item(self, days_old=0.01, **fields):
        opened = self.now - timedelta(days=days_old)
        closed = {"closed_at": self.now - timedelta(minutes=5)} if fields.get("state", "open") != "open" else {}
        return make_item(next(self.numbers), **{"created_at": opened, "updated_at": opened} | closed | fields)

    def subscriber(self, address="team@example.org", **fields):
        return Subscription.objects.create(address=address, confirmed_at=self.now, **fields)


@pytest.fixture
def world(sources, monkeypatch):
    world = World()

    class Clock(type):
        """Stands in for `datetime` inside `timezone.now`, to which the models' defaults are already bound."""

        def now(cls, tz):
            return world.now

        def __instancecheck__(cls, value):
            return isinstance(value, datetime)

    monkeypatch.setattr(timezone, "datetime", Clock("datetime", (), {}))
    Collection.objects.bulk_create(Collection(repository=repository) for repository in Repository.objects.all())
    world.at("2027-03-03 12:00")  # a Wednesday
    return world


@pytest.fixture
def next_monday(world, smtp):
    """Moves on to it, with news unless told otherwise, and returns the mails."""
    mondays = (datetime(2027, 3, 8, 7, tzinfo=UTC) + timedelta(weeks=weeks) for weeks in count())

    def arrive(news=True, weeks=1):
        for _ in range(weeks):
            world.at(next(mondays))
        if news:
            world.item()
        send_due()
        return smtp.take()

    return arrive


@pytest.fixture
def signed_in(world, client, maintainer, settings):
    settings.SESSION_COOKIE_AGE = 10**8  # it must outlast the test's weeks
    client.force_login(maintainer)
    return client


@pytest.fixture
def monday(world):
    """Two subscribers whose digests are due, and something to tell."""
    world.subscriber("a@example.org"), world.subscriber("b@example.org")
    world.at(MONDAY)
    world.item()
    return world
