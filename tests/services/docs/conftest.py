import pytest

from tests.pulls import KEYS, Project
from tests.repos import Origin
from tests.support import make_item
from triage.models import Repository
from triage.services.database.setup import register_sources
from triage.services.docs.mirror_updates import update_mirror
from triage.services.docs.releases import track_releases
from triage.sources import Source, Sources

REPO = "acme/manual"


@pytest.fixture
def project(db, data_dir, settings, tmp_path):
    published = {"url": "https://docs.example.org/", "root": "docs/"}
    settings.FILE_SOURCES = Sources(Source(repo=REPO, project="Acme", docs=["/docs/"], published=published, **KEYS))
    settings.GITHUB_SERVER_URL = (tmp_path / "server").as_uri()
    register_sources()
    Repository.objects.update(private=False)
    return Project(Origin(tmp_path / "server" / f"{REPO}.git"))


def collect(project, number, category="clarification", **more):
    fields = vars(project.threads[number]) | more
    return make_item(category=category, **fields)


def track():
    update_mirror(REPO)
    track_releases(REPO)


@pytest.fixture
def shallow(project, settings):
    source = Source(repo=REPO, project="Acme", docs=["/docs/"], shallow=True, scope={"paths": ["/docs/"]}, **KEYS)
    settings.FILE_SOURCES = Sources(source)
    return source
