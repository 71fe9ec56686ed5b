"""Run jobs in this process, a thread or two to each lane."""

import gc
import logging
import threading
from collections.abc import Callable, Mapping, Sequence

from django.db import Error, close_old_connections, connection

from triage.models import Job
from triage.services.jobs import scheduler
from triage.services.jobs.kinds import JOBS, MAX_RUNNING, Lane

POLL_SECONDS = 0.3
GRACE_SECONDS = 3
log = logging.getLogger(__name__)

Keys = Callable[[], Mapping[str, Sequence[str]]]  # gives each job's keys by its name, which change with the sources


def run(keys: Keys, should_continue: Callable[[list[Job]], bool]) -> None:
    """Run the jobs of these names and keys until `should_continue`, called with the pending ones, returns False.

    Only this thread polls: idle lanes sleep until it wakes them. A step that outlasts the grace is left to its lease.
    """
    gc.set_threshold(100_000)  # analysis makes many small objects and few cycles
    stop = threading.Event()
    workers = [_Worker(lane, keys, stop) for lane in Lane for _ in range(MAX_RUNNING.get(lane, 1))]
    for worker in workers:
        worker.start()
    try:
        while True:
            try:
                wanted = keys()
                pending = [job for job in Job.objects.exclude(due_at=None) if job.key in wanted.get(job.name, ())]
                if not should_continue(pending):
                    return
                ready = scheduler.ready(Job.objects.filter(id__in=[job.id for job in pending]))
                lanes_with_work = {JOBS[job.name].lane for job in ready}
            except Error as error:
                _recover(error, stop)
                continue
            for worker in workers:
                if worker.lane in lanes_with_work:
                    worker.wanted.set()
            stop.wait(POLL_SECONDS)
    finally:
        stop.set()
        for worker in workers:
            worker.wanted.set()
            worker.join(GRACE_SECONDS / len(workers))


class _Worker(threading.Thread):
    def __init__(self, lane: Lane, keys: Keys, stop: threading.Event) -> None:
        super().__init__(name=lane, daemon=True)
        self.lane, self.keys, self.stop, self.wanted = lane, keys, stop, threading.Event()

    def run(self) -> None:
        while self.wanted.wait() and not self.stop.is_set():
            self.wanted.clear()
            try:
                close_old_connections()
                if scheduler.run_next(scheduler.in_lane(self.lane, self.keys())):
                    self.wanted.set()
            except Error as error:
                _recover(error, self.stop)
        connection.close()


def _recover(error: Error, stop: threading.Event) -> None:
    log.warning("The database cannot be used: %s", error)
    connection.close()
    stop.wait(2)
