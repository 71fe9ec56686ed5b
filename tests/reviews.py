"""A source with a real repository and pull requests into it, for tests of changes."""

from tests.repos import Origin, prose
from tests.support import days_ago, make_item
from triage.models import Repository
from triage.services.changes.job import compare_pulls
from triage.services.database.setup import register_sources
from triage.services.docs.mirror_updates import update_mirror
from triage.sources import Source, Sources

REPO, PAGE = "acme/spec", "docs/api.md"
FLUSH = "A flush must issue all of the queued commands to the device before it returns."
WAIT = "Waiting blocks the host until each event in the list has compleeted its work."
TEXT = f"# API\n\n## Queues\n\n{prose('queue')}\n{FLUSH}\n\n{prose('order')}\n## Events\n\n{prose('event')}\n{WAIT}\n"


class Spec:
    def __init__(self, settings, folder, *others, **keys):
        settings.FILE_SOURCES = Sources(Source(repo=REPO, project="Acme", docs=["/docs/"], **keys), *others)
        settings.GITHUB_SERVER_URL = folder.as_uri()
        register_sources()
        Repository.objects.update(private=False)
        self.origin = Origin(folder / f"{REPO}.git")
        self.origin.commit({PAGE: TEXT})

    def pull(self, number, *edits, files=None, start="main", **fields):
        """Open a pull request, or push anew to it. An edit is the old and the new words of PAGE."""
        origin = self.origin
        origin.branch(f"pull-{number}", start)
        base, text = origin.head(), (origin.folder / PAGE).read_text()
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        head = origin.commit({PAGE: text} | (files or {}))
        origin.git("update-ref", f"refs/pull/{number}/head", head)
        origin.switch("main")
        if fields.get("state") == "merged":
            fields["merge_sha"] = origin.merge(f"pull-{number}", f"Merge pull request #{number} from someone")
        commits = {"base_ref": "main", "base_sha": base, "head_sha": head, "updated_at": days_ago(0)}
        return make_item(number, repo=REPO, kind="pull", title=f"Edit {number}", **commits | fields)

    def sync(self):
        update_mirror(REPO)
        while compare_pulls(REPO):
            pass
