"""When a token may next be used, going by what GitHub's answers have said."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from triage.github.errors import Paused, RateLimited

DEFAULT_PAUSE = timedelta(minutes=1)  # when a secondary limit names no time
MAX_BACKOFF = timedelta(minutes=30)
MAX_RETRY_AFTER = timedelta(days=1)
BETWEEN_WRITES = timedelta(seconds=1)  # as GitHub asks


@dataclass(frozen=True)
class Budget:
    remaining: int
    limit: int
    resets_at: datetime

    @classmethod
    def from_headers(cls, headers: Mapping[str, str]) -> "Budget | None":
        try:
            remaining, limit, reset = (int(headers[f"x-ratelimit-{name}"]) for name in ("remaining", "limit", "reset"))
            return cls(remaining, limit, datetime.fromtimestamp(reset, UTC))
        except (KeyError, ValueError, OverflowError):  # an Enterprise Server may have no limit
            return None


@dataclass
class Pace:
    """The waits of one token. REST and GraphQL have a budget each, and a secondary limit stops both."""

    paused_until: datetime | None = None
    pauses: int = 0  # secondary limits in a row
    rest_spent_until: datetime | None = None
    graphql_spent_until: datetime | None = None
    written_at: datetime | None = None

    def check(self, graphql: bool, has_token: bool) -> None:
        """Raise RateLimited if a request now would be too early."""
        now, spent_until = datetime.now(UTC), self.graphql_spent_until if graphql else self.rest_spent_until
        if spent_until and spent_until > now:
            advice = "" if has_token else " With a GITHUB_TOKEN that may read the repository, it is 5,000 an hour."
            raise RateLimited(f"GitHub's rate limit is spent until {spent_until:%H:%M} UTC.{advice}", spent_until)
        if self.paused_until and self.paused_until > now:
            raise Paused(self.paused_until)

    def wait_to_write(self) -> None:
        """Sleep for what is left of the second after the last write."""
        if self.written_at:
            left = min(self.written_at + BETWEEN_WRITES - datetime.now(UTC), BETWEEN_WRITES)
            time.sleep(max(left.total_seconds(), 0))
        self.written_at = datetime.now(UTC)

    def note_answer(self, headers: Mapping[str, str], graphql: bool, limited: bool) -> None:
        """Take down the times that an answer names. `limited` means that it refused the request for a rate limit."""
        now, budget, retry_after = datetime.now(UTC), Budget.from_headers(headers), _retry_after(headers)
        spent_until = None
        if budget and budget.remaining <= 0:
            spent_until = now + max(budget.resets_at - _github_time(headers), timedelta(0)) + timedelta(seconds=1)
        if graphql:
            self.graphql_spent_until = spent_until
        else:
            self.rest_spent_until = spent_until

        if limited and not spent_until:
            asked = DEFAULT_PAUSE if retry_after is None else retry_after
            self.paused_until = now + max(asked, min(asked * 2 ** min(self.pauses, 20), MAX_BACKOFF))
            self.pauses += 1
        else:
            self.paused_until = now + retry_after if retry_after else None
            self.pauses = 0


def _retry_after(headers: Mapping[str, str]) -> timedelta | None:
    text = headers.get("retry-after", "")
    return timedelta(seconds=min(float(text), MAX_RETRY_AFTER.total_seconds())) if text.isdecimal() else None


def _github_time(headers: Mapping[str, str]) -> datetime:
    """Return the time on GitHub's clock, by which its resets go. Ours may be wrong."""
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["date"]).replace(tzinfo=UTC)
    return datetime.now(UTC)
