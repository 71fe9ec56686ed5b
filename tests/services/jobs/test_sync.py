from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support import HIP, make_item
from triage.models import Job
from triage.models.sources import all_sources
from triage.services.jobs import scheduler
from triage.services.jobs.sync import sync
from triage.sources import Source, Sources

READING = {"collect", "mirror"}


@pytest.fixture
def jobs_of_a_pass(transactional_db, sources, monkeypatch, settings, tmp_path):
    settings.PACKAGE_DIR = tmp_path / "program"
    settings.PACKAGE_DIR.mkdir()
    (settings.PACKAGE_DIR / "old.py").touch()

    def run(collect=lambda: None):
        ran = set()

        def step(name):
            ran.add(name)
            if name == "collect":
                collect()

        monkeypatch.setattr(scheduler, "load_step", lambda name: lambda key: step(name))
        sync([all_sources()[HIP]])
        return ran

    return run


def test_a_pass_with_no_news_only_reads_github_and_git(jobs_of_a_pass):
    assert {"analyze", "lint"} < jobs_of_a_pass()
    assert jobs_of_a_pass() == READING
    Job.objects.filter(name="lint").update(succeeded_at=timezone.now() - timedelta(hours=2))
    Job.objects.filter(name="match").update(error="It failed.")
    assert jobs_of_a_pass() == {*READING, "lint", "match"}


def test_a_new_setting_makes_every_job_run(jobs_of_a_pass, monkeypatch):
    everything = jobs_of_a_pass()
    monkeypatch.setenv("TRIAGE_LINT_HEADERS", "include")
    assert jobs_of_a_pass() == everything


def test_installing_clang_makes_every_job_run(jobs_of_a_pass, monkeypatch):
    everything = jobs_of_a_pass()
    monkeypatch.setattr("triage.services.jobs.sync.find_clang", lambda: "/new/clang")
    assert jobs_of_a_pass() == everything


def test_a_changed_source_makes_every_job_run(jobs_of_a_pass, monkeypatch):
    everything = jobs_of_a_pass()
    changed = {HIP: all_sources()[HIP].model_copy(update={"release_tags": "v*"})}
    monkeypatch.setattr("triage.services.jobs.sync.reload_sources", lambda: changed)
    assert jobs_of_a_pass() == everything


def test_an_upgrade_during_a_pass_makes_every_job_run_in_the_next(jobs_of_a_pass, settings):
    everything = jobs_of_a_pass(collect=(settings.PACKAGE_DIR / "new.py").touch)
    assert jobs_of_a_pass() == everything


def test_news_wakes_the_resting_jobs_in_the_same_pass(jobs_of_a_pass):
    everything = jobs_of_a_pass()
    assert jobs_of_a_pass(collect=lambda: make_item(1)) == everything
    assert jobs_of_a_pass() == READING


def test_every_pass_writes_back_where_that_is_on(jobs_of_a_pass, settings):
    settings.FILE_SOURCES = Sources(Source(repo=HIP, project="HIP", write_back={"mode": "dry_run"}))
    jobs_of_a_pass()
    assert jobs_of_a_pass() == {"collect", "write_back"}


def test_a_failure_to_write_back_ends_when_that_is_turned_off(jobs_of_a_pass):
    jobs_of_a_pass()
    Job.objects.filter(name="write_back").update(error="The token may not change it.", due_at=timezone.now())
    jobs_of_a_pass()
    assert not Job.objects.exclude(error="", due_at=None).exists()
