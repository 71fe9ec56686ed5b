"""How much one GraphQL request may ask of a repository. GitHub ends a query after ten seconds, and charges for it.

A request's load is the sum of its threads' weights, so that what one kind of query has taught holds for the others.
"""

import time
from dataclasses import dataclass

from triage.github.results import MAX_PAGE_SIZE

FIRST_LOAD = 400  # 100 issues, 40 closed pull requests or 30 open ones
MIN_LOAD = 80  # neither a slow network nor one slow thread is a reason for lastingly tiny pages
TARGET_SECONDS = 4
MAX_GROWTH = 2.5
AFTER_TIMEOUT = 0.4  # the share of a load that timed out which is safe, though pages differ
MAX_SUSPECTS = 15  # reading so many threads one by one costs less than the timeouts of halving them
LIMITS_LAST = 24 * 3600  # seconds


@dataclass
class PageSize:
    load: float = FIRST_LOAD
    max_load: float | None = None  # set by a timeout
    max_length: int = MAX_PAGE_SIZE  # of any list; lowered if even one of bare numbers times out
    limited_until: float | None = None  # in seconds since the epoch
    suspects: int = 0  # how many threads of a batch that timed out are still to be read one by one

    def threads(self, weight: int) -> int:
        """Return how many threads of this weight go into a request."""
        return max(1, min(int(self.load / weight), self.max_length))

    def note_answer(self, load: int, seconds: float) -> None:
        """Aim the next request at the target time. It grows only by what has really been served."""
        if self.limited_until is not None and self.limited_until <= time.time():
            self.load = max(self.load, FIRST_LOAD) if self.limited_until == 0 else self.load
            self.max_load, self.max_length, self.limited_until = None, MAX_PAGE_SIZE, None
        if seconds <= TARGET_SECONDS:
            self.load = max(self.load, load * TARGET_SECONDS / max(seconds, TARGET_SECONDS / MAX_GROWTH))
        elif load > self.load / 2:
            self.load = min(self.load, max(load * TARGET_SECONDS / seconds, MIN_LOAD))
        self.load = min(self.load, self.max_load or self.load)

    def note_timeout(self, load: int) -> None:
        """Ask for less next. A request that was small anyway sets no limit: chance or one thread made it fail."""
        if load >= min(self.max_load or FIRST_LOAD, FIRST_LOAD) / 2:
            self.max_load = max(load * AFTER_TIMEOUT, MIN_LOAD)
            self.limited_until = time.time() + LIMITS_LAST
        self.load = load * AFTER_TIMEOUT

    def note_failed_batch(self, count: int, weight: int) -> None:
        """Ask for less next, and search a small batch for the one thread that may have made it time out."""
        self.note_timeout(count * weight)
        self.suspects = count if count <= MAX_SUSPECTS else 0

    def note_too_long(self, length: int) -> None:
        self.max_length = max(length // 2, 1)
        self.limited_until = time.time() + LIMITS_LAST

    def forget_timeouts(self) -> None:
        """Start afresh after the next answer: the timeouts have turned out not to be a matter of size."""
        self.limited_until, self.suspects = 0, 0
