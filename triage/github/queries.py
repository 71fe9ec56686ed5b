"""The text of the GraphQL queries.

GitHub charges a point for every 100 connections fetched, so no connection here lies inside another of a thread:
100 issues cost 3 points, and 100 pull requests 7 or 8.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from triage.records import Kind

Start = Literal["whole", "outline", "bare"]

PAGE_INFO = "pageInfo { hasNextPage endCursor }"
WRITTEN = "author { __typename login } authorAssociation createdAt body"
POST = f"{WRITTEN} isMinimized minimizedReason"
TYPES: dict[Kind, str] = {"issue": "Issue", "pull": "PullRequest"}
CONNECTIONS: dict[Kind, str] = {"issue": "issues", "pull": "pullRequests"}

TEAM = "... on Team { combinedSlug }"
ISSUE_TYPE = "issueType { name }"
# Left out if GitHub objects: a team's name takes `read:org`, and an older Enterprise Server has no issue types.
OPTIONAL_FIELDS = {"combinedSlug": TEAM, "issueType": ISSUE_TYPE}

COMMON = f"__typename number title updatedAt closedAt milestone {{ title }} {WRITTEN}"
MERGE = "mergeCommit { oid } mergedBy { __typename login }"
FIELDS: dict[Kind, str] = {
    "issue": f"{COMMON} state stateReason {ISSUE_TYPE}",
    "pull": f"{COMMON} pullState: state isDraft baseRefName baseRefOid headRefOid {MERGE}",
}

# A thread's parts are all but its plain fields. These are lists, which come in pages.
LISTS = {
    "labels": "name",
    "assignees": "login",
    "comments": POST,
    "reviews": f"{POST} state submittedAt",
    "reviewRequests": f"requestedReviewer {{ __typename ... on User {{ login }} ... on Bot {{ login }} {TEAM} }}",
    "files": "path changeType additions deletions",
    "closingIssuesReferences": "number repository { nameWithOwner }",
}
LISTS_OF: dict[Kind, tuple[str, ...]] = {"issue": ("labels", "assignees", "comments"), "pull": tuple(LISTS)}
SINGLE_PARTS = {
    "readiness": (
        "mergeable reviewDecision commits(last: 1) { nodes { commit { committedDate statusCheckRollup { state } } } }"
    ),
    "reopening": "timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { createdAt } } }",
    "mergeable": "mergeable",
}
SCOPE_PARTS = ("labels", "files")
SLOW_PARTS = ("files", "readiness", "reopening", "checks")  # GitHub works these out, where it looks the others up


@dataclass(frozen=True)
class Listing:
    """One of a repository's lists of threads."""

    kind: Kind
    open: bool
    older: bool = False  # the closed threads from before `history_since`

    @property
    def name(self) -> str:
        return f"{'open' if self.open else 'older' if self.older else 'closed'}_{self.kind}s"

    @property
    def states(self) -> str:
        return "[OPEN]" if self.open else "[CLOSED]" if self.kind == "issue" else "[CLOSED, MERGED]"


LISTINGS = tuple(Listing(kind, is_open) for is_open in (True, False) for kind in TYPES)
OLDER_LISTINGS = tuple(Listing(kind, open=False, older=True) for kind in TYPES)


@dataclass(frozen=True)
class ThreadQuery:
    """What is wanted of each thread, and how much of that the first request asks for.

    An outline has the parts that decide scope, and the lengths of the other lists. A bare thread has no parts.
    """

    kinds: tuple[Kind, ...] = ("issue", "pull")
    readiness: bool = True  # of no use once a pull request is closed
    reopening: bool = True  # too slow to ask of a whole list
    start: Start = "whole"

    def parts(self, kind: Kind) -> list[str]:
        singles = {"readiness": self.readiness and kind == "pull", "reopening": self.reopening}
        return [*LISTS_OF[kind], *(name for name, wanted in singles.items() if wanted)]

    def first_parts(self, kind: Kind) -> list[str]:
        if self.start == "outline":
            return [name for name in self.parts(kind) if name in SCOPE_PARTS]
        return self.parts(kind) if self.start == "whole" else []

    @property
    def weight(self) -> int:
        """Roughly how much work one thread is for GitHub."""
        return 1 + max(sum(map(weight_of, self.first_parts(kind))) for kind in self.kinds)

    @property
    def spread(self) -> str:
        return " ".join(f"...{kind}" for kind in self.kinds)

    def fragments(self, part_size: int) -> str:
        return " ".join(self._fragment(kind, part_size) for kind in self.kinds)

    def _fragment(self, kind: Kind, part_size: int) -> str:
        selections = [FIELDS[kind], *(part(name, part_size) for name in self.first_parts(kind))]
        if self.start == "outline":
            selections += [f"{name} {{ totalCount }}" for name in LISTS_OF[kind] if name not in SCOPE_PARTS]
        return f"fragment {kind} on {TYPES[kind]} {{ {' '.join(selections)} }}"


def weight_of(part_name: str) -> int:
    return 3 if part_name in SLOW_PARTS else 1


def in_repository(name: str, node_id: str, selection: str) -> str:
    """Select the repository by id once that is known, since an old name can be given to another repository."""
    fields = f"databaseId id nameWithOwner visibility {selection}"
    if node_id:
        return f"repository: node(id: {json.dumps(node_id)}) {{ ... on Repository {{ {fields} }} }}"
    owner, _, repo = name.partition("/")
    return f"repository(owner: {json.dumps(owner)}, name: {json.dumps(repo)}) {{ {fields} }}"


def checks(number: int, size: int, cursor: str) -> str:
    """Select a pull request's checks. Whether one is required takes the number, so a list cannot ask."""
    required = f"isRequired(pullRequestNumber: {number})"
    run = f"... on CheckRun {{ name conclusion startedAt {required} }}"
    status = f"... on StatusContext {{ context state createdAt {required} }}"
    return f"statusCheckRollup {{ contexts({_window(size, cursor)}) {{ {PAGE_INFO} nodes {{ {run} {status} }} }} }}"


def part(name: str, size: int, cursor: str = "") -> str:
    return SINGLE_PARTS.get(name) or f"{name}({_window(size, cursor)}) {{ {PAGE_INFO} nodes {{ {LISTS[name]} }} }}"


def threads(listing: Listing, size: int, cursor: str, selection: str) -> str:
    """Open threads go by creation, which no edit moves; closed ones by activity, at which history is cut off."""
    field, direction = "CREATED_AT" if listing.open else "UPDATED_AT", "ASC" if listing.older else "DESC"
    arguments = f"states: {listing.states}, orderBy: {{field: {field}, direction: {direction}}}"
    return (
        f"list: {CONNECTIONS[listing.kind]}({arguments}, {_window(size, cursor)}) "
        f"{{ {PAGE_INFO} nodes {{ {selection} }} }}"
    )


def changes(kind: Kind, size: int, cursor: str) -> str:
    arguments = f"orderBy: {{field: UPDATED_AT, direction: DESC}}, {_window(size, cursor)}"
    return f"{kind}: {CONNECTIONS[kind]}({arguments}) {{ {PAGE_INFO} nodes {{ number updatedAt }} }}"


def total(listing: Listing, history_since: datetime | None) -> str:
    """Select a list's length. Only that of closed issues can be cut off at `history_since`."""
    arguments = f"states: {listing.states}"
    if history_since and listing == Listing("issue", open=False):
        arguments = f'filterBy: {{{arguments}, since: "{history_since:%Y-%m-%dT%H:%M:%SZ}"}}'
    return f"{listing.name}: {CONNECTIONS[listing.kind]}({arguments}) {{ totalCount }}"


def numbered(number: int, selection: str) -> str:
    home = "... on RepositoryNode { repository { databaseId } }"
    return f"n{number}: issueOrPullRequest(number: {number}) {{ __typename {home} {selection} }}"


def _window(size: int, cursor: str) -> str:
    return f"first: {size}, after: {json.dumps(cursor)}" if cursor else f"first: {size}"
