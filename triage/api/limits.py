"""Limits of size and rate. Each web process counts for itself."""

import math
import time
from dataclasses import dataclass

from django.core.cache import cache
from django.http import HttpRequest
from ninja.errors import HttpError

from triage.models import User

LARGEST_BODY = 2_000_000
LARGEST_PAGE = 100
MINUTE = 60


class TooOften(HttpError):
    def __init__(self, message: str, wait: int) -> None:
        super().__init__(429, message)
        self.wait = wait


@dataclass
class Rate:
    """So many in the minute from a caller's first. Ninja's throttles keep every time, at a cost that grows."""

    what: str
    most: int

    def spend(self, request: HttpRequest, user: User | None) -> None:
        caller = user.id if user else request.META.get("REMOTE_ADDR")
        key, now = f"rate:{self.what}:{caller}".replace(" ", "-"), time.time()
        ends = cache.get_or_set(key, now + MINUTE, MINUTE) or now
        counter = f"{key}:{ends}"
        cache.add(counter, 0, 2 * MINUTE)
        if cache.incr(counter) > self.most:
            wait = max(1, math.ceil(ends - now))
            raise TooOften(f"The limit is {self.most:,} {self.what} a minute. Try again in {wait} s.", wait)


REQUESTS = Rate("requests", 10_000)
ANALYSES = Rate("analyses", 600)
ANONYMOUS_ANALYSES = Rate("analyses without a token", 60)
