"""Each item reaches a subscriber once, however late it turns out to be theirs."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support import HIP, make_item
from triage.digest import chapters
from triage.models import Analysis, Section
from triage.models.digests import Digest
from triage.models.github import Collection
from triage.records import Location
from triage.services.items.decide import Changes, decide
from triage.services.items.recompute import recompute
from triage.services.people.subscriptions import SubscriptionRequest, subscribe

PLACE = Location(repo=HIP, path="docs/how-to/memory.rst")
CHOICES = [{"paths": ["docs/how-to"]}, {"categories": ["syntax_error"]}]


@pytest.fixture(autouse=True)
def docs(world):
    Section.objects.create(repo=HIP, path=PLACE.path, start_line=1, end_line=2)


def analyse(item):
    dates = {"created_at": item.created_at, "updated_at": item.updated_at, "closed_at": item.closed_at}
    make_item(item.number, title=item.title, places=[PLACE], kind=item.kind, state=item.thread.state, **dates)


@pytest.mark.parametrize("choices", CHOICES)
@pytest.mark.parametrize("fields", [{}, {"kind": "pull", "state": "merged", "days_old": 60}], ids=["opened", "merged"])
def test_an_item_that_is_analysed_after_the_digest_is_in_the_next(world, next_monday, choices, fields):
    world.subscriber(**choices)
    item = world.item(title="Late", category=None, **fields)
    assert next_monday(news=False) == []

    analyse(item)
    (mail,) = next_monday(news=False)
    assert "Late" in mail.text
    assert next_monday(news=False) == []


@pytest.mark.parametrize("choices", CHOICES)
def test_an_analysis_that_fails_for_weeks_loses_nothing(world, next_monday, choices):
    world.subscriber(**choices)
    item = world.item(title="Late", category=None)
    Analysis.objects.create(item=item, error="It failed.", analyzed_at=world.now)
    recompute([item.id])
    assert [next_monday(news=False) for _ in range(3)] == [[], [], []]

    analyse(item)
    (mail,) = next_monday(news=False)
    assert "opened 3 weeks ago" in mail.text
    assert "HIP: 1 opened" in mail.text


def test_an_item_that_a_person_corrects_reaches_its_new_subscribers_only(world, next_monday, maintainer):
    world.subscriber("all@example.org"), world.subscriber("unclear@example.org", categories=["clarification"])
    item = world.item()
    assert [mail["To"] for mail in next_monday(news=False)] == ["all@example.org"]
    decide(maintainer, [item], Changes(category="clarification"))
    assert [mail["To"] for mail in next_monday(news=False)] == ["unclear@example.org"]


def test_an_item_that_came_without_a_category_does_not_come_again(world, next_monday):
    world.subscriber()
    item = world.item(category=None)
    assert "No category yet" in next_monday(news=False)[0].text
    analyse(item)
    assert next_monday(news=False) == []


def test_an_item_stored_in_the_midst_of_a_pass_comes_once(world, next_monday):
    world.subscriber()
    world.item()
    next_monday(news=False)
    Digest.objects.update(read_until={HIP: (world.now - timedelta(days=6)).isoformat()}, tracked_since={})
    assert next_monday(news=False) == []


def test_an_analysis_that_ends_while_the_digest_is_written_loses_nothing(world, next_monday, monkeypatch):
    world.subscriber(paths=["docs/how-to"])
    item = world.item(title="Late", category=None)
    with monkeypatch.context() as patch:
        patch.setattr(chapters, "hottest", lambda scope: (each for each in [item] if analyse(each)))
        assert next_monday(news=False) == []
    assert "Late" in next_monday(news=False)[0].text


def test_old_items_are_not_called_new(world, next_monday):
    world.subscriber(paths=["docs/how-to"])
    before_subscribing, long_ago = world.item(days_old=10, category=None), world.item(category=None)
    next_monday(news=False)
    analyse(before_subscribing)
    assert next_monday(news=False, weeks=14) == []
    analyse(long_ago)
    assert next_monday(news=False) == []


def test_a_wider_choice_brings_no_backlog(world, next_monday):
    world.subscriber(paths=["docs/how-to"])
    world.item(places=[replace(PLACE, path="docs/faq.rst")])
    next_monday(news=False)
    subscribe(None, SubscriptionRequest(address="team@example.org"))
    assert next_monday(news=False) == []


def test_a_digest_that_recorded_no_events_is_not_repeated(world, next_monday):
    """Such are those of the first release, and those from a backup."""
    subscription = world.subscriber()
    world.item(title="Told")
    world.at(world.now + timedelta(hours=1))
    read_until = {HIP: Collection.objects.first().current_at.isoformat()}
    subscription.digests.create(due_at="2027-03-01T07:00Z", written_at=world.now, outcome="sent", read_until=read_until)
    assert next_monday(news=False) == []
