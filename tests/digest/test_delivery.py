import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from tests.digest.conftest import MONDAY
from tests.support import HIP
from triage.digest import delivery
from triage.digest.delivery import send_due
from triage.models import Job, User
from triage.models.digests import Digest, Subscription
from triage.models.github import Collection
from triage.services.jobs import JobError


def sendings(world, smtp, until, step=timedelta(hours=12)):
    """When mails go out, while the job runs at every step and there is always news."""
    times = []
    world.item(days_old=-0.1)
    while str(world.now) < until:
        world.at(world.now + step)
        if times and world.now - times[-1] == step:
            world.item()
        send_due()
        times += [world.now] * len(smtp.take())
    return [f"{time:%a %d %H:%M}" for time in times]


def test_a_digest_goes_out_on_the_morning_and_once(world, smtp):
    world.subscriber()
    world.item()
    for moment, expected in [("2027-03-08 06:59", 0), (MONDAY, 1), ("2027-03-08 07:05", 0), ("2027-03-14 23:00", 0)]:
        world.at(moment)
        world.item()
        send_due()
        assert len(smtp.take()) == expected, moment


def test_the_morning_is_the_subscribers_also_when_the_clocks_change(world, smtp):
    world.subscriber(weekday="sunday", time_zone="America/New_York")
    sent = []
    for moment in ("07 11:59", "07 12:00", "14 10:59", "14 11:00", "14 12:00"):
        world.at(f"2027-03-{moment}")
        world.item()
        send_due()
        sent += [moment] * len(smtp.take())
    assert sent == ["07 12:00", "14 11:00"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"weekday": "tuesday"}, ["Tue 16 07:00", "Tue 23 07:00"]),
        ({"weekday": "friday"}, ["Fri 19 07:00"]),
        ({"weekday": "sunday"}, ["Sun 14 07:00", "Sun 21 07:00"]),
        ({"time_zone": "Pacific/Honolulu"}, ["Mon 15 19:00", "Mon 22 19:00"]),
        ({"time_zone": "Pacific/Kiritimati"}, ["Sun 14 19:00", "Sun 21 19:00"]),
    ],
)
def test_a_new_weekday_or_zone_brings_no_second_digest(world, smtp, change, expected):
    world.subscriber()
    world.at(MONDAY)
    world.item()
    send_due()
    assert len(smtp.take()) == 1
    Subscription.objects.update(**change)
    assert sendings(world, smtp, until="2027-03-24") == expected


def test_a_clock_that_is_set_back_repeats_nothing(monday, smtp):
    for moment in (MONDAY, "2027-03-15 07:00"):
        monday.at(moment)
        monday.item()
        send_due()
    smtp.take()
    for moment in ("2027-03-15 06:00", "2027-03-15 07:30", "2027-03-09 07:00", "2027-03-16 07:00"):
        monday.at(moment)
        monday.item()
        send_due()
    assert smtp.take() == []


def test_a_clock_that_was_a_year_ahead_does_not_silence_that_year(monday, smtp):
    for moment in ("2028-03-08 07:00", "2027-03-15 07:00"):
        monday.at(moment)
        monday.item()
        send_due()
        assert len(smtp.take()) == 2


def test_missed_weeks_come_as_one_late_digest_that_covers_them(monday, smtp):
    send_due()
    smtp.take()
    monday.at("2027-04-01 12:00")
    monday.item(days_old=20, title="Filed during the outage")

    send_due(), send_due()

    mails = smtp.take()
    assert len(mails) == 2
    assert "8 Mar to 1 Apr" in mails[0].text
    assert "1 new" in mails[0]["Subject"]


@pytest.mark.django_db(transaction=True)
def test_workers_at_once_send_each_digest_once(monday, smtp):
    addresses = ["a@example.org", "b@example.org"] + [monday.subscriber(f"c{n}@example.org").address for n in range(4)]
    Subscription.objects.update(started_at=monday.now - timedelta(days=3))
    start = threading.Barrier(3)

    def work():
        start.wait()
        try:
            send_due()
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        for worker in [pool.submit(work) for _ in range(3)]:
            worker.result()
    assert smtp.recipients() == addresses


def test_a_killed_workers_digest_waits_for_its_lease_and_keeps_its_message_id(monday, smtp):
    send_due()
    first = smtp.take()[0]
    killed = Digest.objects.filter(subscription__address=first["To"])
    killed.update(outcome="pending", written_at=None, leased_until=monday.now + delivery.LEASE)

    send_due()
    assert smtp.take() == []

    monday.at(monday.now + 2 * delivery.LEASE)
    send_due()
    assert [mail["Message-ID"] for mail in smtp.take()] == [first["Message-ID"]]


def test_a_server_that_is_down_is_tried_again(monday, smtp, no_smtp):
    with pytest.raises(JobError, match="EMAIL_URL cannot be used: Connection refused"):
        send_due()
    no_smtp()
    send_due()
    assert smtp.recipients() == ["a@example.org", "b@example.org"]
    assert not Subscription.objects.exclude(error="").exists()


def test_weeks_of_failure_end_in_one_digest(monday, smtp):
    smtp.data_refusal = "451 Try later"
    for moment in (MONDAY, "2027-03-15 07:00"):
        monday.at(moment)
        with pytest.raises(JobError):
            send_due()
    smtp.data_refusal = None
    send_due()
    assert ["1 new" in mail["Subject"] for mail in smtp.take()] == [True, True]


@pytest.mark.parametrize(
    "reply",
    [
        "450 a@example.org is busy",
        "550 5.7.1 Relaying denied",
        "530 Sign in first",
        "550 relay not permitted",
        "550 5.1.1 Relaying mail to example.org is not allowed",
        "553 sorry, that domain isn't in my list of allowed rcpthosts (#5.7.1)",
        "550 5.1.0 <docs@example.org>: Sender address rejected: User unknown",
        "550 Administrative prohibition",
    ],
)
def test_a_passing_refusal_is_tried_again_and_the_public_error_names_nobody(monday, smtp, reply):
    smtp.refusals["a@example.org"] = reply
    with pytest.raises(JobError) as failure:
        send_due()
    assert "example.org" not in str(failure.value)
    assert smtp.recipients() == ["b@example.org"]

    smtp.refusals.clear()
    send_due()
    assert smtp.recipients() == ["a@example.org"]


@pytest.mark.parametrize(
    "reply",
    [
        "550 No such user",
        "550 Unrouteable address",
        "550 5.1.1 <relay@example.org>: Recipient address rejected: User unknown in relay recipient table",
        "550 5.1.10 Null MX",
    ],
)
def test_a_refused_address_stops_no_other_and_waits_for_next_week(monday, smtp, reply):
    smtp.refusals["a@example.org"] = reply
    send_due()
    assert smtp.recipients() == ["b@example.org"]
    assert reply in Subscription.objects.get(address="a@example.org").error

    smtp.refusals.clear()
    send_due()
    assert smtp.recipients() == []
    monday.at("2027-03-15 07:00")
    send_due()
    assert smtp.recipients() == ["a@example.org"]


def test_a_digest_that_cannot_be_written_stops_no_other(monday, smtp):
    Subscription.objects.filter(address="a@example.org").update(categories=["dropped_in_a_later_release"])
    with pytest.raises(JobError):
        send_due()
    assert smtp.recipients() == ["b@example.org"]


def test_a_quiet_week_sends_nothing_and_later_news_waits_for_the_next(world, smtp):
    world.subscriber()
    world.item(days_old=60), world.item(category="not_docs")
    world.at(MONDAY)
    send_due()
    world.at("2027-03-09 07:00")
    world.item()
    send_due()
    assert smtp.take() == []

    world.at("2027-03-15 07:00")
    send_due()
    assert len(smtp.take()) == 1


def test_what_a_source_was_behind_on_is_in_the_next_digest(world, smtp):
    world.subscriber()
    world.at(MONDAY)
    Collection.objects.filter(repository__name=HIP).update(current_at=world.now - timedelta(days=3))
    send_due()
    assert "ROCm/hip was last read 3 days ago." in smtp.take()[0].text

    world.at("2027-03-15 07:00")
    world.item(days_old=9, title="Collected late")
    send_due()
    assert "Collected late" in smtp.take()[0].text


def test_a_source_that_stays_unread_loses_no_week_and_the_link_holds_what_came_late(world, smtp, client):
    world.subscriber()
    for monday in (MONDAY, "2027-03-15 07:00"):
        world.at(monday)
        Collection.objects.filter(repository__name=HIP).update(current_at=None)
        send_due()

    world.at("2027-03-22 07:00")
    for _ in range(6):
        world.item(days_old=17, title="Collected late", assignees=("noor",))
    send_due()
    link = re.search(r"Syntax errors \(6\).*?and 1 more: http://[^/]*(\S+)", smtp.take()[-1].text, re.DOTALL)
    assert len(set(re.findall(r"/items/ROCm/hip/\d+", client.get(link[1]).text))) == 6


def test_after_a_restart_the_digest_waits_for_the_sync_but_not_for_ever(monday, smtp):
    Job.objects.update_or_create(name="collect", key=HIP, defaults={"due_at": monday.now})
    for minutes, expected in ((0, 0), (61, 2)):
        monday.at(monday.now + timedelta(minutes=minutes))
        Collection.objects.update(current_at=monday.now - timedelta(days=2))
        send_due()
        assert len(smtp.take()) == expected


def test_a_closed_account_gets_nothing(monday, smtp):
    Subscription.objects.filter(address="a@example.org").update(user=User.objects.create(username="x", is_active=False))
    send_due()
    assert smtp.recipients() == ["b@example.org"]


def test_without_a_mail_server_digests_are_files(monday, data_dir):
    send_due(), send_due()
    assert ["Report 1000" in file.read_text() for file in (data_dir / "outbox").glob("*.eml")] == [True, True]


def modes(outbox):
    return [path.stat().st_mode & 0o777 for path in (outbox, *outbox.iterdir())]


def test_saved_mails_are_readable_by_their_owner_alone(monday, data_dir):
    send_due()
    assert modes(data_dir / "outbox") == [0o700, 0o600, 0o600]


def test_an_old_outbox_is_made_private_even_when_nothing_is_due(world, data_dir):
    outbox = data_dir / "outbox"
    outbox.mkdir()
    (outbox / "old.eml").touch()
    outbox.chmod(0o755), (outbox / "old.eml").chmod(0o644)
    send_due()
    assert modes(outbox) == [0o700, 0o600]
