"""Which parts a thread's node still lacks after its first query, and how a further answer is added to it.

A node is stored between requests, and keeps its own state in these keys:

- `pending`: the parts that have not been asked for
- `skipped` and `failed`: the parts that are not needed, and those that GitHub could not serve
- `outline`: whether its conversation is needed has yet to be decided
- `onePartAtATime`: GitHub has failed at this thread, so each request asks for one part
- `checks`, `askedMergeableAgain`: what the two further questions about an open pull request have brought
"""

from collections.abc import Iterable

from triage.github import queries
from triage.github.client import Json
from triage.github.nodes import any_check_fails, kind_of, next_cursor, rows
from triage.github.queries import LISTS, LISTS_OF, SCOPE_PARTS, ThreadQuery

CONVERSATION = ("comments", "reviews", "reviewRequests", "readiness")
EMPTY_LIST = {"nodes": [], "pageInfo": {"hasNextPage": False}}
FULL_PAGE = 5  # the weight of a list's further page, as against a first one, which is mostly short


def begin(node: Json, query: ThreadQuery) -> Json:
    """Return a node from the query's first answer, with a note of the parts that are still to be asked for."""
    kind = kind_of(node)
    later = [name for name in query.parts(kind) if name not in query.first_parts(kind)]
    # An outline has counted these lists. One that the token may not see is null, and stays so.
    pending = [name for name in later if name not in node or (node[name] and node[name]["totalCount"])]
    empty = {name: EMPTY_LIST for name in later if name in LISTS and node.get(name, True)}
    return node | empty | {"pending": pending, "outline": query.start == "outline"}


def next_parts(node: Json) -> list[str]:
    """Return the parts to ask for now. There are none for a whole node, or for an outline that can be judged."""
    lacking = [*node.get("pending", ()), *(name for name in LISTS_OF[kind_of(node)] if next_cursor(node[name]))]
    if node.get("outline"):
        lacking = [name for name in lacking if name in SCOPE_PARTS]
    if _lacks_checks(node):
        lacking.append("checks")
    if mergeable_is_unknown(node) and "askedMergeableAgain" not in node:
        lacking.append("mergeable")  # the first query sets GitHub to work it out, so a second usually gets the answer
    lacking = [name for name in lacking if name not in node.get("failed", ())]
    return lacking[:1] if is_read_in_parts(node) else lacking


def weight(node: Json) -> int:
    """Return roughly how much work the node's next request is for GitHub."""
    first_pages = (*node.get("pending", ()), "mergeable")
    return 1 + sum(queries.weight_of(name) * (1 if name in first_pages else FULL_PAGE) for name in next_parts(node))


def selection(node: Json, size: int) -> str:
    """Return the part of a query that asks for the node's next parts."""
    fields = []
    for name in next_parts(node):
        if name == "checks":
            fields.append(queries.checks(node["number"], size, next_cursor(node.get("checks"))))
        else:
            fields.append(queries.part(name, size, next_cursor(node[name]) if name in LISTS else ""))
    return queries.numbered(node["number"], f"... on {queries.TYPES[kind_of(node)]} {{ {' '.join(fields)} }}")


def extend(node: Json, answer: Json) -> Json:
    """Return the node with the answer to its `selection` added."""
    asked = next_parts(node)
    extended = node | answer | {name: _join(node[name], answer[name]) for name in asked if name in LISTS}
    extended["pending"] = [name for name in node.get("pending", ()) if name not in asked]
    if "checks" in asked:
        rollup = extended.pop("statusCheckRollup") or {}
        extended["checks"] = _join(node.get("checks"), rollup.get("contexts"))
    return without_asking_mergeable(extended) if "mergeable" in asked else extended


def with_conversation(node: Json, needed: bool) -> Json:
    """Return an outline that goes on to be read whole, or else without its conversation."""
    skipped = [] if needed else [name for name in node["pending"] if name in CONVERSATION]
    return _without(node, skipped) | {"outline": False, "skipped": skipped}


def with_failed(node: Json, parts: Iterable[str]) -> Json:
    failed = [*node.get("failed", ()), *parts]
    return _without(node, failed) | {"failed": failed}


def in_parts(node: Json) -> Json:
    return node | {"onePartAtATime": True}


def is_read_in_parts(node: Json) -> bool:
    return "onePartAtATime" in node


def mergeable_is_unknown(node: Json) -> bool:
    return _is_open_pull(node) and node.get("mergeable") == "UNKNOWN"


def without_asking_mergeable(node: Json) -> Json:
    return node | {"askedMergeableAgain": True}


def _without(node: Json, parts: list[str]) -> Json:
    """Return the node with these parts unknown, which is not the same as empty."""
    unknown = {name: None for name in parts if name in LISTS}
    return node | unknown | {"pending": [name for name in node.get("pending", ()) if name not in parts]}


def _lacks_checks(node: Json) -> bool:
    if "checks" in node:
        return bool(next_cursor(node["checks"]))
    return _is_open_pull(node) and any_check_fails(node)


def _is_open_pull(node: Json) -> bool:
    return node.get("pullState") == "OPEN"


def _join(connection: Json | None, next_page: Json | None) -> Json | None:
    """A list whose next page GitHub withholds becomes unknown, rather than short."""
    return next_page and {**next_page, "nodes": rows(connection) + rows(next_page)}
