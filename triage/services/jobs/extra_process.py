"""A second process for the analysis lane while it is behind, since the threads of one process share a core."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

from django.conf import settings

MIN_SECONDS_BEHIND = 2  # it takes about as long to start
MAX_SECONDS_IDLE = 10
MAX_SECONDS_TO_END = 5
PAUSE_AFTER_END_SECONDS = 30  # so that one which cannot start is not started over and over
log = logging.getLogger(__name__)


def has_two_cores() -> bool:
    """Return whether this process may use more than one core, which may be fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1


class ExtraProcess:
    """Starts `workers.extra`, which ends when its standard input closes, as it also does if this process dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._keys: Mapping[str, Sequence[str]] = {}
        self._caught_up_at = self._needed_at = self._allowed_at = time.monotonic()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def follow(self, keys: Mapping[str, Sequence[str]], jobs_in_lane: int) -> None:
        """Start or end it, given how many of the lane's jobs are running or ready."""
        now = time.monotonic()
        if jobs_in_lane < 2:
            self._caught_up_at = now
        if jobs_in_lane:
            self._needed_at = now
        if not self.is_running or keys != self._keys or now - self._needed_at > MAX_SECONDS_IDLE:
            self.end()
        if not self._process and now >= max(self._caught_up_at + MIN_SECONDS_BEHIND, self._allowed_at):
            try:
                self._process, self._keys = _start(keys), keys
            except OSError as error:
                log.warning("A second process cannot be started, so the analysis takes longer: %s", error)
                self._allowed_at = now + PAUSE_AFTER_END_SECONDS

    def end(self) -> None:
        if not self._process:
            return
        if status := self._process.poll():
            log.warning("The second process has stopped with status %s. This one takes over its work.", status)
        try:
            self._process.communicate(timeout=MAX_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._process, self._allowed_at = None, time.monotonic() + PAUSE_AFTER_END_SECONDS


def _start(keys: Mapping[str, Sequence[str]]) -> subprocess.Popen[bytes]:
    folders = filter(None, [str(settings.PACKAGE_DIR.parent), os.environ.get("PYTHONPATH")])
    command = [sys.executable, "-P", "-m", "workers.extra", json.dumps(keys)]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    # Ctrl-C is for this process, which then ends the other. That inherits the block, so it holds from its first moment.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, env=variables)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
