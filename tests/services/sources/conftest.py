import time
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.repos import prose
from triage.models import Job, User
from triage.models.sources import forget_stored_sources
from triage.services.database.setup import register_sources
from triage.services.jobs import scheduler
from triage.services.jobs.kinds import Lane
from triage.sources import Source, Sources


@pytest.fixture
def admin(db):
    return User.objects.create_user("ada", is_staff=True)


@pytest.fixture
def work(db, settings, data_dir, github, monkeypatch):
    """With acme/docs as the file's one source: a function that runs all due jobs, as another process would."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings.FILE_SOURCES = Sources(Source(repo="acme/docs", project="Acme"))
    github.repo("acme/docs")
    register_sources()

    def work():
        forget_stored_sources()
        for _ in range(200):
            if not any(scheduler.run_next(scheduler.in_lane(lane, scheduler.all_keys())) for lane in Lane):
                if Job.objects.filter(due_at__lt=timezone.now() + timedelta(seconds=1), error="").exists():
                    time.sleep(0.2)
                    continue
                return {str(job): job.error for job in Job.objects.exclude(error="")}
        raise AssertionError("the jobs never end")

    return work


@pytest.fixture
def widgets(github, origin):
    """acme/Widgets on GitHub, whose default branch is trunk."""
    origin.branch("trunk", origin.commit({"README.md": "Old"}))
    origin.commit({"docs/queues.md": f"# Queues\n\n{prose('queue')}", "src/a.c": "", "src/b.c": ""})
    origin.git("tag", "v1.0")
    repo = github.repo("acme/Widgets")
    repo.default_branch, repo.labels = "trunk", ("documentation", "needs repro", "wontfix")
    github.serve_git(repo.name, origin.folder / ".git")
    body = "docs/queues.md has a typo in\n\n> The queue guide explains step 3 of the queue work in 21 words."
    github.upsert(repo.name, 1, title="Typo in the queue docs", body=body)
    return repo
