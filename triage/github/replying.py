"""Comment on a thread and close it, and read what must be known just before."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from triage.github.client import Client, Json
from triage.github.errors import Refused
from triage.github.results import MAX_PAGE_SIZE


@dataclass(frozen=True)
class LivePost:
    author: str | None
    created_at: datetime
    body: str
    url: str
    hidden: bool


class Replier:
    def __init__(self, client: Client, github_id: int, number: int, is_pull: bool) -> None:
        # By id, because a write to a former name is answered with a 307 and not carried out.
        self.client, self.is_pull = client, is_pull
        self.issue = f"/repositories/{github_id}/issues/{number}"
        self.pull = f"/repositories/{github_id}/pulls/{number}"

    def posts(self) -> list[LivePost]:
        """Return every comment and submitted review, however many pages they take."""
        rows = [*self._rows(f"{self.issue}/comments"), *(self._rows(f"{self.pull}/reviews") if self.is_pull else ())]
        return [_post(row) for row in rows if row.get("state") != "PENDING"]

    def head(self) -> str:
        """Return a pull request's last commit, or nothing for an issue."""
        return str(self.client.get(self.pull).data["head"]["sha"]) if self.is_pull else ""

    def reopened_since(self, moment: datetime) -> bool:
        events = self._rows(f"{self.issue}/timeline")
        return any(e.get("event") == "reopened" and datetime.fromisoformat(e["created_at"]) > moment for e in events)

    def comment(self, body: str) -> str:
        """Post a comment, and return its address."""
        return str(self.client.send("POST", f"{self.issue}/comments", {"body": body}).data["html_url"])

    def close(self, reason: str) -> None:
        if self.is_pull:
            self.client.send("PATCH", self.pull, {"state": "closed"})
        else:
            self.client.send("PATCH", self.issue, {"state": "closed", "state_reason": reason})

    def _rows(self, url: str) -> Iterator[Json]:
        while url:
            page = self.client.get(url, per_page=MAX_PAGE_SIZE)
            yield from page.data
            url = page.next_url


def own_login(client: Client) -> str:
    """Return the login of the token's owner. An app's token has none, and is refused the question."""
    try:
        return str(client.get("/user").data["login"])
    except Refused:
        return ""


def _post(row: Json) -> LivePost:
    return LivePost(
        author=(row["user"] or {}).get("login"),
        created_at=datetime.fromisoformat(row.get("submitted_at") or row["created_at"]),
        body=row["body"] or "",
        url=row["html_url"],
        hidden=bool(row.get("minimized")),
    )
