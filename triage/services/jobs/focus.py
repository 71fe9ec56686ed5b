"""Keep the analysis lane on one job at a time, so that its caches are warm and hold one source's docs."""

import ctypes
import gc
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

from triage import caches
from triage.models import Job
from triage.services.jobs.kinds import JOBS, Lane

MIN_SECONDS_TO_EMPTY = 1.0  # of work since the caches were last emptied; less has not filled them


class Focus:
    """The job that this process last ran in the analysis lane, of which it runs one step at a time."""

    def __init__(self) -> None:
        self.job_id: int | None = None
        self._seconds = 0.0

    @contextmanager
    def on(self, job: Job) -> Iterator[None]:
        """Run a step in the block. The analysis itself takes the sources in turn, and so keeps the caches of all."""
        kind = JOBS[job.name]
        if kind.lane != Lane.ANALYSIS:
            yield
            return
        if kind.after_analysis and job.id != self.job_id and self._seconds >= MIN_SECONDS_TO_EMPTY:
            _free_memory()
            self._seconds = 0
        self.job_id, started = job.id if kind.after_analysis else None, time.thread_time()
        yield
        self._seconds += time.thread_time() - started


def _free_memory() -> None:
    caches.empty()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # it keeps what one thread has freed, and does not give that to another
        ctypes.CDLL(None).malloc_trim(0)


focus = Focus()
