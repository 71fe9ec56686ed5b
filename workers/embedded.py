"""The runner for one machine. `up` starts it, and it ends when its standard input closes, as it does if `up` dies."""

import logging
import signal
import sys
import threading

import django
from django.db import Error, close_old_connections
from django.db.models import Q

SCHEDULE_SECONDS = 5
IDLE_SECONDS = 0.5
log = logging.getLogger("triage.workers")


def main() -> None:
    django.setup()
    from triage.services import jobs, lanes

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for `up`, which then closes our input
    parent = threading.Thread(target=sys.stdin.read, daemon=True)
    parent.start()
    with lanes.working(Q(), IDLE_SECONDS):
        while parent.is_alive():
            try:
                close_old_connections()
                jobs.schedule()
            except Error as error:
                log.warning("The database does not answer: %s", error)
            parent.join(SCHEDULE_SECONDS)


if __name__ == "__main__":
    main()
