"""Ask what a token may do, in as few requests as can tell."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from triage.github.client import Client
from triage.github.errors import GitHubError, NoAccess, NotFound, TokenRefused, TooHeavy
from triage.github.graphql import GraphReader
from triage.github.queries import ThreadQuery
from triage.github.rate_limit import Budget


@dataclass(frozen=True)
class RepositoryAccess:
    name: str
    private: bool
    may_triage: bool | None  # None if GitHub does not say


def read_budget(client: Client) -> Budget | None:
    """Return the budget that collecting draws on, at no cost. None on an Enterprise Server that has no limit."""
    try:
        resources = client.get("/rate_limit").data["resources"]
    except NotFound:
        _require_github(client)
        return None
    found = resources["graphql" if client.has_token else "core"]
    return Budget(found["remaining"], found["limit"], datetime.fromtimestamp(found["reset"], UTC))


def _require_github(client: Client) -> None:
    try:
        client.get("/meta")
    except NotFound:
        raise GitHubError("The server of GITHUB_API_URL is not GitHub's API. Check the address.") from None


def try_thread_query(client: Client, repo: str) -> None:
    """Raise unless GraphQL answers, and accepts the query by which threads are read. It costs one point."""
    with suppress(NoAccess, TokenRefused, TooHeavy):  # these are about the repository, and come after the query's check
        GraphReader(client, repo).numbered([1], ThreadQuery(), part_size=1)


def read_access(client: Client, repo: str) -> RepositoryAccess:
    """Read the repository. A token may see a private one and still lack the right to its threads, so try those too."""
    about = client.get(f"/repos/{repo}").data
    for threads in ("issues", "pulls") if about["private"] else ():
        client.get(f"/repositories/{about['id']}/{threads}", per_page=1, state="all", sort="created")
    rights = about.get("permissions")
    may_triage = bool(rights.get("triage") or rights.get("push")) if rights else None
    return RepositoryAccess(about["full_name"], about["private"], may_triage)
