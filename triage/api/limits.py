"""The API's limits of size and rate."""

import math
from dataclasses import dataclass

from django.http import HttpRequest
from ninja.errors import HttpError

from triage.models import User
from triage.services.people import rate_counters
from triage.services.people.client_address import client_address

MAX_BODY_BYTES = 2_000_000
MAX_PAGE_SIZE = 100
MINUTE = 60


class TooManyRequests(HttpError):
    def __init__(self, message: str, wait: int) -> None:
        super().__init__(429, message)
        self.wait = wait


@dataclass
class Rate:
    """A limit for each caller, in the minute from their first call. Ninja's throttles count in each process alone."""

    unit: str  # what is counted, in the plural
    limit: int

    def spend(self, request: HttpRequest, user: User | None) -> None:
        """Count one call, or raise if the caller has reached the limit."""
        caller = user.id if user else client_address(request)
        if wait := math.ceil(
            rate_counters.increment(rate_counters.Counter(f"{self.unit} by {caller}", self.limit, MINUTE))
        ):
            raise TooManyRequests(f"The limit is {self.limit:,} {self.unit} a minute. Try again in {wait} s.", wait)


REQUESTS = Rate("requests", 10_000)
ANALYSES = Rate("analyses", 600)
ANONYMOUS_ANALYSES = Rate("analyses without a token", 60)
