from datetime import timedelta
from math import ceil

import pytest
from django.db.models import F
from django.utils import timezone

from tests.services.github.conftest import DOCS, site  # noqa: F401
from triage.drafts.reply import Draft
from triage.models import Job
from triage.models.github import Allowance
from triage.models.replies import ContentRequest, Reply
from triage.services import jobs
from triage.services.jobs import scheduler
from triage.services.replies import outbox


class Desk:
    """A maintainer's replies to acme/docs, and a clock for the job that posts them."""

    def __init__(self, site, user):  # noqa: F811
        self.site, self.github, self.user = site, site.server, user

    def opt_in(self, **write_back):
        self.site.configure({"repo": DOCS, "write_back": {"mode": "on", "replies": True} | write_back})

    def send(self, number=1, body="Fixed, thanks.", action="close", reason=None, seen=None, user=None):
        outgoing = outbox.Outgoing(self.site.item(number), Draft(body, action, reason), seen)
        return outbox.send(user or self.user, [outgoing])[0]

    def step(self):
        jobs.request("replies")
        scheduler.run_next(Job.objects.filter(name="replies"))

    def pass_time(self, seconds):
        span = timedelta(seconds=seconds)
        Reply.objects.update(due_at=F("due_at") - span, claimed_at=F("claimed_at") - span)
        ContentRequest.objects.update(at=F("at") - span)
        Allowance.objects.update(paused_until=F("paused_until") - span)

    def run(self, seconds=60):
        """Run the job through so many seconds, which pass at once."""
        while seconds > 0:
            self.step()
            if not (due := Reply.objects.unsettled().order_by("due_at").first()):
                return
            wait = min(max(1, ceil((due.due_at - timezone.now()).total_seconds())), seconds)
            self.pass_time(wait)
            seconds -= wait

    def thread(self, number=1):
        return self.github.repo(DOCS).threads[number]

    def comments(self, number=1):
        return [post["body"] for post in self.thread(number)["comments"] if post["author"] == "docs-robot"]

    def add_comment(self, number=1, **post):
        self.github.upsert(DOCS, number, comments=[*self.thread(number)["comments"], post])


@pytest.fixture
def desk(site, github, maintainer):  # noqa: F811
    """Issues 1 and 2 and pull request 3 are open, and have been collected."""
    long_ago = timezone.now() - timedelta(days=3)
    for number, kind in {1: "issue", 2: "issue", 3: "pull"}.items():
        github.upsert(DOCS, number, kind=kind, updated_at=long_ago, comments=[{"body": "Any news?"}])
    desk = Desk(site, maintainer)
    desk.opt_in()
    site.run()
    return desk
