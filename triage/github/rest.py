"""Read a repository without a token, where every request counts: lists give 100 threads, but not their parts."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from triage.github.client import Client, GitHubResponse, Json
from triage.github.errors import Deleted, NoAccess, NotFound
from triage.github.results import MAX_PAGE_SIZE, Identity, ThreadPage, hidden_reason, moment
from triage.records import ChangedFile, Part, Post, Ref, Thread

# Of one part of one thread. Without a token, a longer part stays unread rather than eat the hour.
MAX_PAGES, MAX_PAGES_WITH_TOKEN = 3, 50
DIFF_REFUSALS = (406, 422)  # too large, or too slow to make
FILE_STATUSES = {"added": "added", "copied": "added", "removed": "removed", "renamed": "renamed"}
BRANCH_FIELDS = ("base_ref", "base_sha", "head_sha", "merge_sha", "review_requests")
READINESS_FIELDS = ("review_decision", "conflicts", "checks_failing", "pushed_at")


class RestReader:
    def __init__(self, client: Client, repo: str, github_id: int | None = None) -> None:
        self.client, self.repo = client, repo
        # By id once that is known: a former name costs a redirect, and can be given to another repository.
        self.root = f"/repositories/{github_id}" if github_id else f"/repos/{repo}"

    def about(self) -> tuple[Identity, int]:
        """Return the repository's identity, and how many threads it has open."""
        data = self._get_existing(self.root).data
        private = data["private"] or data.get("visibility", "public") != "public"
        return Identity(data["id"], data["node_id"], data["full_name"], private), data["open_issues_count"]

    def threads(self, path: str, since: datetime | None, cursor: str, **filters: str) -> ThreadPage:
        """Return a page of `issues`, which has pull requests too, or of `pulls`, which has their commits."""
        if since and path == "issues":
            filters["since"] = f"{since:%Y-%m-%dT%H:%M:%SZ}"
        if cursor:
            reply = self._get_existing(f"{self.root}/{path}?{cursor}")
        else:
            reply = self._get_existing(f"{self.root}/{path}", per_page=MAX_PAGE_SIZE, direction="desc", **filters)
        threads = [thread for thread in map(self._thread, reply.data) if not since or thread.updated_at >= since]
        # Only the query, since a cursor is stored and GITHUB_API_URL may change.
        cursor = urlsplit(reply.next_url).query if len(threads) == len(reply.data) else ""
        return ThreadPage(threads=threads, cursor=cursor, home=_home(reply.data[0]) if reply.data else "")

    def find(self, number: int) -> Thread | Ref | None:
        """Return the thread, or where it was transferred to, or None if it is deleted or hidden."""
        try:
            data = self.client.get(f"{self.root}/issues/{number}").data
        except Deleted:
            return None
        except NotFound:
            self.about()  # raises if it is the whole repository that is out of reach
            return None
        home = Ref(_home(data), data["number"])
        here = home.number == number and (home.repo == self.repo or home.repo == self.about()[0].name)
        return self._thread(data) if here else home

    def with_part(self, thread: Thread, part: Part) -> Thread:
        """Return the thread with that part read, or as it was if the part is too long."""
        shapes: dict[Part, Callable[[Json], Any]] = {"comments": _post, "reviews": _post, "files": _file}
        family = "issues" if part == "comments" else "pulls"
        rows = self._rows(f"{self.root}/{family}/{thread.number}/{part}")
        if rows is None:
            return thread
        read: Json = {part: tuple(shapes[part](row) for row in rows if row.get("state") != "PENDING")}
        if part == "reviews":
            read[part] = _still_hidden(read[part], thread.reviews)
        return replace(thread, unread=tuple(other for other in thread.unread if other != part), **read)

    def last_reopened_at(self, number: int) -> datetime | None:
        """Return when the thread was last reopened, or None if it never was or its timeline is too long."""
        events = self._rows(f"{self.root}/issues/{number}/timeline") or []
        times = [datetime.fromisoformat(event["created_at"]) for event in events if event.get("event") == "reopened"]
        return max(times, default=None)

    def _get_existing(self, url: str, **parameters: str | int) -> GitHubResponse:
        """Get something that every repository has, so that a 404 is about the repository."""
        try:
            return self.client.get(url, **parameters)
        except NotFound:
            advice = "and that the token may read it" if self.client.has_token else "or give GITHUB_TOKEN access"
            raise NoAccess(
                f"GitHub has no public repository {self.repo}. Check its name in the sources file, {advice}."
            ) from None

    def _rows(self, url: str) -> list[Json] | None:
        rows: list[Json] = []
        for _ in range(MAX_PAGES_WITH_TOKEN if self.client.has_token else MAX_PAGES):
            reply = self.client.get(url, per_page=MAX_PAGE_SIZE)
            rows += reply.data
            if not (url := reply.next_url):
                return rows
        return None

    def _thread(self, row: Json) -> Thread:
        is_pull = "pull_request" in row or "head" in row
        merged = row.get("pull_request", row).get("merged_at")
        unread: list[Part] = ["comments"] if row.get("comments") != 0 else []
        thread = Thread(
            repo=self.repo,
            kind="pull" if is_pull else "issue",
            number=row["number"],
            title=row["title"],
            body=row["body"] or "",
            state="merged" if merged else row["state"],
            state_reason="" if is_pull else row.get("state_reason") or "",
            author=_login(row["user"]),
            association=row["author_association"],
            created_at=datetime.fromisoformat(row["created_at"]),
            updated_at=datetime.fromisoformat(row["updated_at"]),
            closed_at=moment(row["closed_at"]),
            labels=tuple(label["name"] for label in row["labels"]),
            issue_type=(row.get("type") or {}).get("name", ""),
            assignees=tuple(user["login"] for user in row.get("assignees") or ()),
            milestone=(row["milestone"] or {}).get("title", ""),
            merged_by=_login(row.get("closed_by")) if merged else None,  # only the list of issues names them
            draft=bool(row.get("draft")),
            unread=(*unread, "reviews", "files") if is_pull else tuple(unread),
        )
        return _with_branches(thread, row) if "head" in row else thread


def merged(stored: Thread | None, listed: Thread) -> Thread:
    """Return a listed thread with all that was known before and that lists leave out."""
    if stored is None:
        return listed
    same = stored.updated_at == listed.updated_at
    kept = [*listed.unread, "closes", *(() if listed.head_sha else BRANCH_FIELDS), *(READINESS_FIELDS if same else ())]
    unread = tuple(part for part in listed.unread if part in stored.unread or not same)
    merged_by = stored.merged_by or listed.merged_by
    return replace(listed, unread=unread, merged_by=merged_by, **{name: getattr(stored, name) for name in kept})


def _home(row: Json) -> str:
    return "/".join(row["url"].split("/")[-4:-2])  # .../repos/OWNER/NAME/issues/12


def _with_branches(thread: Thread, row: Json) -> Thread:
    owner = thread.repo.partition("/")[0]
    people = [user["login"] for user in row["requested_reviewers"]]
    return replace(
        thread,
        base_ref=row["base"]["ref"],
        base_sha=row["base"]["sha"],
        head_sha=row["head"]["sha"],
        merge_sha=(row["merged_at"] and row["merge_commit_sha"]) or "",
        review_requests=(*people, *(f"{owner}/{team['slug']}" for team in row["requested_teams"])),
    )


def _post(row: Json) -> Post:
    return Post(
        author=_login(row["user"]),
        created_at=datetime.fromisoformat(row.get("submitted_at") or row["created_at"]),
        body=row["body"] or "",
        association=row["author_association"],
        verdict=row.get("state", ""),
        hidden=hidden_reason(row["minimized"].get("reason")) if row.get("minimized") else "",
    )


def _still_hidden(reviews: tuple[Post, ...], stored: tuple[Post, ...]) -> tuple[Post, ...]:
    """REST does not say that a review is hidden, so what GraphQL once said stands."""
    reasons = {(review.author, review.created_at): review.hidden for review in stored if review.hidden}
    return tuple(replace(review, hidden=reasons.get((review.author, review.created_at), "")) for review in reviews)


def _file(row: Json) -> ChangedFile:
    status = FILE_STATUSES.get(row["status"], "modified")
    return ChangedFile(path=row["filename"], status=status, additions=row["additions"], deletions=row["deletions"])


def _login(user: Json | None) -> str | None:
    return user["login"] if user and user["login"] != "ghost" else None
