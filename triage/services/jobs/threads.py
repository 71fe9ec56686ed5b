"""Run jobs in this process, a thread or two to each lane."""

import gc
import logging
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence

from django.db import Error, close_old_connections, connection

from triage.models import Job
from triage.services.database.locks import commit_without_waiting
from triage.services.jobs import scheduler
from triage.services.jobs.extra_process import ExtraProcess, has_two_cores
from triage.services.jobs.kinds import JOBS, MAX_RUNNING, Lane

POLL_SECONDS = 0.3
GRACE_SECONDS = 3
SWITCH_SECONDS = 0.001  # a thread waits this long for a busy one after each query, even while it locks the database
REPEATABLE_LANES = (Lane.GITHUB, Lane.ANALYSIS)  # they send nothing, and all that they write can be made again
log = logging.getLogger(__name__)

Keys = Callable[[], Mapping[str, Sequence[str]]]  # gives each job's keys by its name, which change with the sources


def run(
    keys: Keys, should_continue: Callable[[list[Job]], bool], lanes: Iterable[Lane] = Lane, two_cores: bool = False
) -> None:
    """Run the jobs of these names and keys until `should_continue`, called with the pending ones, returns False.

    Only this thread polls: idle lanes sleep until it wakes them. A step that outlasts the grace is left to its lease.
    With `two_cores`, a second process joins the analysis lane while that is behind.
    """
    gc.set_threshold(100_000)  # analysis makes many small objects and few cycles
    sys.setswitchinterval(SWITCH_SECONDS)
    stop, stepped = threading.Event(), threading.Event()
    extra = ExtraProcess() if two_cores and has_two_cores() else None
    workers = [_Worker(lane, keys, stop, stepped) for lane in lanes for _ in range(MAX_RUNNING.get(lane, 1))]
    for worker in workers:
        worker.start()
    try:
        while True:
            stepped.clear()
            try:
                wanted = keys()
                pending = [job for job in Job.objects.exclude(due_at=None) if job.key in wanted.get(job.name, ())]
                if not should_continue(pending):
                    return
                ready = scheduler.ready(Job.objects.filter(id__in=[job.id for job in pending]))
                waiting = list(ready.values_list("name", flat=True))
            except Error as error:
                _recover(error, stop)
                continue
            busy = [*waiting, *(job.name for job in pending if job.running)]
            if extra:
                extra.follow(wanted, sum(JOBS[name].lane == Lane.ANALYSIS for name in busy))
            for worker in workers:
                # Beside a thread that analyses, collecting would get half of a core.
                worker.paused = bool(worker.lane == Lane.ANALYSIS and "collect" in busy and extra and extra.is_running)
                if any(JOBS[name].lane == worker.lane for name in waiting):
                    worker.wanted.set()
            stepped.wait(POLL_SECONDS)
    finally:
        stop.set()
        for worker in workers:
            worker.wanted.set()
            worker.join(GRACE_SECONDS / len(workers))
        if extra:
            extra.end()


class _Worker(threading.Thread):
    """Runs a lane's steps when it is `wanted`, and sets `stepped` when it has run the last one that was ready."""

    def __init__(self, lane: Lane, keys: Keys, stop: threading.Event, stepped: threading.Event) -> None:
        super().__init__(name=lane, daemon=True)
        self.lane, self.keys, self.stop, self.stepped, self.wanted = lane, keys, stop, stepped, threading.Event()
        self.paused = False

    def run(self) -> None:
        while self.wanted.wait() and not self.stop.is_set():
            self.wanted.clear()
            try:
                if self._step():
                    while not self.stop.is_set() and self._step():
                        pass
                    self.stepped.set()
            except Error as error:
                _recover(error, self.stop)
        connection.close()

    def _step(self) -> bool:
        close_old_connections()
        if self.lane in REPEATABLE_LANES:
            commit_without_waiting()
        return not self.paused and scheduler.run_next(scheduler.in_lane(self.lane, self.keys()))


def _recover(error: Error, stop: threading.Event) -> None:
    log.warning("The database cannot be used: %s", error)
    connection.close()
    stop.wait(2)
