"""Read a repository with a token. Every method makes one request."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime

from triage.github import nested_pages, queries
from triage.github.client import ORGANIZATION_POLICY, Client, Json
from triage.github.errors import GitHubError, NoAccess, ServerError, TokenRefused, TooHeavy
from triage.github.nodes import last_reopened_at, next_cursor, rows, to_thread
from triage.github.queries import LISTINGS, OLDER_LISTINGS, OPTIONAL_FIELDS, TYPES, Listing, ThreadQuery
from triage.github.results import MAX_PAGE_SIZE, Identity, ThreadPage
from triage.records import Kind, Thread

LASTING = ("NOT_FOUND", "FORBIDDEN")  # errors on a field that a smaller page would not cure


class GraphReader:
    def __init__(self, client: Client, repo: str, node_id: str = "", left_out: Iterable[str] = ()) -> None:
        self.client, self.repo, self.node_id = client, repo, node_id
        self.left_out = list(left_out)  # the optional fields that GitHub has objected to
        self.kinds: Collection[Kind] = TYPES  # whose changes are asked for
        self.never_mergeable: Collection[int] = ()  # pull requests for which asking twice has proved useless
        self.needs_conversation: Callable[[Thread], bool] = lambda thread: True  # asked of each outline
        self.identity: Identity | None = None  # from the last answer

    def probe(self) -> None:
        """Ask for the repository alone. If this fails too, a failure was not the fault of what was asked."""
        self._ask([])

    def changes(self, since: datetime | None, cursor: str, size: int, history_since: datetime | None) -> ThreadPage:
        """Return which threads changed and when, newest first, and the length of each list. It costs one point."""
        cursors = json.loads(cursor) if cursor else dict.fromkeys(self.kinds, "")
        lists = [queries.changes(kind, size, after) for kind, after in cursors.items()]
        counted = [*LISTINGS, *(OLDER_LISTINGS if history_since else ())]
        data = self._ask([*lists, *(queries.total(listing, history_since) for listing in counted)])
        page = ThreadPage(totals={each.name: data[each.name]["totalCount"] for each in counted})
        further = {kind: _note_dates(page, data[kind], since) for kind in cursors}
        if since and any(further.values()):
            page.cursor = json.dumps({kind: after for kind, after in further.items() if after})
        return page

    def numbers(self, listing: Listing, since: datetime | None, cursor: str, size: int) -> ThreadPage:
        """Return a page of the list with only the threads' numbers and dates."""
        found = self._ask([queries.threads(listing, size, cursor, "number updatedAt")])["list"]
        page = ThreadPage()
        page.cursor = _note_dates(page, found, since, listing.older)
        return page

    def threads(
        self, listing: Listing, since: datetime | None, cursor: str, size: int, query: ThreadQuery
    ) -> ThreadPage:
        selection = queries.threads(listing, size, cursor, query.spread)
        found = self._ask([selection], query.fragments(MAX_PAGE_SIZE))["list"]
        page = ThreadPage()
        page.cursor = _note_dates(page, found, since, listing.older)
        return self.sort(
            (nested_pages.begin(node, query) for node in rows(found) if node["number"] in page.updated), page
        )

    def numbered(self, numbers: Sequence[int], query: ThreadQuery, part_size: int) -> ThreadPage:
        selections = [queries.numbered(number, query.spread) for number in numbers]
        data = self._ask(selections, query.fragments(part_size), accept_partial=query.start == "bare")
        nodes = {number: _at_home(data, number) for number in numbers}
        page = ThreadPage(missing=[number for number, node in nodes.items() if not node])
        return self.sort((nested_pages.begin(node, query) for node in nodes.values() if node), page)

    def finish(self, unfinished: Sequence[Json], part_size: int) -> ThreadPage:
        """Fetch the next parts of these threads, such as the next page of a long list."""
        data = self._ask([nested_pages.selection(node, part_size) for node in unfinished])
        return self.sort(
            nested_pages.extend(node, more) for node in unfinished if (more := _at_home(data, node["number"]))
        )

    def sort(self, nodes: Iterable[Json], page: ThreadPage | None = None) -> ThreadPage:
        """Add the nodes to the page as threads, or as unfinished if they lack something. This asks GitHub nothing."""
        page = page or ThreadPage()
        for node in nodes:
            if node["number"] in self.never_mergeable:
                node = nested_pages.without_asking_mergeable(node)
            if node.get("outline") and not nested_pages.next_parts(node):
                node = nested_pages.with_conversation(node, self.needs_conversation(to_thread(self.repo, node)))
            if nested_pages.next_parts(node):
                page.unfinished.append(node)
            else:
                _add_thread(page, to_thread(self.repo, node), node)
        return page

    def _ask(self, selections: Sequence[str], fragments: str = "", accept_partial: bool = False) -> Json:
        text = f"query {{ {queries.in_repository(self.repo, self.node_id, ' '.join(selections))} }} {fragments}"
        for name in self.left_out:
            text = text.replace(OPTIONAL_FIELDS[name], "")
        data, errors = self.client.query(text)
        objections = " ".join(str(error.get("message")) for error in errors if not data)
        if unwanted := [name for name in OPTIONAL_FIELDS if f"'{name}'" in objections and name not in self.left_out]:
            self.left_out += unwanted
            return self._ask(selections, fragments, accept_partial)
        if failure := self._failure(data, errors, accept_partial):
            raise failure
        repository: Json = data["repository"]
        self.identity = _identity(repository)
        return repository

    def _failure(self, data: Json, errors: list[Json], accept_partial: bool) -> GitHubError | None:
        types, found = {error.get("type") for error in errors}, bool(data.get("repository"))
        reason = str(errors[0].get("message"))[:300] if errors else "an empty answer"
        if not found and "NOT_FOUND" in types:
            return NoAccess(
                f"GitHub has no repository {self.repo}. Check its name in the sources file, "
                "and that the token may read it."
            )
        if not found and (types & {"FORBIDDEN", "INSUFFICIENT_SCOPES"} or ORGANIZATION_POLICY.search(reason)):
            return TokenRefused(reason)
        if not found and types == {None} and all("locations" in error for error in errors):
            return GitHubError(f"GitHub does not accept a query, so its API may have changed. Upgrade. ({reason})")
        if not found or (types.difference(LASTING) and not accept_partial):
            return TooHeavy(f"GitHub could not finish a query, which will be tried again: {reason}")
        for error in errors:
            if error.get("type") != "NOT_FOUND" and len(error.get("path") or ()) <= 2:  # a whole list or thread
                if ORGANIZATION_POLICY.search(str(error.get("message"))):
                    return TokenRefused(str(error["message"])[:300])
                return ServerError(f"GitHub left out part of its answer, which will be asked for again: {reason}")
        return None


def _add_thread(page: ThreadPage, thread: Thread, node: Json) -> None:
    page.threads.append(thread)
    if node.get("skipped"):
        page.skipped[thread.number] = node["skipped"]
    if node.get("failed"):
        page.failed[thread.number] = node["failed"]
    if nested_pages.mergeable_is_unknown(node):
        page.unknown_mergeable.append(thread.number)
    if thread.state == "open" and ("timelineItems" in node or "reopening" in node.get("failed", ())):
        page.reopened[thread.number] = last_reopened_at(node)


def _identity(data: Json) -> Identity:
    return Identity(data["databaseId"], data["id"], data["nameWithOwner"], private=data["visibility"] != "PUBLIC")


def _note_dates(page: ThreadPage, connection: Json, since: datetime | None, older: bool = False) -> str:
    """Note the threads from `since` on, or else the older ones, and return the cursor if more such may follow."""
    dates = {node["number"]: datetime.fromisoformat(node["updatedAt"]) for node in rows(connection)}
    page.updated |= {number: date for number, date in dates.items() if not since or (date < since) == older}
    page.length += len(dates)
    passed = bool(dates) and next(reversed(dates)) not in page.updated
    return "" if passed else next_cursor(connection)


def _at_home(data: Json, number: int) -> Json | None:
    """Return the thread's node, unless it is gone. A transferred issue may answer from its new repository."""
    node: Json | None = data[f"n{number}"]
    return node if node and node["repository"]["databaseId"] == data["databaseId"] else None
