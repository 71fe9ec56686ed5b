"""An upgrade keeps a copy of the database, a backup changes nothing, and a newer database is refused."""

import re
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from tests.compatibility.fixtures import RELEASES, load_database, psql, recorded
from tests.servers import postgres_folder, until

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])
CELERY = [sys.executable, "-m", "celery", "-A", "workers"]
NOT_CONTENTS = re.compile(r"^$|^--|restrict |setval| SCHEMA public")
FROM_THE_FUTURE = "INSERT INTO django_migrations (app, name, applied) VALUES ('triage', '9999_later', '2030-01-01')"


@pytest.fixture
def release():
    return RELEASES[0]


@pytest.fixture
def site(site, release):
    load_database(release, site)
    return site


def contents(site):
    """Return the database's tables and rows as sorted lines of SQL."""
    if url := site.env.get("DATABASE_URL"):
        command = [postgres_folder() / "pg_dump", "--exclude-table-data=django_migrations*", url]
        dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return sorted(line for line in dump.splitlines() if not NOT_CONTENTS.search(line))
    with closing(sqlite3.connect(site.folder / "data/triage.sqlite3")) as database:
        tables = database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        return sorted(repr((sql, database.execute(f"SELECT * FROM {name}").fetchall())) for name, sql in tables)


def test_the_snapshot_of_an_upgrade_brings_the_old_database_back(release, site):
    before = contents(site)
    said = site.run("create_token", "ravi").stderr
    (snapshot,) = (site.folder / "data/snapshots").iterdir()
    assert str(snapshot) in said and contents(site) != before
    assert stat.S_IMODE(snapshot.stat().st_mode) == 0o600

    if url := site.env.get("DATABASE_URL"):
        with pytest.raises(subprocess.CalledProcessError):  # it does not fit the upgraded tables
            psql(url, snapshot.read_text())
        psql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        load_database(release, site)  # the tables, as the release's `migrate` makes them
        site.sql("TRUNCATE triage_user, triage_repository, triage_training RESTART IDENTITY CASCADE")
        psql(url, snapshot.read_text())
        assert site.sql("SELECT nextval('triage_user_id_seq') > max(id) FROM triage_user") == [(True,)]
    else:
        shutil.copy(snapshot, site.folder / "data/triage.sqlite3")
    assert contents(site) == before


@on_sqlite
def test_migrate_copies_only_when_it_changes_something(site):
    site.run("migrate", "--plan")
    assert not (site.folder / "data/snapshots").exists()
    assert "triage-0002_search.sqlite3" in site.run("migrate", "--noinput").stderr
    assert site.run("migrate", "--noinput").stderr == ""


def test_a_failed_copy_stops_the_migration(site, redis):
    before = contents(site)
    (site.folder / "data").mkdir(exist_ok=True)
    (site.folder / "data/snapshots").write_text("in the way")
    assert "Nothing was migrated" in site.run("sync", status=1).stderr
    site.env["REDIS_URL"] = redis.url
    assert site.spawn(*CELERY, "worker").wait(timeout=120) == 1
    assert "Nothing was migrated" in site.log
    assert contents(site) == before


def test_a_backup_leaves_an_older_database_as_it_is(release, database, site):
    before = contents(site)
    backup = site.run("backup").stdout
    assert contents(site) == before
    assert backup.count('"table":"decision"') == len(recorded(release, database)["values"]["decisions"])


def test_commands_refuse_a_newer_database(site):
    site.sql(FROM_THE_FUTURE)
    before = contents(site)
    for command in (["up"], ["backup"], ["migrate"], ["shell", "-c", "Job.objects.all().delete()"]):
        (line,) = site.run(*command, status=1).stderr.splitlines()
        assert "A newer release" in line and "9999_later" in line
    assert contents(site) == before


@on_sqlite
@pytest.mark.parametrize("process", ["worker", "beat"])
def test_celery_refuses_a_newer_database(site, redis, process):
    site.sql(FROM_THE_FUTURE)
    site.env["REDIS_URL"] = redis.url
    assert site.spawn(*CELERY, process).wait(timeout=120) == 1
    assert "A newer release" in site.log


@on_sqlite
def test_a_web_server_of_its_own_refuses_a_newer_database(site):
    site.sql(FROM_THE_FUTURE)
    site.spawn(sys.executable, "-m", "granian", "--interface=wsgi", f"--port={site.port}", "triage.wsgi:application")
    until(lambda: site.listening)
    assert site.get("/healthz").status_code == site.get("/api/v1/items").status_code == 503


@on_sqlite
def test_what_a_release_left_readable_becomes_private(site):
    data = site.folder / "data"
    files = ["secret-key", "outbox/old.eml", "mirrors/acme/guide.git/HEAD", "notes.txt", "photos/cat.png"]
    for file in (data / name for name in files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("x" * 50)
    with closing(sqlite3.connect(data / "triage.sqlite3")) as still_open:
        still_open.executescript("PRAGMA journal_mode=WAL; UPDATE triage_job SET failures = 0")
        for path in (data, *data.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        site.run("digest", "--to", "mira@example.org")
        assert (data / "triage.sqlite3-wal").exists() and len(list(data.glob("outbox/*"))) == 2
        readable = {str(path.relative_to(data)) for path in (data, *data.rglob("*")) if path.stat().st_mode & 0o077}
    inside_a_private_folder = {"mirrors/acme", "mirrors/acme/guide.git/HEAD"}
    assert readable - inside_a_private_folder == {".", "notes.txt", "photos", "photos/cat.png"}
