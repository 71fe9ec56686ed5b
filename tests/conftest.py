import gc
import os
from functools import partial

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from tests.repos import Origin
from tests.standin.fixture import github  # noqa: F401
from triage.models import Repository, User
from triage.models.sources import forget_stored_sources
from triage.services.database.setup import register_sources
from triage.services.jobs.focus import focus

hypothesis.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
hypothesis.load_profile("seeded")

SLOW_FIXTURES = {"browser", "live_server", "github", "smtp"}
SLOW_FOLDERS = {"compatibility", "system"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that start a browser, a server or processes as slow, and those that use Django's database."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.path.parent.name in SLOW_FOLDERS:
            item.add_marker("slow")
        if {"db", "transactional_db"}.intersection(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


def pytest_collection_finish():
    os.umask(0o022)  # importing `workers` tightens it, and tests of private files could then not fail
    gc.freeze()  # or every full collection walks all that the tests have imported


@pytest.fixture(autouse=True)
def _own_memory():
    """The database is rolled back after a test, and so must be what the process remembers of it."""
    yield
    forget_stored_sources()
    focus.job_id = None


@pytest.fixture
def data_dir(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    return settings.DATA_DIR


@pytest.fixture
def sources(db, data_dir):
    """A database with the default sources, known to be public, and a data folder of the test's own."""
    register_sources()
    Repository.objects.update(private=False)


@pytest.fixture
def maintainer(db):
    return User.objects.create_user("mira", "mira@example.org", github_login="mira-gh")


@pytest.fixture
def signed_in(client, maintainer):
    client.force_login(maintainer)
    return client


@pytest.fixture
def origin(tmp_path):
    """An empty git repository to commit to and to mirror."""
    return Origin(tmp_path / "origin")


@pytest.fixture(params=[False, True], ids=["full", "shallow"])
def both_kinds(request, origin):
    """Run a test with each kind of mirror."""
    origin.mirror = partial(origin.mirror, shallow=request.param)
