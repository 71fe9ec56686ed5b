"""The very commands of docker-compose.yml, as processes, against a real PostgreSQL and Redis."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests
import yaml

from tests.servers import Postgres, until
from tests.support import missing
from tests.system.product import GUIDE, ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


class Team:
    """What differs from containers: folders, host names and ports."""

    def __init__(self, site):
        self.site, self.running = site, {}
        (site.folder / "secrets").mkdir()
        site.env |= {name: self.local(SERVICES["web"]["environment"][name]) for name in ["PGPASSFILE"]}
        site.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{site.env['PATH']}"

    def local(self, text):
        places = {"/secrets": f"{self.site.folder}/secrets", "/data": f"{self.site.folder}/data"}
        for theirs, ours in (places | {"0.0.0.0": "127.0.0.1", "$$": "$"}).items():
            text = text.replace(theirs, ours)
        return str(self.site.port) if text == "8000" else text.replace(":8000", f":{self.site.port}")

    def start(self, name):
        program, *arguments = map(self.local, SERVICES[name]["command"])
        self.running[name] = self.site.spawn(*(self.site.program if program == "doc-triage" else [program]), *arguments)
        return self.running[name]

    def healthy(self, name):
        form, *command = map(self.local, SERVICES[name]["healthcheck"]["test"])
        return (
            subprocess.run(command, shell=form == "CMD-SHELL", env=self.site.env, capture_output=True).returncode == 0
        )


@pytest.fixture
def team(needs_postgres, redis, make_site):
    team = Team(make_site(REDIS_URL=redis.url))
    assert team.start("secrets").wait() == 0
    password_file = Path(team.local(SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD_FILE"]))
    with Postgres(password_file) as team.postgres:
        url = SERVICES["web"]["environment"]["DATABASE_URL"]
        team.site.env["DATABASE_URL"] = url.replace("postgres:5432", f"127.0.0.1:{team.postgres.port}")
        assert team.start("migrate").wait() == 0, team.site.log
        yield team


def test_compose_accepts_the_file():
    old = shutil.which("docker-compose")
    new = (
        shutil.which("docker") and subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    )
    if not (old or new):
        missing("Docker Compose")
    assert subprocess.run([*(["docker", "compose"] if new else [old]), "config", "--quiet"], cwd=ROOT).returncode == 0


def test_the_deployment_checks_are_clean(team):
    team.site.env["TRIAGE_BASE_URL"] = "https://triage.example.org"
    assert "no issues (2 silenced)" in team.site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_celery_syncs_through_a_killed_worker_and_restarted_servers(team, hub, redis, clean_results):
    site, expected = team.site, clean_results()
    token = site.token()
    hub.latency = 0.3
    long_lived = [name for name, service in SERVICES.items() if service.get("build") and "healthcheck" in service]
    for name in long_lived:
        team.start(name)
    until(lambda: team.healthy("web") and site.get(f"/api/v1/items/{GUIDE}/4").ok)
    site.decide(token, f"{GUIDE}/4", priority="urgent")
    site.kill(team.running["worker"])
    team.start("worker")
    redis.empty()
    asked = len(hub.requests)
    until(lambda: len(hub.requests) > asked)
    team.postgres.restart()
    redis.restart()
    until(lambda: site.results() == expected, seconds=240)
    assert site.get(f"/api/v1/items/{GUIDE}/4").json()["priority"] == "urgent"
    until(lambda: all(team.healthy(name) for name in long_lived))
    assert "/sign-in/" not in site.log


def test_a_backup_moves_from_sqlite_to_postgresql(team, make_site):
    old, new = make_site(), team.site
    old.run("sync")
    token = old.token()
    old.up()
    old.decide(token, f"{GUIDE}/4", category="new_content", owner="mira", duplicate_of="#10", note="Ask first")
    subscribe = "s = Subscription.objects.create(address='list@example.org'); print(s.unsubscribe_secret)"
    secret = old.run("shell", "-c", subscribe).stdout.split()[-1]
    new.run("restore", "-", text=old.run("backup").stdout)
    new.run("sync")
    assert new.results() == old.results()
    team.start("web")
    until(lambda: team.healthy("web"))
    assert (
        "Ask first" in new.get(f"/api/v1/items/{GUIDE}/4/decisions", headers={"Authorization": f"Bearer {token}"}).text
    )
    requests.post(f"{new.url}/digest/unsubscribe/{secret}", data={"List-Unsubscribe": "One-Click"}).raise_for_status()
    assert new.run("shell", "-c", "print(Subscription.objects.get().state)").stdout.split()[-1] == "ended"
