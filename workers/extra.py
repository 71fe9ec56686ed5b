"""The analysis lane's second process. It takes its jobs' keys as JSON, and ends when its standard input closes."""

import json
import signal
import sys
import threading

from triage.services.jobs import scheduler, threads
from triage.services.jobs.kinds import Lane


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then closes our input
    parent = threading.Thread(target=sys.stdin.read, daemon=True)
    parent.start()
    given = json.loads(sys.argv[1])

    def keys() -> dict[str, list[str]]:
        """Leave out a source that has been removed since."""
        return {name: [key for key in now if key in given.get(name, ())] for name, now in scheduler.all_keys().items()}

    threads.run(keys, lambda pending: parent.is_alive(), lanes=[Lane.ANALYSIS])


if __name__ == "__main__":
    main()
