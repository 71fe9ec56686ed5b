import shutil
from contextlib import ExitStack

import pytest

from tests.compatibility.clients import DELETED
from tests.compatibility.fixtures import RELEASES
from tests.compatibility.sample import WEBHOOK_SECRET, sample_github
from tests.servers import Postgres, postgres_folder
from tests.support import missing
from tests.system.conftest import redis  # noqa: F401
from tests.system.product import GUIDE, Site


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture
def hub(tmp_path):
    """The sample's GitHub, as the release left it."""
    with sample_github(tmp_path / "origin") as github:
        github.upsert(GUIDE, 1, labels=["typo"], assignees=["mira-gh"])
        github.delete(GUIDE, DELETED)
        yield github


@pytest.fixture
def site(release, database, hub, tmp_path):
    """Today's code with the release's sources file, and no data yet."""
    with ExitStack() as stack:
        site = Site(tmp_path / "site", hub, TRIAGE_WEBHOOK_SECRET=WEBHOOK_SECRET)
        shutil.copy(release / "sources.toml", site.folder)
        if database == "postgresql":
            if not postgres_folder():
                missing("PostgreSQL's server programs")
            site.env["DATABASE_URL"] = stack.enter_context(Postgres()).url
        stack.callback(site.stop)
        yield site
