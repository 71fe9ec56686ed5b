import os
import shutil

import pytest

from tests.servers import Postgres, Redis, postgres_folder
from tests.standin import GitHub
from tests.standin.sample import fill
from tests.support import missing
from tests.system.product import GUIDE, PAGE, THREADS, Site, git


@pytest.fixture
def origin(tmp_path):
    folder = tmp_path / "origin"
    (folder / "docs").mkdir(parents=True)
    (folder / "docs/messages.rst").write_text(PAGE)
    (folder / "docs/logo.rst").write_bytes(bytes(range(256)) * 40)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Describe messages")
    return folder


@pytest.fixture
def hub(origin):
    """Two sources, of which only the guide can be cloned."""
    with GitHub() as github:
        for repo, count in THREADS.items():
            fill(github, repo, count)
        for closed_and_open in (2, 4):
            github.upsert(GUIDE, closed_and_open, body="A typo:\n\n> can recieve one message from the mailbox")
        github.serve_git(GUIDE, origin / ".git")
        yield github


@pytest.fixture
def make_site(tmp_path, hub):
    sites = []

    def make_site(**variables):
        sites.append(Site(tmp_path / f"site{len(sites)}", hub, **variables))
        return sites[-1]

    yield make_site
    for site in sites:
        site.stop()


@pytest.fixture
def site(make_site):
    """On the kind of database that the other tests use."""
    if os.environ.get("DATABASE_URL", "").startswith("postgres"):
        with Postgres() as postgres:
            yield make_site(DATABASE_URL=postgres.url)
    else:
        yield make_site()


@pytest.fixture
def clean_results(make_site):
    def clean_results():
        clean = make_site()
        clean.run("sync")
        return clean.results()

    return clean_results


@pytest.fixture
def needs_postgres():
    if not postgres_folder():
        missing("PostgreSQL's server programs")


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        missing("redis-server")
    with Redis() as server:
        yield server
