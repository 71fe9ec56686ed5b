"""Keep the analysis lane on one job at a time, so that its caches are warm and hold one source's docs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from triage import caches
from triage.models import Job
from triage.services.jobs.kinds import JOBS, Lane

MIN_SECONDS_TO_EMPTY = 1.0  # of work since the caches were last emptied; less has not filled them


class Focus:
    """The long job that this process last ran in the analysis lane, of which it runs one step at a time."""

    def __init__(self) -> None:
        self.job_id: int | None = None
        self._work = "", ""
        self._seconds = 0.0

    @contextmanager
    def on(self, job: Job) -> Iterator[None]:
        """Run a step in the block. Long jobs are the analysis of history, and those that follow the analysis."""
        kind = JOBS[job.name]
        if kind.lane != Lane.ANALYSIS:
            yield
            return
        if kind.after_analysis or job.background:
            self.job_id = job.id
            self._turn_to((job.key, job.name if kind.after_analysis else "history"))
        started = time.thread_time()
        yield
        self._seconds += time.thread_time() - started

    def _turn_to(self, work: tuple[str, str]) -> None:
        if work != self._work and self._seconds >= MIN_SECONDS_TO_EMPTY:
            caches.empty()
            self._seconds = 0
        self._work = work


focus = Focus()
