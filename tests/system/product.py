"""The product as its users run it: separate processes, with a GitHub of the test's own."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import requests

from tests.servers import free_port, until

ROOT = Path(__file__).parents[2]
GUIDE, SPEC = "acme/guide", "acme/spec"
THREADS = {GUIDE: 240, SPEC: 30}
SOURCES = "".join(f'[[source]]\nrepo = "{repo}"\nproject = "Acme"\ndocs = ["/docs/"]\n' for repo in THREADS)
PAGE = "Messages\n========\n\nA worker can recieve one message from the mailbox at a time.\n"


def git(folder, *arguments):
    who = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


class Site:
    """A data folder and an environment to run commands in."""

    def __init__(self, folder, github, **variables):
        folder.mkdir()
        (folder / "sources.toml").write_text(SOURCES)
        self.folder, self.port, self.processes = folder, free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.env = inherited | {
            "PYTHONPATH": str(ROOT),
            "DJANGO_SETTINGS_MODULE": "triage.settings",
            "TRIAGE_DATA_DIR": str(folder / "data"),
            "TRIAGE_SOURCES": str(folder / "sources.toml"),
            "GITHUB_API_URL": github.url,
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_TOKEN": "token-of-the-tests",
            **variables,
        }
        self.program = [sys.executable, ROOT / "manage.py"]

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def run(self, *arguments, text=None, status=0):
        command = [*self.program, *arguments]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, input=text, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stderr
        return done

    def spawn(self, *command):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process

    def up(self, *flags):
        (self.folder / "log").touch()
        earlier = len(self.log)
        process = self.spawn(*self.program, "up", "--port", str(self.port), *flags)
        until(lambda: process.poll() is not None or "is running at" in self.log[earlier:])
        assert process.poll() is None, self.log
        return process

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=60, **options)

    def items(self):
        found, url = [], f"{self.url}/api/v1/items?category=all&limit=100"
        while url:
            page = requests.get(url, timeout=60).json()
            found, url = found + page.get("items", []), page.get("next")
        return found

    def decide(self, token, ref, **changes):
        url, bearer = f"{self.url}/api/v1/items/{ref}", {"Authorization": f"Bearer {token}"}
        requests.patch(url, json=changes, headers=bearer, timeout=60).raise_for_status()

    def token(self):
        return self.run("create_token", "mira").stdout.split()[-1]

    def results(self):
        """All that a clean sync decides, read straight from the database."""
        script = Path(__file__).with_name("results.py")
        return json.loads(
            subprocess.run([sys.executable, script], env=self.env, capture_output=True, check=True).stdout
        )

    def sql(self, statement):
        """Run a statement straight on the database, and return its rows."""
        url = self.env.get("DATABASE_URL")
        database = psycopg.connect(url) if url else sqlite3.connect(self.folder / "data/triage.sqlite3", timeout=30)
        with closing(database), database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def stop(self):
        while self.processes:
            self.kill(self.processes.pop())
        until(lambda: not self.listening)

    @property
    def listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
