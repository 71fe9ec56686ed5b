"""What can go wrong with GitHub. Each message is for a person, and says what to do."""

from datetime import datetime


class GitHubError(Exception):
    """A refusal that will be repeated until a person does something."""


class NotFound(GitHubError):
    pass


class Deleted(NotFound):
    """GitHub says in so many words that the issue was deleted."""


class NoAccess(GitHubError):
    """The repository itself cannot be read. GitHub does not say whether it is private, deleted or mistyped."""


class RateLimited(GitHubError):
    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


class Paused(RateLimited):
    """A secondary limit, which holds for every request of this token."""

    def __init__(self, until: datetime) -> None:
        super().__init__(f"GitHub asks for a pause until {until:%H:%M:%S} UTC (a secondary rate limit).", until)


class Unavailable(GitHubError):
    """A fault that may be gone at the next try."""


class ServerError(Unavailable):
    """GitHub took the request and failed at it, which happens both at random and because of what was asked."""


class TooHeavy(ServerError):
    """GitHub gave up on the request because it took too long, or asked for too much."""


class Refused(GitHubError):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"GitHub refuses the request (HTTP {status}: {reason}). Check what the token may do.")
        self.status, self.reason = status, reason


class TokenRefused(Refused):
    """An organization's policy bars this token. Its public repositories can still be read without one."""

    def __init__(self, reason: str) -> None:
        super().__init__(403, reason)


def without_promise_to_retry(error: Exception) -> str:
    """Return the error's message for a caller that, unlike a job, makes only one try."""
    return str(error).removesuffix(" It will be tried again.")
