"""One budget for each token, whichever job or process uses it."""

import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from django.db import connection
from django.utils import timezone

from tests.standin import Fault
from tests.standin.sample import fill
from triage.github import rate_limit
from triage.github.errors import RateLimited
from triage.models import Repository
from triage.models.github import Allowance
from triage.services.github.connection import connected, paced_client
from triage.services.github.job import start_pass
from triage.services.github.webhook import hint
from triage.services.jobs import JobError

DOCS, TOOLS = "acme/docs", "acme/tools"


def seconds_until(moment):
    return pytest.approx((moment - timezone.now()).total_seconds(), abs=5)


@pytest.mark.parametrize("status", [200, 403, 429])
@pytest.mark.parametrize(("wait", "expected"), [(300, 300), (None, 60)])
def test_a_secondary_limit_is_obeyed_in_every_form(site, github, status, wait, expected):
    github.faults = [Fault("secondary", status=status, wait=wait)]
    site.run(steps=1)
    assert seconds_until(site.job().due_at) == expected


def test_secondary_limits_in_a_row_double_the_wait_until_a_request_succeeds(site, github):
    fill(github, DOCS, 4)
    github.faults, waits = [Fault("secondary", wait=None, times=3), Fault("secondary", wait=None, skip=1)], []
    for _ in range(5):
        site.end_waits()
        site.run(steps=1)
        waits.append(seconds_until(site.job().due_at))
    assert waits == [60, 120, 240, 0, 60]


@pytest.mark.parametrize("fault", ["secondary", "primary"])
def test_no_job_and_no_new_pass_asks_before_the_time_that_github_named(site, github, fault):
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    github.faults = [Fault(fault, wait=600)]
    site.run(steps=2)
    start_pass([DOCS, TOOLS])
    site.run(steps=2)
    hint(Repository.objects.get(name=DOCS), [1])
    site.run("refresh", steps=1, ask=False)
    assert len(github.requests) == 1
    assert seconds_until(site.job("refresh").due_at) == seconds_until(site.job(key=TOOLS).due_at).expected


def test_a_write_obeys_the_pause_that_a_read_met(site, github):
    github.faults = [Fault("secondary", wait=30)]
    site.run(steps=1)
    with pytest.raises(JobError, match="asks for a pause"), connected(Repository.objects.get(name=DOCS)) as client:
        client.send("POST", f"/repos/{DOCS}/issues/1/labels", {"labels": ["bug"]})
    assert github.writes == []


def test_the_last_request_of_a_budget_stops_that_budget_only(site, github):
    github.limit = 1
    with paced_client("any") as client:
        client.get(f"/repos/{DOCS}")
    with paced_client("any") as client:
        client.query('query { repository(owner: "acme", name: "docs") { id } }')
        with pytest.raises(RateLimited):
            client.get(f"/repos/{DOCS}")
    assert len(github.requests) == 2
    assert Allowance.of("another").rest_spent_until is None


def test_a_reset_goes_by_githubs_clock():
    theirs, waits = datetime.now(UTC) - timedelta(hours=2), rate_limit.Pace()
    meter = {"remaining": 0, "limit": 60, "reset": int(theirs.timestamp()) + 600}
    headers = {f"x-ratelimit-{name}": str(value) for name, value in meter.items()} | {"date": format_datetime(theirs)}
    waits.note_answer(headers, graphql=False, limited=True)
    assert seconds_until(waits.rest_spent_until) == 600


def test_writes_are_a_second_apart_from_one_job_to_the_next(site, github, monkeypatch):
    fill(github, DOCS, 1)
    monkeypatch.setattr(rate_limit, "BETWEEN_WRITES", timedelta(seconds=0.2))
    times = []
    for _ in range(2):
        with paced_client("any") as client:
            client.send("POST", f"/repos/{DOCS}/issues/1/labels", {"labels": ["bug"]})
        times.append(Allowance.current().written_at)
    assert times[1] - times[0] >= timedelta(seconds=0.2)


@pytest.mark.django_db(transaction=True)
def test_workers_take_turns_and_none_follows_into_a_limit(site, github):
    def work():
        try:
            with paced_client("any") as client:
                client.get(f"/repos/{DOCS}")
        except RateLimited:
            limited.append(True)
        connection.close()

    github.latency, github.faults, limited = 0.05, [Fault("secondary", skip=1, wait=30)], []
    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert (github.most_at_once, len(github.requests), len(limited)) == (1, 2, 3)
