"""The text of the GraphQL queries.

GitHub charges a point for every 100 connections fetched, so no connection here lies inside another of a thread:
100 issues cost 3 points, and 100 pull requests 7 or 8.
"""

import json
from dataclasses import dataclass
from datetime import datetime

from triage.records import Kind

PAGE_INFO = "pageInfo { hasNextPage endCursor }"
WRITTEN = "author { __typename login } authorAssociation createdAt body"
POST = f"{WRITTEN} isMinimized minimizedReason"
TEAM = "... on Team { combinedSlug }"
TYPES: dict[Kind, str] = {"issue": "Issue", "pull": "PullRequest"}
CONNECTIONS: dict[Kind, str] = {"issue": "issues", "pull": "pullRequests"}

ISSUE_PARTS = {"labels": "name", "assignees": "login", "comments": POST}
PARTS: dict[Kind, dict[str, str]] = {
    "issue": ISSUE_PARTS,
    "pull": {
        **ISSUE_PARTS,
        "reviews": f"{POST} state submittedAt",
        "reviewRequests": f"requestedReviewer {{ __typename ... on User {{ login }} ... on Bot {{ login }} {TEAM} }}",
        "files": "path changeType additions deletions",
        "closingIssuesReferences": "number repository { nameWithOwner }",
    },
}
COMMON = f"__typename number title updatedAt closedAt milestone {{ title }} {WRITTEN}"
MERGE = "mergeCommit { oid } mergedBy { __typename login }"
FIELDS: dict[Kind, str] = {
    "issue": f"{COMMON} state stateReason",
    "pull": f"{COMMON} pullState: state isDraft baseRefName baseRefOid headRefOid {MERGE}",
}
# Slow for GitHub to work out, and of no use once a pull request is closed.
READINESS = (
    "mergeable reviewDecision commits(last: 1) { nodes { commit { committedDate statusCheckRollup { state } } } }"
)
# Asked only of threads that are read by number, as changed ones are. On every list it would be slow.
LAST_REOPENING = "timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { createdAt } } }"


@dataclass(frozen=True)
class Listing:
    kind: Kind
    open: bool

    @property
    def name(self) -> str:
        return f"{'open' if self.open else 'closed'}_{self.kind}s"

    @property
    def states(self) -> str:
        return "[OPEN]" if self.open else "[CLOSED]" if self.kind == "issue" else "[CLOSED, MERGED]"


LISTINGS = tuple(Listing(kind, is_open) for is_open in (True, False) for kind in TYPES)


def in_repository(name: str, node_id: str, selection: str) -> str:
    """By id once that is known, since an old name can be given to another repository."""
    fields = f"databaseId id nameWithOwner visibility {selection}"
    if node_id:
        return f"repository: node(id: {json.dumps(node_id)}) {{ ... on Repository {{ {fields} }} }}"
    owner, _, repo = name.partition("/")
    return f"repository(owner: {json.dumps(owner)}, name: {json.dumps(repo)}) {{ {fields} }}"


def fragment(kind: Kind, part_size: int, readiness: bool, reopening: bool = False) -> str:
    selections = [FIELDS[kind], *(part(kind, name, part_size) for name in PARTS[kind])]
    if readiness and kind == "pull":
        selections.append(READINESS)
    if reopening:
        selections.append(LAST_REOPENING)
    return f"fragment {kind} on {TYPES[kind]} {{ {' '.join(selections)} }}"


def checks(number: int, size: int, cursor: str) -> str:
    """Select a pull request's checks. Whether one is required takes the number, so a list cannot ask."""
    required = f"isRequired(pullRequestNumber: {number})"
    run = f"... on CheckRun {{ name conclusion startedAt {required} }}"
    status = f"... on StatusContext {{ context state createdAt {required} }}"
    return f"statusCheckRollup {{ contexts({_window(size, cursor)}) {{ {PAGE_INFO} nodes {{ {run} {status} }} }} }}"


def part(kind: Kind, name: str, size: int, cursor: str = "") -> str:
    return f"{name}({_window(size, cursor)}) {{ {PAGE_INFO} nodes {{ {PARTS[kind][name]} }} }}"


def threads(listing: Listing, size: int, cursor: str) -> str:
    """Open threads go by creation, which no edit moves; closed ones by activity, at which history is cut off."""
    order = f"orderBy: {{field: {'CREATED_AT' if listing.open else 'UPDATED_AT'}, direction: DESC}}"
    arguments = f"states: {listing.states}, {order}, {_window(size, cursor)}"
    return f"list: {CONNECTIONS[listing.kind]}({arguments}) {{ {PAGE_INFO} nodes {{ ...{listing.kind} }} }}"


def changes(kind: Kind, size: int, cursor: str) -> str:
    arguments = f"orderBy: {{field: UPDATED_AT, direction: DESC}}, {_window(size, cursor)}"
    return f"{kind}: {CONNECTIONS[kind]}({arguments}) {{ {PAGE_INFO} nodes {{ number updatedAt }} }}"


def total(listing: Listing, history_since: datetime | None) -> str:
    """Select a list's length. Closed issues are counted from `history_since`; pull requests have no such filter."""
    arguments = f"states: {listing.states}"
    if history_since and listing.kind == "issue" and not listing.open:
        arguments = f'filterBy: {{{arguments}, since: "{history_since:%Y-%m-%dT%H:%M:%SZ}"}}'
    return f"{listing.name}: {CONNECTIONS[listing.kind]}({arguments}) {{ totalCount }}"


def numbered(number: int, selection: str) -> str:
    home = "... on RepositoryNode { repository { databaseId } }"
    return f"n{number}: issueOrPullRequest(number: {number}) {{ {home} {selection} }}"


def _window(size: int, cursor: str) -> str:
    return f"first: {size}, after: {json.dumps(cursor)}" if cursor else f"first: {size}"
