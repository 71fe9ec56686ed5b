import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from triage import environment
from triage.management.base import TriageCommand
from triage.services.jobs import scheduler
from triage.services.people import accounts

EVERYWHERE = ("0.0.0.0", "::")
STOP_SECONDS = 10


class Command(TriageCommand):
    help = "Serve the dashboard and keep syncing. With REDIS_URL, Celery's workers do the syncing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        address, port = _free_address(host, port)
        base_url = environment.url("TRIAGE_BASE_URL", _own_url(host, port))
        variables = {**os.environ, "TRIAGE_BASE_URL": base_url}
        if host in EVERYWHERE and not environment.text("TRIAGE_BASE_URL"):
            variables["TRIAGE_ALLOWED_HOSTS"] = environment.text("TRIAGE_ALLOWED_HOSTS", "*")
        variables["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(settings.PACKAGE_DIR.parent), os.environ.get("PYTHONPATH")])
        )
        modules = [["triage.server", address, str(port)]] + ([] if settings.REDIS_URL else [["workers.embedded"]])
        environment.remember_base_url(settings.DATA_DIR, base_url)
        scheduler.retry_failed()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with ExitStack() as stack:
            children = []
            for module in modules:
                children.append(
                    subprocess.Popen([sys.executable, "-P", "-m", *module], stdin=subprocess.PIPE, env=variables)
                )
                stack.callback(_stop, children[-1])
            try:
                while not _listening(address, port):
                    _check(children)
                self._greet(base_url)
                while True:
                    _check(children)
            except KeyboardInterrupt:
                self.stdout.write("Stopping.")

    def _greet(self, base_url: str) -> None:
        self.stdout.write(f"doc-triage is running at {base_url}/")
        self.stdout.write(f"Its data is in {settings.DATA_DIR}")
        if not settings.REDIS_URL:  # a team's output is a log, which is no place for such a link
            link = base_url + accounts.sign_in_path(accounts.first_admin())
            self.stdout.write(f"To make decisions, sign in with this one-time link: {link}")
        self.stdout.flush()


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Check that the port is free, and return the address. The server would share a taken port without a word."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[0], probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port.") from None


def _own_url(host: str, port: int) -> str:
    name = "127.0.0.1" if host in EVERYWHERE else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _listening(address: str, port: int) -> bool:
    try:
        socket.create_connection(("localhost" if address in EVERYWHERE else address, port), timeout=1).close()
    except OSError:
        return False
    return True


def _check(children: list[subprocess.Popen[bytes]]) -> None:
    time.sleep(0.1)
    if any(child.poll() is not None for child in children):
        raise CommandError("The server or the runner of jobs has stopped. The lines above say why.")


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Stop a child by closing its input, and kill it if that takes too long."""
    try:
        child.communicate(timeout=STOP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
