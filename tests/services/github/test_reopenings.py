"""An item that is closed and reopened, whether or not a pass sees it closed."""

from datetime import timedelta

import pytest

from tests.standin.sample import START
from triage.models import Decision
from triage.services.github.job import read_all_again
from triage.services.items.decide import Changes, decide

DOCS = "acme/docs"


@pytest.fixture(params=[("any", "issue"), ("any", "pull"), ("", "issue"), ("", "pull")], ids=str)
def parked(request, site, github, settings, maintainer):
    """The time at which item 9 was parked, a minute ago."""
    settings.GITHUB_TOKEN, kind = request.param
    github.upsert(DOCS, 9, kind=kind, updated_at=START)
    site.run()
    decide(maintainer, [site.item(9)], Changes(status="parked"))
    moment = site.days_ago(0) - timedelta(minutes=1)
    Decision.objects.update(created_at=moment)
    return moment


def close_and_reopen(github, moment):
    github.upsert(DOCS, 9, state="closed", updated_at=moment - timedelta(seconds=1))
    github.upsert(DOCS, 9, state="open", updated_at=moment)
    github.upsert(DOCS, 9, title="Edited afterwards")


@pytest.mark.parametrize(("seconds", "source"), [(20, "rules"), (-20, "person")])
def test_only_a_status_from_before_the_true_time_lapses(site, github, parked, seconds, source):
    moment = parked + timedelta(seconds=seconds)
    close_and_reopen(github, moment)
    site.run()
    assert (site.item(9).reopened_at.replace(microsecond=0), site.item(9).status_source) == (moment, source)


def test_a_delivery_tells_too(site, github, deliver, parked):
    close_and_reopen(github, parked + timedelta(seconds=20))
    deliver(action="reopened", issue={"number": 9})
    site.run("refresh", ask=False)
    assert site.item(9).reopened_at.replace(microsecond=0) == parked + timedelta(seconds=20)


def test_it_is_not_missed_when_a_list_meets_the_thread_first(site, github, parked):
    read_all_again([DOCS])
    github.after(2, lambda: close_and_reopen(github, parked + timedelta(seconds=20)))
    site.run()
    site.run()
    assert site.item(9).status_source == "rules"


def test_a_seen_closure_gets_the_true_time_of_its_end(site, github, parked):
    github.upsert(DOCS, 9, state="closed", updated_at=parked + timedelta(seconds=10))
    site.run()
    github.upsert(DOCS, 9, state="open", updated_at=parked + timedelta(seconds=20))
    site.run()
    assert site.item(9).reopened_at.replace(microsecond=0) == parked + timedelta(seconds=20)


def test_other_activity_leaves_the_status_alone(site, github, parked):
    github.upsert(DOCS, 9, title="Edited")
    site.run()
    assert (site.item(9).reopened_at, site.item(9).status) == (None, "parked")
    assert not any(request.endswith("/timeline") for request in site.run())
