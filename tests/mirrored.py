"""A source with a real mirror, for tests of the analysis job."""

from datetime import timedelta

from tests.repos import Origin, prose
from tests.support import fresh, store, thread
from triage.models import Item
from triage.services.analysis import job
from triage.services.database.setup import register_sources
from triage.services.docs.mirror_updates import update_mirror
from triage.sources import Source, Sources

REPO, PAGE = "acme/manual", "docs/queues.md"
FAULTY = "The flush call returns before any command has been submited to the device."


class Manual:
    def __init__(self, settings, folder, **keys):
        settings.FILE_SOURCES = Sources(Source(repo=REPO, project="Acme", docs=["/docs/"], **keys))
        settings.GITHUB_SERVER_URL = folder.as_uri()
        register_sources()
        self.origin = Origin(folder / f"{REPO}.git")
        self.origin.commit({PAGE: f"# Queues\n\n{prose('queue')}\n{FAULTY}\n"})

    def file_issue(self, number=1, title="Typo in the docs", body=f"The docs have a typo:\n\n> {FAULTY}"):
        filed = self.origin.now + timedelta(hours=1)
        return store(thread(number, repo=REPO, title=title, body=body, created_at=filed))

    def sync(self, item):
        """Fetch the docs and analyse what is due."""
        update_mirror(REPO)
        job.analyze_due(REPO)
        return fresh(item)

    def reanalyze(self, item):
        job.make_due(Item.objects.filter(id=item.id))
        job.analyze_due(REPO)
        return fresh(item)
