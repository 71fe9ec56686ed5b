"""GraphQL nodes -> threads."""

from dataclasses import replace
from datetime import datetime
from typing import get_args

from triage.github.client import Json
from triage.github.results import hidden_reason, moment
from triage.records import ChangedFile, Kind, Part, Post, Ref, Thread

FILE_STATUSES = {"ADDED": "added", "COPIED": "added", "DELETED": "removed", "RENAMED": "renamed"}
FAILURES = ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE")


def kind_of(node: Json) -> Kind:
    return "pull" if node["__typename"] == "PullRequest" else "issue"


def to_thread(repo: str, node: Json) -> Thread:
    thread = Thread(
        repo=repo,
        kind=kind_of(node),
        number=node["number"],
        title=node["title"],
        body=node["body"] or "",
        state=(node.get("state") or node["pullState"]).lower(),
        state_reason=(node.get("stateReason") or "").lower(),
        author=_login(node["author"]),
        association=node["authorAssociation"],
        created_at=datetime.fromisoformat(node["createdAt"]),
        updated_at=datetime.fromisoformat(node["updatedAt"]),
        closed_at=moment(node["closedAt"]),
        labels=tuple(label["name"] for label in rows(node["labels"])),
        issue_type=(node.get("issueType") or {}).get("name", ""),
        assignees=tuple(user["login"] for user in rows(node["assignees"])),
        milestone=(node["milestone"] or {}).get("title", ""),
        comments=tuple(map(_post, rows(node["comments"]))),
        unread=tuple(part for part in get_args(Part) if part in node and node[part] is None),
    )
    return _with_pull(thread, node) if thread.kind == "pull" else thread


def rows(connection: Json | None) -> list[Json]:
    """Return a list's nodes, without the nulls that stand for what the token may not see."""
    return [node for node in (connection or {}).get("nodes") or () if node]


def any_check_fails(node: Json) -> bool:
    """Return whether a check of the pull request fails, be it required or optional."""
    return (_head_commit(node).get("statusCheckRollup") or {}).get("state") in FAILURES


def last_reopened_at(node: Json) -> datetime | None:
    return next((moment(event["createdAt"]) for event in rows(node.get("timelineItems"))), None)


def next_cursor(connection: Json | None) -> str:
    """Return where the connection goes on, or nothing at its end."""
    return connection["pageInfo"]["endCursor"] if connection and connection["pageInfo"]["hasNextPage"] else ""


def _with_pull(thread: Thread, node: Json) -> Thread:
    reviewers = (request["requestedReviewer"] or {} for request in rows(node["reviewRequests"]))
    thread = replace(
        thread,
        draft=node["isDraft"],
        # An inline reply arrives as a review of its own, with the verdict COMMENTED and no body.
        reviews=tuple(_post(review) for review in rows(node["reviews"]) if review["state"] != "PENDING"),
        review_requests=tuple(filter(None, (who.get("combinedSlug") or _login(who) for who in reviewers))),
        base_ref=node["baseRefName"],
        base_sha=node["baseRefOid"],
        head_sha=node["headRefOid"],
        merge_sha=(node["mergeCommit"] or {}).get("oid", ""),
        merged_by=_login(node.get("mergedBy")),
        files=tuple(map(_file, rows(node["files"]))),
        closes=tuple(
            Ref(issue["repository"]["nameWithOwner"], issue["number"])
            for issue in rows(node["closingIssuesReferences"])
        ),
    )
    return _with_readiness(thread, node) if thread.state == "open" else thread


def _with_readiness(thread: Thread, node: Json) -> Thread:
    return replace(
        thread,
        review_decision=node.get("reviewDecision") or "",
        conflicts=node.get("mergeable") == "CONFLICTING",
        checks_failing=_required_check_fails(rows(node.get("checks"))),
        pushed_at=moment(_head_commit(node).get("committedDate")),
    )


def _head_commit(node: Json) -> Json:
    return next((row["commit"] for row in rows(node.get("commits"))), {})


def _required_check_fails(checks: list[Json]) -> bool:
    """Only the latest run of each check counts. One that has yet to start is the latest."""
    required = [check for check in checks if check["isRequired"]]
    required.sort(key=lambda check: check.get("startedAt") or check.get("createdAt") or "9999")
    outcomes = {
        check.get("name") or check["context"]: check.get("conclusion") or check.get("state") for check in required
    }
    return any(outcome in FAILURES for outcome in outcomes.values())


def _post(node: Json) -> Post:
    return Post(
        author=_login(node["author"]),
        created_at=datetime.fromisoformat(node.get("submittedAt") or node["createdAt"]),
        body=node["body"] or "",
        association=node["authorAssociation"],
        verdict=node.get("state", ""),
        hidden=hidden_reason(node["minimizedReason"]) if node.get("isMinimized") else "",
    )


def _file(node: Json) -> ChangedFile:
    status = FILE_STATUSES.get(node["changeType"], "modified")
    return ChangedFile(path=node["path"], status=status, additions=node["additions"], deletions=node["deletions"])


def _login(actor: Json | None) -> str | None:
    if not actor or actor.get("login", "ghost") == "ghost":
        return None
    return f"{actor['login']}[bot]" if actor["__typename"] == "Bot" else str(actor["login"])
