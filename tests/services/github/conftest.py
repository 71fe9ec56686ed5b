import hmac
import json
import uuid
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from django.test import Client
from django.utils import timezone

from tests.standin.sample import fill
from triage.models import Item, Job, Repository
from triage.models.github import Allowance, SetAside, Sighting, Walk
from triage.services import jobs
from triage.services.database.setup import register_sources
from triage.services.jobs import scheduler
from triage.sources import Source, Sources

DOCS = "acme/docs"


class Site:
    """Runs jobs as the runners do, except that it waits for nothing."""

    def __init__(self, settings, server):
        self.settings, self.server = settings, server

    def configure(self, *sources):
        self.settings.FILE_SOURCES = Sources(*(Source(**{"project": "Acme"} | source) for source in sources))
        register_sources()

    def run(self, name="collect", steps=2000, ask=True):
        """Until every source's job rests or has failed six times in a row. Returns the requests made."""
        before, ours = len(self.server.requests), Job.objects.filter(name=name, key__in=self.settings.FILE_SOURCES)
        ours.update(failures=0)
        for key in self.settings.FILE_SOURCES if ask else ():
            jobs.request(name, key)
        for _ in range(steps):
            going = ours.filter(failures__lt=6)
            if not scheduler.run_next(going):
                if not going.exclude(due_at=None).update(due_at=F("tried_at")):
                    break
                self.end_waits()
        else:
            assert steps < 2000, "the job never ends"
        return self.server.requests[before:]

    def end_waits(self):
        Allowance.objects.update(paused_until=None, rest_spent_until=None, graphql_spent_until=None)

    def pass_time(self, **span):
        span = timedelta(**span)
        Walk.objects.update(started_at=F("started_at") - span, finished_at=F("finished_at") - span)
        Sighting.objects.update(read_at=F("read_at") - span)
        SetAside.objects.update(read_at=F("read_at") - span, retry_at=F("retry_at") - span)

    def days_ago(self, days):
        return timezone.now().replace(microsecond=0) - timedelta(days=days)

    def job(self, name="collect", key=DOCS):
        return Job.objects.get(name=name, key=key)

    def item(self, number, repo=DOCS):
        return Item.objects.find(repo, number)

    def data(self):
        items = Item.objects.present().select_related("facts", "repository")
        return {str(item): (item.thread, item.status, item.fixes, item.fixed_by) for item in items}

    def clean_data(self):
        """What a first sync would store now. This one's data is rolled back afterwards."""
        with transaction.atomic():
            Repository.objects.update(active=False, github_id=None, aliases=[], name="", source_name=F("id"))
            register_sources()
            faults, self.server.faults = self.server.faults, []
            self.server.next_hour()
            self.run()
            self.server.faults, data = faults, self.data()
            transaction.set_rollback(True)
        return data


@pytest.fixture
def site(db, settings, data_dir, github, monkeypatch):
    """One source, acme/docs, on a GitHub of its own."""
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")  # or each request searches the environment for one
    github.repo(DOCS)
    site = Site(settings, github)
    site.configure({"repo": DOCS, "docs": ["/docs/"]})
    return site


@pytest.fixture
def deliver(site, github, settings):
    """Send a signed webhook delivery about acme/docs, whose four threads are collected."""
    settings.WEBHOOK_SECRET = "s3cret"
    fill(github, DOCS, 4)
    site.run()

    def deliver(event="issues", secret="s3cret", guid=None, body=None, **payload):
        repository = {"id": github.repo(DOCS).id, "full_name": DOCS}
        body = json.dumps({"repository": repository} | payload).encode() if body is None else body
        headers = {
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()) if guid is None else guid,
            "X-Hub-Signature-256": f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}",
        }
        return Client(enforce_csrf_checks=True).post("/webhook/github", body, "application/json", headers=headers)

    return deliver
