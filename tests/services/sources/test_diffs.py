"""Where a shallow source's diffs come from: git if it can, and else the API."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.standin.server import Fault
from tests.support import store, thread
from triage.models import Item, Job, Place
from triage.models.diffs import ApiDiff
from triage.services import jobs
from triage.services.analysis.job import analyze_due
from triage.services.database.setup import register_sources
from triage.services.docs import api_diffs
from triage.services.jobs import scheduler
from triage.sources import Source, Sources

NAME, PAGE = "acme/Widgets", "docs/queues.md"
LINE = "The queue guide explains step 3 of the queue work in 21 words."


@pytest.fixture
def sync(work, widgets, settings):
    settings.FILE_SOURCES = Sources(Source(repo=NAME, project="Acme", docs=["/docs/"], shallow=True))
    register_sources()

    def sync():
        jobs.request_sync([NAME])
        return work()

    return sync


@pytest.fixture
def lost_pull(github, origin):
    """Open a pull request whose head the git server does not have."""

    def lost_pull(number, head="c", **fields):
        file = {"path": PAGE, "patch": f"@@ -6 +6 @@\n-{LINE}\n+{LINE.replace('explains', 'shows')}"}
        commits = {"base_sha": origin.head(), "head_sha": head * 40}
        github.upsert(NAME, number, kind="pull", title="Fix a typo in the docs", files=[file], **commits | fields)

    return lost_pull


def place_of(number):
    place = Place.objects.get(item__number=number, rank=0)
    return place.section, place.reason


def asked(github):
    return [int(request.split("/")[-2]) for request in github.requests if request.endswith("/files")]


def test_one_sync_gets_a_pull_request_its_passage_from_git(sync, github, origin):
    base = origin.head()
    origin.branch("fix")
    head = origin.replace(PAGE, LINE, "Shorter.")
    origin.switch("trunk")
    github.upsert(NAME, 2, kind="pull", files=[{"path": PAGE}], base_sha=base, head_sha=head)
    assert sync() == {}
    assert (place_of(2), asked(github)) == (("Queues", "changes line 6"), [])


def test_a_closed_pull_request_is_analysed_only_once_its_commits_are_there(sync, origin):
    sync()
    base = origin.head()
    head = origin.replace(PAGE, LINE, "Shorter.")
    store(thread(2, repo=NAME, kind="pull", state="merged", base_sha=base, head_sha=head))
    assert analyze_due(NAME).progress == "1 left to analyse"
    assert scheduler.run_next(Job.objects.filter(name="mirror"))
    analyze_due(NAME)  # the open issue, since the docs have changed
    analyze_due(NAME)
    assert place_of(2) == ("Queues", "changes line 6")


def test_the_api_is_asked_once_for_each_push_and_for_open_ones_first(sync, github, lost_pull):
    lost_pull(2)
    lost_pull(3, state="merged")
    assert sync() == {}
    assert place_of(2) == place_of(3) == ("Queues", "changes line 6")
    sync()
    assert asked(github) == [2, 3]
    lost_pull(2, head="d")
    sync()
    assert asked(github) == [2, 3, 2]


def test_without_any_mirror_the_classifier_still_gets_the_diff(sync, widgets, lost_pull):
    widgets.git_dir = ""
    lost_pull(2)
    assert list(sync()) == [f"mirror {NAME}"]
    assert ApiDiff.objects.get().patches[0].patch.startswith("@@ -6")
    assert place_of(2) == (None, "changes this file")


@pytest.mark.parametrize("status", [406, 422])
def test_a_diff_that_github_cannot_make_stops_nothing(sync, github, lost_pull, status):
    lost_pull(2)
    lost_pull(3, diff_status=status)
    assert sync() == sync() == {}
    assert (place_of(2)[0], place_of(3)[0], asked(github)) == ("Queues", None, [3, 2])
    assert Item.objects.get(number=3).analysis_state == "done"


def test_a_diff_that_times_out_is_tried_twice_more(sync, github, lost_pull):
    lost_pull(2)
    github.faults = [Fault("502", times=99, path="/files")]
    for _ in range(5):
        assert sync() == {}
        ApiDiff.objects.update(asked_at=timezone.now() - timedelta(hours=2))
    assert asked(github) == [2, 2, 2]


def test_it_keeps_to_its_share_of_the_hour(sync, github, lost_pull, monkeypatch):
    monkeypatch.setattr(api_diffs, "MAX_STEP_PULLS", 1)
    monkeypatch.setattr(api_diffs, "MAX_PULLS_PER_HOUR", 2)
    for number in (2, 3, 4):
        lost_pull(number)
    assert (sync(), len(asked(github))) == ({}, 2)
