"""Read a repository with a token. Every method makes one request, of at most `size` threads."""

import json
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from triage.github import follow_up, queries
from triage.github.client import ORGANIZATION_POLICY, Client, Json
from triage.github.errors import NoAccess, TokenRefused, TooHeavy, Unavailable
from triage.github.nodes import last_reopened_at, next_cursor, rows, to_thread
from triage.github.queries import LISTINGS, TYPES, Listing
from triage.github.results import MAX_PAGE_SIZE, Identity, ThreadPage

FEW = 10
MAX_FOLLOW_UPS = 25  # threads in one request: GitHub is slow to say which checks are required
LASTING = ("NOT_FOUND", "FORBIDDEN")  # errors on a field that a smaller page would not cure


class GraphReader:
    def __init__(self, client: Client, repo: str, node_id: str = "", sees_teams: bool = True) -> None:
        self.client, self.repo, self.node_id = client, repo, node_id
        self.sees_teams = sees_teams
        self.never_mergeable: Collection[int] = ()  # pull requests for which asking twice has proved useless
        self.identity: Identity | None = None  # from the last answer

    def changes(self, since: datetime | None, cursor: str, size: int, history_since: datetime | None) -> ThreadPage:
        """Only which threads changed and when, newest first, and the length of each list. It costs one point."""
        cursors = json.loads(cursor) if cursor else dict.fromkeys(TYPES, "")
        lists = [queries.changes(kind, size, after) for kind, after in cursors.items()]
        totals = [queries.total(listing, history_since) for listing in LISTINGS]
        data = self._ask([*lists, *totals], size)
        page = ThreadPage(totals={each.name: data[each.name]["totalCount"] for each in LISTINGS})
        further = {kind: _note_dates(page, data[kind], since) for kind in cursors}
        if since and any(further.values()):
            page.cursor = json.dumps({kind: after for kind, after in further.items() if after})
        return page

    def threads(self, listing: Listing, since: datetime | None, cursor: str, size: int) -> ThreadPage:
        fragment = queries.fragment(listing.kind, MAX_PAGE_SIZE if size >= FEW else FEW, readiness=listing.open)
        found = self._ask([queries.threads(listing, size, cursor)], size, fragment)["list"]
        page = ThreadPage()
        page.cursor = _note_dates(page, found, since)
        return self._sort(page, (node for node in rows(found) if node["number"] in page.updated))

    def numbered(self, numbers: Sequence[int], size: int) -> ThreadPage:
        fragments = " ".join(queries.fragment(kind, size, readiness=True, reopening=True) for kind in TYPES)
        data = self._ask([queries.numbered(number, "...issue ...pull") for number in numbers], size, fragments)
        nodes = {number: _at_home(data, number) for number in numbers}
        page = ThreadPage(missing=[number for number, node in nodes.items() if not node])
        return self._sort(page, filter(None, nodes.values()))

    def finish(self, unfinished: Sequence[Json], size: int) -> ThreadPage:
        """Fetch what these threads still lack, such as the next page of a long list, all in one request."""
        count = min(size, MAX_FOLLOW_UPS)
        now, later = unfinished[:count], unfinished[count:]
        data = self._ask([follow_up.selection(node, size) for node in now], size)
        nodes = [follow_up.extend(node, more) for node in now if (more := _at_home(data, node["number"]))]
        return self._sort(ThreadPage(), [*nodes, *later])

    def _sort(self, page: ThreadPage, nodes: Iterable[Json]) -> ThreadPage:
        for node in nodes:
            if node["number"] in self.never_mergeable:
                node = follow_up.without_asking_mergeable(node)
            if follow_up.is_needed(node):
                page.unfinished.append(node)
                continue
            thread = to_thread(self.repo, node)
            page.threads.append(thread)
            if follow_up.mergeable_is_unknown(node):
                page.unknown_mergeable.append(thread.number)
            if thread.state == "open" and "timelineItems" in node:
                page.reopened[thread.number] = last_reopened_at(node)
        return page

    def _ask(self, selections: Iterable[str], size: int, fragments: str = "") -> Json:
        text = f"query {{ {queries.in_repository(self.repo, self.node_id, ' '.join(selections))} }} {fragments}"
        data, errors = self.client.query(text if self.sees_teams else text.replace(queries.TEAM, ""))
        types = {error.get("type") for error in errors}
        if "INSUFFICIENT_SCOPES" in types and self.sees_teams:  # a team's name takes read:org
            self.sees_teams = False
            return self._ask(selections, size, fragments)
        reason = str(errors[0].get("message"))[:300] if errors else "an empty answer"
        repository: Json | None = data.get("repository")
        if not repository and "NOT_FOUND" in types:
            raise NoAccess(
                f"GitHub has no repository {self.repo}. Check its name in the sources file, "
                "and that the token may read it."
            )
        if (not repository and types & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}) or ORGANIZATION_POLICY.search(reason):
            raise TokenRefused(reason)
        if not repository or (size > 1 and types.difference(LASTING)):
            raise TooHeavy(f"GitHub could not finish a query, which will be tried again: {reason}")
        if any(error.get("type") != "NOT_FOUND" and len(error.get("path") or ()) <= 2 for error in errors):
            raise Unavailable(f"GitHub left out part of its answer, which will be asked for again: {reason}")
        self.identity = _identity(repository)
        return repository


def _identity(data: Json) -> Identity:
    return Identity(data["databaseId"], data["id"], data["nameWithOwner"], private=data["visibility"] != "PUBLIC")


def _note_dates(page: ThreadPage, connection: Json, since: datetime | None) -> str:
    """Note the threads that are recent enough, and return the cursor if more such may follow."""
    dates = {node["number"]: datetime.fromisoformat(node["updatedAt"]) for node in rows(connection)}
    page.updated |= {number: date for number, date in dates.items() if not since or date >= since}
    passed = bool(dates) and next(reversed(dates)) not in page.updated
    return "" if passed else next_cursor(connection)


def _at_home(data: Json, number: int) -> Json | None:
    """A transferred issue may answer from its new repository."""
    node: Json | None = data[f"n{number}"]
    return node if node and node["repository"]["databaseId"] == data["databaseId"] else None
