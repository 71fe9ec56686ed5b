import shutil
from dataclasses import replace
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from tests.mirrored import PAGE, REPO, Manual
from tests.support import days_ago, fresh, store, thread
from triage.git.command import Git
from triage.models import Analysis, Job
from triage.services import jobs
from triage.services.analysis import job
from triage.services.analysis.steps import MAX_RETRY_PAUSE, retry_pause
from triage.services.docs.mirror_cache import mirror_of
from triage.services.jobs import scheduler
from triage.services.jobs.sync import sync

STEPS = {
    "Reading the diff": "triage.services.analysis.job.diff_of",
    "Classifying": "triage.classify.Classifier.classify",
    "Finding the places": "triage.services.analysis.steps.locate",
    "Looking for a fix": "triage.services.analysis.steps.find_text_fix",
}


@pytest.fixture
def manual(db, data_dir, settings, tmp_path):
    return Manual(settings, tmp_path / "server")


@pytest.fixture
def items(manual):
    """An issue that is probably fixed, and the pull request that did it, both not yet analysed."""
    issue, base = manual.file_issue(), manual.origin.head()
    head = manual.origin.replace(PAGE, "submited", "submitted")
    return issue, store(thread(2, repo=REPO, kind="pull", title="Update", base_sha=base, head_sha=head))


def broken(*arguments, **keywords):
    raise RuntimeError("a secret path")


def results(item):
    item = fresh(item)
    return item.category, item.confidence, item.status, [place.location for place in item.places.all()]


def end_pauses():
    Analysis.objects.exclude(retry_at=None).update(retry_at=timezone.now())


def run_job():
    jobs.request("analyze", REPO)
    scheduler.run_next(Job.objects.filter(name="analyze"))


@pytest.mark.parametrize("step", STEPS)
def test_a_failing_step_keeps_the_last_results_and_is_retried(manual, items, monkeypatch, step):
    good = [results(manual.sync(item)) for item in items]
    assert good[0][2] == "probably_fixed" and good[1][3][0].start_line
    with monkeypatch.context() as patch:
        patch.setattr(STEPS[step], broken)
        assert [results(manual.reanalyze(item)) for item in items] == good
    failed = fresh(items[0])
    assert failed.analysis_state == "failed"
    assert failed.analysis.error.startswith(step) and "secret" not in failed.analysis.error
    end_pauses()
    assert job.analyze_due(REPO) is None
    assert [(fresh(item).analysis_state, results(item)) for item in items] == [("done", each) for each in good]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("Reading the diff", (True, True, "probably_fixed")),
        ("Classifying", (False, True, "probably_fixed")),
        ("Finding the places", (True, False, "probably_fixed")),
        ("Looking for a fix", (True, True, "needs_triage")),
    ],
)
def test_a_step_fails_alone_on_a_new_item(manual, items, monkeypatch, step, expected):
    monkeypatch.setattr(STEPS[step], broken)
    issue = manual.sync(items[0])
    assert (bool(issue.category), issue.places.exists(), issue.status) == expected
    assert bool(fresh(items[1]).category) == expected[0]


@pytest.mark.parametrize("part", [".", "objects"], ids=["deleted", "damaged"])
def test_results_outlast_a_broken_mirror(manual, items, settings, part):
    good = [results(manual.sync(item)) for item in items]
    mirror = mirror_of(settings.FILE_SOURCES[REPO])
    mirror.close()
    shutil.rmtree(mirror.folder / part)
    for _ in range(2):
        assert [results(manual.reanalyze(item)) for item in items] == good
    assert all("mirror could not be read" in fresh(item).analysis.error for item in items)
    assert [(manual.sync(item).analysis_state, results(item)) for item in items] == [("done", each) for each in good]


def test_commits_that_are_not_fetched_yet_are_no_failure(manual, items):
    pull = manual.sync(items[1])
    store(replace(pull.thread, head_sha=manual.origin.commit({PAGE: "Gone."}), updated_at=days_ago(1)))
    assert manual.reanalyze(pull).analysis_state == "done"


def test_the_pause_grows_and_the_job_waits_only_for_the_first_retries(manual, monkeypatch):
    monkeypatch.setattr(STEPS["Classifying"], broken)
    issue, seen = manual.sync(manual.file_issue()), []
    for _ in range(4):
        run_job()  # too early to try again
        analysis = fresh(issue).analysis
        waits = Job.objects.get(name="analyze").due_at is not None
        seen.append(((analysis.retry_at - analysis.analyzed_at).seconds, waits))
        end_pauses()
        run_job()
    assert seen == [(1, True), (4, True), (16, False), (64, False)]
    assert retry_pause(10**6) == MAX_RETRY_PAUSE


@pytest.mark.django_db(transaction=True)
def test_a_thread_that_always_fails_lets_sync_end(manual, monkeypatch, settings):
    monkeypatch.setattr(STEPS["Classifying"], broken)
    monkeypatch.setattr("triage.services.github.job.collect", lambda source_name: None)
    monkeypatch.setattr("triage.services.analysis.steps.FIRST_RETRY_PAUSE", timedelta(0))
    issue = manual.file_issue()
    assert sync([settings.FILE_SOURCES[REPO]]) == []
    assert (fresh(issue).analysis_state, fresh(issue).doubtful) == ("failed", True)


def test_what_the_first_release_left_as_failed_is_retried(manual):
    issue = manual.sync(manual.file_issue())
    Analysis.objects.update(label_json=None, locations_json=[], error="The analysis failed with OSError.")
    import_module("triage.migrations.0004_analysis_retries").retry_failed_analyses(apps, None)
    job.analyze_due(REPO)
    assert fresh(issue).analysis.label and fresh(issue).analysis.error == ""


def test_no_git_is_left_running_after_a_batch(items, manual, monkeypatch):
    mirror_of(fresh(items[0]).repository.source).update()
    started, start = [], Git.start

    def recorded(*arguments, **streams):
        started.append(start(*arguments, **streams))
        return started[-1]

    monkeypatch.setattr(Git, "start", recorded)
    job.analyze_due(REPO)
    assert started and all(git.poll() is not None for git in started)


@pytest.mark.parametrize("state", ["open", "closed"])
def test_only_a_closed_items_retry_waits_for_history(manual, monkeypatch, state):
    monkeypatch.setattr(STEPS["Classifying"], broken)
    store(thread(1, repo=REPO, state=state))
    assert job.analyze_due(REPO).background == (state == "closed")
