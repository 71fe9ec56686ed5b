"""The analysis lane's second process. It takes its jobs' keys as JSON, and ends when its standard input closes."""

import json
import sys
import threading

from triage.services.jobs import threads
from triage.services.jobs.kinds import Lane


def main() -> None:
    keys, ended = json.loads(sys.argv[1]), threading.Event()
    runner = threading.Thread(
        target=threads.run, args=(lambda: keys, lambda pending: not ended.is_set(), [Lane.ANALYSIS]), daemon=True
    )
    runner.start()
    sys.stdin.read()
    ended.set()
    runner.join(threads.GRACE_SECONDS + 1)  # not for ever, since it keeps trying a database that is down


if __name__ == "__main__":
    main()
