from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from tests.api.conftest import anyone, api_for, token, writer  # noqa: F401
from tests.repos import prose
from tests.services.github.conftest import DOCS, site  # noqa: F401
from triage.models import Job
from triage.models.patches import Submission
from triage.models.replies import ContentRequest
from triage.services import jobs
from triage.services.jobs import scheduler

FAULTY = "The flush call returns before any command has been submited to the device."
QUEUES = f"# Queues\n\n{prose('queue', 3)}\n{FAULTY}\n\n## Events\n\nAn event ends when the the work does.\n"
PIPES = "\ufeff# Pipes\r\n\r\nA packet is submited once.\r\n"


class Workshop:
    """acme/docs with its mirror, an issue that has a patch, and the jobs."""

    def __init__(self, site, origin, api):  # noqa: F811
        self.site, self.github, self.origin, self.api = site, site.server, origin, api

    def configure(self, **write_back):
        write_back = {"mode": "on", "pull_requests": True} | write_back
        self.site.configure({"repo": DOCS, "docs": ["/docs/"], "sign_off": True, "write_back": write_back})

    def sync(self):
        for name in ("collect", "mirror", "sections", "analyze", "lint", "patches", "picks"):
            self.run(name)

    def run(self, name="picks"):
        self.site.run(name)
        assert self.site.job(name).error == ""

    def call(self, method, route, body=None, status=200):
        response = self.api.call(method, route, body)
        assert response.status_code == status, response.content
        return response.json() if "json" in response["Content-Type"] and response.content else response.content

    def edit(self, old, new, lines=(9, 11)):
        where = {"repo": DOCS, "path": "docs/queues.md", "start_line": lines[0], "end_line": lines[1]}
        route = f"/edits/{self.call('post', '/edits', where, 202)['id']}"
        self.run()
        self.call("put", route, {"text": self.call("get", route)["text"].replace(old, new)})
        self.run()
        return self.call("get", route)

    def pick(self, **picks):
        route = f"/bundles/{self.call('post', '/bundles', picks, 202)['items'][0]['id']}"
        self.run()
        self.call("patch", route, {"author_name": "Mira Lund", "author_email": "mira@example.org"})
        return route

    def send(self, route, status=202):
        digest = self.call("get", f"{route}/pull-request")["digest"]
        return self.call("post", f"{route}/pull-request", {"digest": digest}, status)

    def open_pull_requests(self, steps=10):
        """Thirty seconds pass at once before each step."""
        for _ in range(steps):
            span = timedelta(seconds=30)
            Submission.objects.update(due_at=F("due_at") - span, claimed_at=F("claimed_at") - span)
            ContentRequest.objects.update(at=F("at") - span)
            jobs.request("pull_requests")
            scheduler.run_next(Job.objects.filter(name="pull_requests"))

    def pulls(self):
        return [thread for thread in self.github.repo(DOCS).threads.values() if thread["kind"] == "pull"]

    def apply(self, patch):
        (file := self.origin.folder.parent / "fix.patch").write_bytes(patch)
        self.origin.git("apply", str(file))
        return [(self.origin.folder / f"docs/{name}.md").read_bytes().decode() for name in ("queues", "pipes")]


@pytest.fixture
def shop(writer, site, github, origin, settings):  # noqa: F811
    origin.commit({"docs/queues.md": QUEUES, "docs/pipes.md": PIPES})
    github.serve_git(DOCS, origin.folder / ".git")
    github.repo("docs-robot/docs")  # where the fork will be
    settings.GITHUB_SERVER_URL = github.url
    body = f"The docs have a typo:\n\n> {FAULTY}\n\n`submited` should be `submitted`."
    github.upsert(DOCS, 1, title="Typo in the docs", body=body, updated_at=timezone.now() - timedelta(days=1))
    shop = Workshop(site, origin, writer)
    shop.configure()
    shop.sync()
    return shop
