"""Decisions follow an issue that is transferred from one source to another."""

import pytest
from django.db import transaction

from tests.standin.sample import START
from triage.models import Decision, Job
from triage.models.github import Sighting, Write
from triage.services import jobs
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.items.decide import Changes, decide, undo
from triage.services.jobs import scheduler

DOCS, TOOLS, ELSEWHERE = "acme/docs", "acme/tools", "acme/elsewhere"


@pytest.fixture(params=["any", ""], ids=["token", "no token"])
def decided(request, site, github, settings, maintainer):
    """Issue 7 has a priority, a note and an undone category, and issue 8 is its duplicate."""
    settings.GITHUB_TOKEN, github.limit = request.param, 1000
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    github.repo(TOOLS)
    for number in (7, 8):
        github.upsert(DOCS, number, updated_at=START)
    site.run()
    decide(maintainer, [site.item(7)], Changes(priority="high", note="Ask the editor", category="clarification"))
    undo(maintainer, Decision.objects.filter(field="category"))
    decide(maintainer, [site.item(8)], Changes(duplicate_of="#7"))


def collect(source):
    jobs.request("collect", source)
    while scheduler.run_next(Job.objects.filter(name="collect", key=source)):
        pass


def assert_followed(site, number=1, repo=TOOLS):
    home = site.item(number, repo)
    assert (home.priority, home.category_source) == ("high", "model")
    assert sorted(home.decisions.values_list("field", flat=True)) == ["category", "note", "priority", "undo"]
    assert site.item(8).duplicate_of == home
    assert str(home) in site.item(8).status_reason
    assert Decision.objects.count() == 5


@pytest.mark.parametrize("order", [(DOCS, TOOLS), (TOOLS, DOCS)], ids=["old first", "new first"])
def test_they_follow_whichever_home_is_seen_first_and_can_be_undone(site, github, maintainer, decided, order):
    log = list(Decision.objects.values_list("id", "user", "batch", "created_at"))
    github.delete(DOCS, 7, transfer_to=TOOLS)
    for source in order:
        collect(source)
    assert_followed(site)
    assert list(Decision.objects.values_list("id", "user", "batch", "created_at")) == log
    undo(maintainer, Decision.objects.filter(field__in=["priority", "duplicate_of"]))
    assert (site.item(1, TOOLS).priority, site.item(8).duplicate_of) == ("", None)


def test_they_follow_on_deliveries_alone(site, github, deliver, decided):
    github.delete(DOCS, 7, transfer_to=TOOLS)
    deliver(action="opened", repository={"full_name": TOOLS}, issue={"number": 1})
    deliver(action="transferred", issue={"number": 7})
    site.run("refresh", ask=False)
    assert_followed(site)


def test_they_wait_until_the_new_home_becomes_a_source(site, github, decided):
    github.delete(DOCS, 7, transfer_to=ELSEWHERE)
    site.run()
    assert (site.item(7).gone, site.item(7).priority) == ("transferred", "high")
    site.configure({"repo": DOCS}, {"repo": ELSEWHERE})
    site.run()
    assert_followed(site, repo=ELSEWHERE)


@pytest.mark.parametrize(("by_way_of", "days"), [(TOOLS, 0), (ELSEWHERE, 7)])
def test_they_come_back_with_the_issue(site, github, decided, by_way_of, days):
    github.delete(DOCS, 7, transfer_to=by_way_of)
    site.run()
    github.delete(by_way_of, 1, transfer_to=DOCS)
    site.pass_time(days=days)
    site.run()
    assert_followed(site, 9, DOCS)


@pytest.mark.parametrize("knows_where", [True, False], ids=["database", "backup"])
def test_they_follow_a_transfer_that_was_recorded_earlier(site, github, decided, monkeypatch, knows_where):
    github.delete(DOCS, 7, transfer_to=TOOLS)
    with monkeypatch.context() as patch:
        patch.setattr("triage.services.github.job.follow_transfers", lambda: None)
        site.run()
    if not knows_where:
        Sighting.objects.filter(item=site.item(7)).delete()
    site.run()
    assert_followed(site)


def test_an_earlier_backup_doubles_nothing(site, github, decided):
    earlier = backup().decode().splitlines()
    github.delete(DOCS, 7, transfer_to=TOOLS)
    site.run()
    restore(earlier, {})
    site.run()
    assert_followed(site)


def test_a_later_backup_doubles_nothing_and_undoings_on_both_sides_hold(site, github, maintainer, decided):
    github.delete(DOCS, 7, transfer_to=TOOLS)
    with transaction.atomic():
        site.run()
        undo(maintainer, Decision.objects.filter(field="note"))
        later = backup().decode().splitlines()
        transaction.set_rollback(True)
    undo(maintainer, Decision.objects.filter(field__in=["note", "priority"]))
    restore(later, {})
    site.run()
    standing = site.item(1, TOOLS).decisions.filter(undoes=None, undone_by=None)
    assert (list(standing), site.item(1, TOOLS).decisions.count(), Decision.objects.count()) == ([], 6, 7)


@pytest.mark.parametrize("original", [7, 8])
def test_an_issue_does_not_become_its_own_duplicate(site, github, maintainer, decided, original):
    github.delete(DOCS, 7, transfer_to=TOOLS)
    collect(TOOLS)
    decide(maintainer, [site.item(1, TOOLS)], Changes(duplicate_of=f"{DOCS}#{original}"))
    collect(DOCS)
    standing = [item for item in (site.item(1, TOOLS), site.item(8)) if not item.duplicate_of]
    assert [item.status for item in standing] == ["needs_triage"]


@pytest.mark.parametrize(("mode", "left"), [("on", []), ("off", ["typo"])])
def test_write_back_repeats_nothing_and_obeys_the_new_source(site, github, maintainer, mode, left):
    config = {"mode": "on", "labels": {"syntax_error": "typo"}}
    site.configure({"repo": DOCS, "write_back": config}, {"repo": TOOLS, "write_back": config | {"mode": mode}})
    github.repo(TOOLS)
    github.upsert(DOCS, 7, updated_at=START)
    site.run()
    decide(maintainer, [site.item(7)], Changes(category="syntax_error", owner="mira"))
    site.run("write_back")
    github.upsert(DOCS, 7, assignees=[])  # a person takes it off
    earlier = backup().decode().splitlines()
    github.delete(DOCS, 7, transfer_to=TOOLS)
    site.run()
    restore(earlier, {})
    site.run()
    site.run("write_back")
    assert len(github.writes) == Write.objects.filter(outcome="done").count() == 2
    undo(maintainer, Decision.objects.filter(field="category"))
    site.run("write_back")
    assert github.repo(TOOLS).threads[1]["labels"] == left
