"""The runner for one machine. `up` starts it, and it ends when its standard input closes, as it does if `up` dies."""

import signal
import sys
import threading
import time

from triage.services.jobs import scheduler, threads

SCHEDULE_SECONDS = 5


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for `up`, which then closes our input
    parent = threading.Thread(target=sys.stdin.read, daemon=True)
    parent.start()
    next_schedule = 0.0

    def should_continue(pending: object) -> bool:
        nonlocal next_schedule
        if time.monotonic() >= next_schedule:
            scheduler.schedule()
            next_schedule = time.monotonic() + SCHEDULE_SECONDS
        return parent.is_alive()

    threads.run(scheduler.all_keys, should_continue, two_cores=True)


if __name__ == "__main__":
    main()
