from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support import HIP, OPENCL, days_ago, make_item, post
from tests.web.reading import figures, fill, job, listed, place, synced, words
from triage.models import Decision, Job, Repository
from triage.models.github import Walk
from triage.queries.trends import trends
from triage.queries.workload import workloads
from triage.services.items.decide import Changes, decide, undo

pytestmark = pytest.mark.usefixtures("sources")


def tasks(workload):
    return {task.key: (task.new.count, task.backlog.count) for task in workload.tasks}


def counts(tallies):
    return {label: tally.count for label, tally in tallies.items() if tally.count}


def test_every_number_is_the_length_of_the_list_behind_it(signed_in, maintainer):
    fill(maintainer)
    shown = figures(signed_in.get("/")) | figures(signed_in.get("/?project=hip"))
    assert len(shown) > 100
    assert {(url, listed(signed_in, url)) for url, _ in shown} == shown


def test_new_reports_stand_apart_from_the_backlog(maintainer):
    fill(maintainer)
    whole, (hip, opencl, _) = workloads(maintainer.handle)
    assert tasks(hip) == {
        "to_close": (0, 0),
        "to_review": (1, 0),
        "to_discuss": (0, 0),
        "to_fix": (0, 1),
        "to_remind": (0, 0),
        "needs_triage": (1, 2),
        "category_to_check": (1, 1),
        "mine": (1, 0),
    }
    assert tasks(opencl)["to_close"] == (0, 1)
    assert (whole.open.count, whole.new.count, whole.pending.count) == (7, 3, 1)


def test_a_visitor_owns_nothing(client, maintainer):
    fill(maintainer)
    assert "Mine" not in words(client.get("/"))


def test_a_decision_shows_at_once(maintainer):
    item = make_item(1)
    assert tasks(workloads()[0])["needs_triage"] == (1, 0)
    decide(maintainer, [item], Changes(status="confirmed"))
    assert tasks(workloads()[0])["needs_triage"] == (0, 0)


def test_confirming_takes_an_issue_from_triage_to_fixing_and_the_rules_go_on(maintainer):
    item = make_item(1)
    batch = decide(maintainer, [item], Changes(category="syntax_error"))
    assert [tasks(workloads()[0])[key] for key in ("needs_triage", "to_fix")] == [(0, 0), (1, 0)]
    undo(maintainer, Decision.objects.filter(batch=batch))
    assert tasks(workloads()[0])["needs_triage"] == (1, 0)
    decide(maintainer, [item], Changes(category="syntax_error"))
    make_item(2, kind="pull", state="merged", body="Fixes #1")
    assert [tasks(workloads()[0])[key] for key in ("to_close", "to_fix")] == [(1, 0), (0, 0)]


def test_a_confident_merged_match_is_to_close_and_a_long_silence_to_remind():
    for number, (confidence, merged_at) in enumerate([(0.9, days_ago(1)), (0.9, None), (0.5, days_ago(1))], 1):
        item = make_item(number, assignees=("lee",))
        item.likely_fixes.create(
            repository=item.repository, commit="c" * 40, confidence=confidence, merged_at=merged_at
        )
    for number, days in {4: 31, 5: 3}.items():
        make_item(number, created_at=days_ago(40), comments=(post("lee", "Could you share a link?", days=days),))
    steps = {
        step.key: [item.number for item in step.total.where.items().order_by("id")] for step in workloads()[0].steps
    }
    assert steps == {"to_close": [1], "to_review": [], "to_discuss": [], "to_fix": [2, 3], "to_remind": [4]}


def test_a_week_runs_from_monday_midnight():
    monday = trends([]).weeks[-1].opened.where.opened_since
    make_item(1, created_at=monday)
    make_item(2, created_at=monday - timedelta(seconds=1), state="closed", closed_at=monday)
    before, this = trends([]).weeks[-2:]
    assert (monday.weekday(), monday.hour) == (0, 0)
    assert (before.opened.count, before.closed.count, this.opened.count, this.closed.count) == (1, 0, 1, 1)


def test_the_backlog_by_age(maintainer):
    fill(maintainer)
    ages = {"Under a month": 3, "1 to 3 months": 1, "3 to 12 months": 1, "1 to 3 years": 1, "Over 3 years": 1}
    assert counts(trends([]).ages) == ages


def test_silence_bots_and_unread_comments_are_not_passed_off_as_answers():
    make_item(1, comments=(post("lee", "Thanks.", days=4.5),))
    make_item(2, comments=(post("helper[bot]", "Thanks.", days=4.5), post("reporter", "Anyone?")))
    make_item(3, state="closed")
    make_item(4, unread=("comments",))
    make_item(5, created_at=days_ago(60), comments=(post("lee", "Sorry."),))
    make_item(6, kind="pull", state="merged")
    assert counts(trends([]).responses) == {
        "Merged unanswered": 1,
        "Within a day": 1,
        "Later": 1,
        "Still unanswered": 1,
        "Closed unanswered": 1,
        "Comments not read": 1,
    }


def test_the_charts_say_when_history_is_missing(client):
    make_item(1)
    walk = Walk.objects.create(repository=Repository.objects.named(HIP), name="closed_issues")
    assert "History has not all been read" in words(client.get("/"))
    walk.end()
    walk.save()
    assert "History has not all been read" not in words(client.get("/"))


def test_more_items_take_no_more_queries(client, maintainer, django_assert_max_num_queries):
    fill(maintainer)
    for number in range(100, 120):
        make_item(number, places=[place(f"Section {number}")])
    with django_assert_max_num_queries(16):
        client.get("/")


def test_markup_stays_text(client):
    make_item(1, places=[place("<img src=x>")], title="<img src=x>")
    page = client.get("/")
    assert "<img src=x>" not in page.text
    assert words(page).count("<img src=x>") == 2


def test_an_unknown_project_names_the_real_ones(client):
    page = client.get("/?project=Vulkan")
    assert page.status_code == 404
    assert "HIP, OpenCL, SYCL" in words(page)


class TestFirstRun:
    def test_without_a_worker_it_says_how_to_start_one(self, client):
        page = client.get("/")
        assert "No worker is running" in words(page)
        assert "doc-triage up" in words(page)

    def test_progress_shows_and_the_page_refreshes_itself(self, client):
        job(progress="Reading open issues: 100 of 240", due_at=timezone.now(), tried_at=timezone.now())
        page = client.get("/")
        assert "Reading open issues: 100 of 240" in words(page)
        assert 'hx-trigger="every' in page.text
        assert "No worker" not in words(page)

    def test_a_cause_that_stops_every_source_is_told_once(self, client, settings):
        retry = timezone.now() + timedelta(minutes=5)
        for repo in settings.FILE_SOURCES:
            job(key=repo, error="GitHub rejects the token.", failures=1, due_at=retry, tried_at=timezone.now())
        page = words(client.get("/"))
        assert page.count("GitHub rejects the token.") == 1
        assert f"next at {retry:%H:%M} UTC" in page

    def test_what_a_token_would_add_is_told_only_without_one(self, client, settings):
        assert "A token adds every comment" in words(client.get("/"))
        settings.GITHUB_TOKEN = "secret"
        assert "A token adds" not in words(client.get("/"))

    def test_items_show_as_they_arrive_and_the_refreshing_then_stops(self, client):
        make_item(1, title="The first to arrive")
        synced([HIP])
        job(key=OPENCL, progress="Reading open issues: 3 of 9", due_at=timezone.now())
        page = client.get("/")
        assert "The first to arrive" in words(page)
        assert "3 of 9" in words(page)
        assert 'hx-trigger="every' in page.text
        synced()
        Job.objects.update(due_at=None)
        job("mirror", due_at=timezone.now())
        assert 'hx-trigger="every' in client.get("/").text
        job("mirror", succeeded_at=timezone.now())
        assert "hx-trigger" not in client.get("/").text

    def test_sources_with_no_threads_are_an_empty_queue(self, client):
        synced()
        assert "The queue is empty" in words(client.get("/"))
