from dataclasses import replace
from datetime import timedelta

import pytest

from tests.mirrored import PAGE, REPO, Manual
from tests.repos import prose
from tests.support import store, thread
from triage.models import Repository
from triage.records import ChangedFile
from triage.services.analysis.job import analyze_due
from triage.services.docs.mirror_updates import update_mirror
from triage.services.docs.releases import track_releases
from triage.services.matching.job import match_fixes

EVENTS = "docs/events.md"
VAGUE = "A marker event completes once the earlier commands have been handled."
EXACT = "A marker event completes once the earlier commands have finished executing."


class Project(Manual):
    """A manual with a vague sentence on marker events, which is reported in the reporter's own words."""

    def __init__(self, settings, folder):
        super().__init__(settings, folder, release_tags="v*")
        Repository.objects.update(private=False)
        self.origin.commit({EVENTS: f"# Events\n\n{prose('event')}\n## Marker events\n\n{VAGUE}\n"})

    def report(self, number=1):
        body = "Must the earlier commands have finished executing, or is it enough that they were flushed?"
        return self.file_issue(number, "Clarify when a marker event completes", body)

    def fix(self, number=2, **fields):
        return self.propose(number, "Say when a marker event completes", EVENTS, VAGUE, EXACT, **fields)

    def unrelated(self, number=3):
        return self.propose(number, "Correct a spelling", PAGE, "submited", "submitted")

    def propose(self, number, title, path, old, new, **fields):
        base = self.origin.head()
        self.origin.branch(f"pull-{number}")
        head = self.origin.replace(path, old, new, title)
        self.origin.git("update-ref", f"refs/pull/{number}/head", head)
        self.origin.switch("main")
        facts = {"kind": "pull", "author": "writer", "created_at": self.origin.now, "base_ref": "main"}
        diff = {"base_sha": base, "head_sha": head, "files": (ChangedFile(path=path),)}
        return store(thread(number, repo=REPO, title=title, **facts | diff | fields))

    def merge(self, pull):
        commit = self.origin.merge(f"pull-{pull.number}", f"Merge pull request #{pull.number} from writer")
        return self.change(pull, state="merged", merge_sha=commit, closed_at=self.origin.now)

    def change(self, item, **fields):
        return store(replace(item.thread, updated_at=item.updated_at + timedelta(hours=1), **fields))

    def run_jobs(self):
        update_mirror(REPO)
        analyze_due(REPO)
        analyze_due(REPO)  # the issues whose fix has just been classified
        while match_fixes(REPO):
            pass
        track_releases(REPO)


@pytest.fixture
def project(db, data_dir, settings, tmp_path):
    return Project(settings, tmp_path / "github")


@pytest.fixture
def read(client):
    """Return an item as the API gives it."""
    return lambda item: client.get(f"/api/v1{item.get_absolute_url()}").json()
