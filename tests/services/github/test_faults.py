"""Whatever goes wrong on the way, the data ends as that of a clean sync."""

import socket
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.standin import Fault
from tests.standin.sample import fill
from triage.models import Item, Job
from triage.models.github import Collection
from triage.services.items.decide import Changes, decide
from triage.services.jobs import scheduler

pytestmark = pytest.mark.slow

DOCS, TOOLS = "acme/docs", "acme/tools"
ANYWHERE = {
    "500": Fault("500", every=2),
    "502": Fault("502", every=2),
    "504": Fault("504", every=3),
    "outage": Fault("502", times=4, skip=2),
    "portal": Fault("html", every=3),
    "drop": Fault("drop", every=2),
    "truncate": Fault("truncate", every=2),
    "secondary": Fault("secondary", every=2),
    "secondary 429": Fault("secondary", every=3, status=429, wait=None),
    "primary": Fault("primary", every=3),
}
GRAPHQL_ONLY = {"timeout": Fault("timeout", every=1, above=30), "partial": Fault("partial", every=1, above=30)}
CASES = [("any", name) for name in ANYWHERE | GRAPHQL_ONLY] + [("", name) for name in ("502", "truncate", "primary")]


@pytest.mark.parametrize(("token", "name"), CASES)
def test_a_fault_loses_nothing(site, github, settings, maintainer, token, name):
    settings.GITHUB_TOKEN, github.limit = token, 1000
    fault = replace((ANYWHERE | GRAPHQL_ONLY)[name])
    fill(github, DOCS, 6)
    github.upsert(DOCS, 3, files=[{"path": f"docs/{n}.md"} for n in range(101 if token else 2)])
    github.faults = [fault]
    site.run()
    decide(maintainer, [site.item(4)], Changes(category="clarification"))
    github.upsert(DOCS, 4, comments=[{"body": "Any news?"}])
    github.upsert(DOCS, 7, title="New")
    github.delete(DOCS, 2)
    if not token:  # only the monthly reading finds a deleted issue that was closed
        site.pass_time(days=31)
    site.run()
    assert github.struck[fault.kind]
    assert site.job().error == ""
    assert len(site.data()) == 6
    assert site.data() == site.clean_data()
    assert (site.item(4).category, site.item(4).category_source) == ("clarification", "person")


EDITS = {
    "edited": lambda github: [github.upsert(DOCS, n, title="Edited") for n in (1, 3, 4, 17, 18)],
    "closed": lambda github: [github.upsert(DOCS, n, state="closed") for n in (3, 4, 15, 16)],
    "reopened": lambda github: [github.upsert(DOCS, n, state="open") for n in (2, 5, 17, 18)],
    "deleted": lambda github: [github.delete(DOCS, n) for n in (2, 4, 16, 18)],
}


@pytest.mark.parametrize(("edit", "requests"), [("edited", 5), ("closed", 2), ("reopened", 5), ("deleted", 5)])
def test_threads_that_change_in_the_middle_of_a_walk_end_up_right(site, github, edit, requests):
    fill(github, DOCS, 18)
    site.run(steps=1)
    Collection.objects.update(page_size={"max_length": 2})
    github.after(requests, lambda: EDITS[edit](github))
    site.run(ask=False)
    assert site.data() == site.clean_data()


def test_a_thread_deleted_between_two_of_its_pages_is_dropped(site, github):
    github.upsert(DOCS, 1, comments=[{"body": "Me too"}] * 101)
    site.run(steps=2)
    github.delete(DOCS, 1)
    site.run()
    assert site.data() == {}


def test_the_watermark_does_not_pass_changes_that_failed_to_arrive(site, github):
    fill(github, DOCS, 4)
    site.run()
    github.upsert(DOCS, 2, title="Earlier", updated_at=timezone.now() - timedelta(days=2))
    github.upsert(DOCS, 4, title="Later")
    github.faults = [Fault("500", skip=1, times=99)]
    site.run()
    assert "HTTP 500" in site.job().error
    github.faults = []
    site.run()
    assert (site.item(2).title, site.item(4).title) == ("Earlier", "Later")


def test_a_query_that_always_times_out_is_an_error_rather_than_a_loop(site, github):
    github.faults = [Fault("timeout", every=1)]
    assert len(site.run()) < 15
    assert "fails even at the smallest query" in site.job().error
    github.faults = []
    site.run()
    assert Collection.objects.get().page_size["max_length"] == 100


def test_a_failing_source_holds_up_no_other(site, github):
    site.configure({"repo": "acme/mistyped"}, {"repo": DOCS})
    fill(github, DOCS, 4)
    site.run()
    assert "no repository acme/mistyped. Check its name" in site.job(key="acme/mistyped").error
    assert (Item.objects.count(), site.job().error) == (4, "")


def test_a_bad_token_says_what_to_do(site, settings):
    settings.GITHUB_TOKEN = "bad"
    site.run(steps=1)
    assert "set GITHUB_TOKEN" in site.job().error


def test_no_network_says_what_to_check_and_keeps_trying(site, settings):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.GITHUB_API_URL = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        site.run(steps=1)
    assert "Cannot reach 127.0.0.1" in site.job().error
    assert site.job().due_at


@pytest.mark.parametrize("token", ["any", ""])
def test_a_spent_limit_puts_the_job_off_until_the_reset(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    github.faults = [Fault("primary", wait=1800)]
    site.run(steps=1)
    assert "rate limit is spent until" in site.job().error
    assert ("GITHUB_TOKEN" in site.job().error) == (not token)
    assert timedelta(minutes=29) < site.job().due_at - timezone.now() < timedelta(minutes=31)


def test_a_secondary_limit_pauses_every_source(site, github):
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    github.faults = [Fault("secondary", wait=30)]
    site.run(steps=2)
    assert len(github.requests) == 1
    assert not scheduler.ready(Job.objects.filter(name="collect")).exists()


def test_a_long_pause_stays_an_error_for_a_pass_that_starts_within_it(site, github):
    github.faults = [Fault("secondary", wait=300)]
    site.run(steps=1)
    site.run(steps=1)
    assert len(github.requests) == 1
    assert "asks for a pause until" in site.job().error


def test_a_walk_resumes_after_the_apis_address_has_changed(site, github, settings):
    settings.GITHUB_TOKEN = ""
    fill(github, DOCS, 101, kind="issue", state="open")
    site.run(steps=2)
    settings.GITHUB_API_URL = github.url.replace("127.0.0.1", "localhost")
    site.run(steps=1, ask=False)
    assert Item.objects.count() == 101


def test_history_leaves_part_of_the_limit_to_updates(site, github):
    fill(github, DOCS, 4)
    github.upsert(DOCS, 1, files=[{"path": f"docs/{n}.md"} for n in range(3000)])
    github.limit = 30
    site.run(steps=27)
    assert "history waits until" in site.job().error
    github.upsert(DOCS, 4, title="Edited")
    site.run(steps=2)
    assert site.item(4).title == "Edited"
