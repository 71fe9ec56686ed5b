"""The server's side of a mirror: its refs, its objects and its errors."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from triage.git.command import Git, GitRefused, MirrorError
from triage.git.refs import parse_refs
from triage.sources import Source

DOWNLOAD_SECONDS = 1200
STALL_SECONDS = 60
BLOBS_PER_REQUEST = 1000
FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--stdin")
# git asks this only when the server wants a password. printf is built into the shell, so no process shows the token.
TOKEN_HELPER = r"""!f() { printf 'username=x-access-token\npassword=%s\n' "$TRIAGE_GIT_TOKEN"; }; f"""
REFUSALS = {
    "the server wants a token that may read it. Check GITHUB_TOKEN": (
        "authentication failed",
        "could not read username",
        "error: 401",
        "error: 403",
    ),
    "the server has no such repository": ("not found", "does not appear to be a git repository"),
}
EXPLANATIONS = REFUSALS | {
    "the server cannot be reached": ("could not resolve", "failed to connect", "timed out", "too slow"),
    "the disk is full": ("no space left",),
}


class NotServed(MirrorError):
    """The server answered, and has no such repository or branch for us. Asking again soon would not help."""


class NoSuchBranch(NotServed):
    """The repository is there, but the source's branch is not."""

    @classmethod
    def named(cls, branch: str) -> "NoSuchBranch":
        return cls(f"it has no branch {branch}. Check the source's `branch`")


class Remote:
    def __init__(self, url: str, source: Source, token: str) -> None:
        self.url, self.source, self._token = url, source, token

    def connect(self, folder: Path, objects: Path | None = None) -> Git:
        """Return a git for that repository which may reach the server. It puts what it fetches in `objects`."""
        settings = {
            "remote.origin.url": self.url,
            "fetch.unpackLimit": "1",  # keep every object in a pack, where a checksum covers it
            "http.lowSpeedLimit": "100",
            "http.lowSpeedTime": str(STALL_SECONDS),
        }
        if self.source.shallow:  # and never on disk, so that no later read knows where to fetch a missing blob
            settings |= {"remote.origin.promisor": "true", "remote.origin.partialCloneFilter": "blob:none"}
        address = urlsplit(self.url)
        if self._token and address.netloc:
            settings[f"credential.{address.scheme}://{address.netloc}.helper"] = TOKEN_HELPER
        environment = {"GIT_ALLOW_PROTOCOL": "https:http:file", "TRIAGE_GIT_TOKEN": self._token}
        return Git(folder, settings, environment, DOWNLOAD_SECONDS, objects)

    def explain(self, error: Exception) -> MirrorError:
        """Return the error of a failed download in plain words, and without the token."""
        said = str(error)
        known = (words for words, signs in EXPLANATIONS.items() if any(sign in said.lower() for sign in signs))
        reason = next(known, said.rstrip("."))
        if len(self._token) > 7:
            reason = reason.replace(self._token, "***")
        message = f"Could not download {self.source.repo}: {reason}."
        if isinstance(error, NotServed):
            return type(error)(message)
        return NotServed(message) if reason in REFUSALS else MirrorError(message)


def list_remote_refs(git: Git, *options: str) -> dict[str, str]:
    return parse_refs(git.lines("ls-remote", "--refs", *options, "origin"))


def fetch_objects(git: Git, object_ids: Iterable[str]) -> None:
    """Fetch commits or tags with their history, in one request."""
    if wanted := sorted(object_ids):
        git.run(*FETCH, "origin", stdin=wanted)


def fetch_available(git: Git, commits: Iterable[str]) -> set[str]:
    """Fetch the commits that the server has, and return the others. One of those fails a whole request."""
    wanted, unavailable = set(commits), set[str]()
    while True:
        try:
            fetch_objects(git, wanted - unavailable)
        except GitRefused as error:
            said = str(error)
            named = {commit for commit in wanted - unavailable if f"not our ref {commit}" in said}
            if not named:
                raise
            unavailable |= named
        else:
            return unavailable


def fetch_blobs(git: Git, blobs: list[str]) -> None:
    """Fetch blobs in batches. List a file's versions in a row, so that the server sends them as deltas."""
    for start in range(0, len(blobs), BLOBS_PER_REQUEST):
        # Naming our commits would tell the server that we have their blobs.
        git.run(
            "-c", "fetch.negotiationAlgorithm=noop", *FETCH, "origin", stdin=blobs[start : start + BLOBS_PER_REQUEST]
        )
