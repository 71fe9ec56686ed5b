from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support import HIP
from triage.models import Job
from triage.models.sources import all_sources
from triage.services.jobs import scheduler
from triage.services.jobs.sync import ALWAYS, sync


@pytest.fixture
def jobs_of_a_pass(transactional_db, sources, monkeypatch):
    def run():
        ran = set()
        monkeypatch.setattr(scheduler, "load_step", lambda name: lambda key: ran.add(name))
        sync([all_sources()[HIP]])
        return ran

    return run


def test_a_pass_with_no_news_only_reads_github_and_git(jobs_of_a_pass):
    assert {"analyze", "lint"} < jobs_of_a_pass()
    assert jobs_of_a_pass() == set(ALWAYS)
    Job.objects.filter(name="lint").update(succeeded_at=timezone.now() - timedelta(hours=2))
    Job.objects.filter(name="match").update(error="It failed.")
    assert jobs_of_a_pass() == {*ALWAYS, "lint", "match"}


def test_a_new_setting_makes_every_job_run(jobs_of_a_pass, monkeypatch):
    everything = jobs_of_a_pass()
    monkeypatch.setenv("TRIAGE_LINT_HEADERS", "include")
    assert jobs_of_a_pass() == everything
