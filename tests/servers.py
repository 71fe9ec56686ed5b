"""A real PostgreSQL and Redis on loopback. `python -m tests.servers COMMAND` runs a command with DATABASE_URL."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120):
    """The condition's first true value. The limit only ends a test that hangs."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def postgres_folder():
    """Debian keeps the server's programs off the PATH."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return found and Path(found).parent


class Server:
    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="doc-triage-server-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, cwd=self.folder, user=self.user, **quiet)
        until(lambda: subprocess.run(self.probe, **quiet).returncode == 0)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def restart(self):
        self.stop()
        time.sleep(1)  # long enough for its clients to notice
        self.start()


class Postgres(Server):
    stop_signal = signal.SIGINT  # without waiting for its clients

    def __init__(self, password_file=None):
        super().__init__()
        programs, data = postgres_folder(), self.folder / "data"
        secret = self.folder / "password"
        secret.write_text(password_file.read_text() if password_file else "unused")
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
            shutil.chown(secret, self.user)
        method = "scram-sha-256" if password_file else "trust"
        init = [
            programs / "initdb",
            data,
            "-U",
            "triage",
            "-A",
            method,
            "--pwfile",
            secret,
            "-E",
            "UTF8",
            "--no-locale",
        ]
        options = {"cwd": self.folder, "user": self.user, "check": True, "capture_output": True}
        subprocess.run([*init, "--no-sync"], **options)
        subprocess.run(
            [programs / "postgres", "--single", "-D", data, "postgres"], input=b"CREATE DATABASE triage\n", **options
        )
        self.command = [programs / "postgres", "-D", data, "-F", "-h", "127.0.0.1", "-k", "", "-p", str(self.port)]
        self.probe = [programs / "pg_isready", "-h", "127.0.0.1", "-p", str(self.port)]
        self.url = f"postgres://triage@127.0.0.1:{self.port}/triage"


class Redis(Server):
    def __init__(self):
        super().__init__()
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.probe = ["redis-cli", "-p", str(self.port), "ping"]
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def empty(self):
        subprocess.run(["redis-cli", "-p", str(self.port), "flushall"], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url}).returncode)
