"""Read what GitHub says of a repository that is not a source yet."""

from dataclasses import dataclass

from triage.github.client import Client
from triage.github.errors import GitHubError, NotFound
from triage.github.results import MAX_PAGE_SIZE

MAX_LABEL_PAGES = 5


@dataclass(frozen=True, kw_only=True)
class RepositoryOverview:
    id: int
    name: str
    private: bool
    default_branch: str
    kilobytes: int
    labels: list[str]


def read_overview(client: Client, repo: str) -> RepositoryOverview:
    try:
        about = client.get(f"/repos/{repo}").data
    except NotFound:
        advice = "that the token may read it" if client.has_token else "set GITHUB_TOKEN if it is private"
        raise GitHubError(f"GitHub shows no repository {repo}. Check the name, and {advice}.") from None
    labels, url = [], f"/repositories/{about['id']}/labels"
    for _ in range(MAX_LABEL_PAGES):
        reply = client.get(url, per_page=MAX_PAGE_SIZE)
        labels += [label["name"] for label in reply.data]
        if not (url := reply.next_url):
            break
    return RepositoryOverview(
        id=about["id"],
        name=about["full_name"],
        private=about["private"],
        default_branch=about["default_branch"],
        kilobytes=about.get("size", 0),
        labels=labels,
    )
