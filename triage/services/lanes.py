"""Run jobs in this process, a thread or two to each lane."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error, close_old_connections, connection
from django.db.models import Q

from triage.services import jobs
from triage.services.catalogue import Lane

THREADS = {Lane.GIT: 2}  # so that one slow clone holds up no other source; GitHub asks for one request at a time
GRACE_SECONDS = 3
log = logging.getLogger(__name__)


@contextmanager
def working(wanted: Q, idle_seconds: float) -> Iterator[None]:
    """Run the wanted jobs until the block ends. A step that outlasts the grace is left to its lease."""
    stop = threading.Event()
    sys.setswitchinterval(0.0005)  # or each answer from git or the database waits 5 ms for a lane that computes

    def work(lane: Lane) -> None:
        while not stop.is_set():
            try:
                close_old_connections()
                if jobs.run_next(jobs.in_lane(lane).filter(wanted)):
                    continue
            except Error as error:
                log.warning("The database does not answer: %s", error)
                stop.wait(2)
            stop.wait(idle_seconds)
        connection.close()

    threads = [
        threading.Thread(target=work, args=[lane], name=lane, daemon=True)
        for lane in Lane
        for _ in range(THREADS.get(lane, 1))
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(GRACE_SECONDS / len(threads))
