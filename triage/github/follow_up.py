"""What a thread's node still lacks after its first query, and how a further answer is added to it.

A node gains two keys of ours on the way: `checks`, and `askedMergeableAgain`.
"""

from triage.github import queries
from triage.github.client import Json
from triage.github.nodes import any_check_fails, kind_of, next_cursor, rows


def is_needed(node: Json) -> bool:
    return bool(_part_cursors(node)) or _lacks_checks(node) or _lacks_mergeable(node)


def selection(node: Json, size: int) -> str:
    """Return the part of a query that asks for what the node lacks."""
    kind = kind_of(node)
    fields = [queries.part(kind, name, size, cursor) for name, cursor in _part_cursors(node).items()]
    if _lacks_checks(node):
        fields.append(queries.checks(node["number"], size, next_cursor(node.get("checks"))))
    if _lacks_mergeable(node):
        fields.append("mergeable")
    return queries.numbered(node["number"], f"... on {queries.TYPES[kind]} {{ {' '.join(fields)} }}")


def extend(node: Json, answer: Json) -> Json:
    """Return the node with the answer to its `selection` added."""
    extended = node | {name: _join(node[name], answer[name]) for name in _part_cursors(node)}
    if _lacks_checks(node):
        rollup = answer["statusCheckRollup"] or {}
        extended["checks"] = _join(node.get("checks"), rollup.get("contexts"))
    if _lacks_mergeable(node):
        extended |= {"mergeable": answer["mergeable"], "askedMergeableAgain": True}
    return extended


def mergeable_is_unknown(node: Json) -> bool:
    return _is_open_pull(node) and node.get("mergeable") == "UNKNOWN"


def without_asking_mergeable(node: Json) -> Json:
    return node | {"askedMergeableAgain": True}


def _part_cursors(node: Json) -> dict[str, str]:
    return {name: cursor for name in queries.PARTS[kind_of(node)] if (cursor := next_cursor(node[name]))}


def _lacks_checks(node: Json) -> bool:
    if "checks" in node:
        return bool(next_cursor(node["checks"]))
    return _is_open_pull(node) and any_check_fails(node)


def _lacks_mergeable(node: Json) -> bool:
    """The first query sets GitHub to work it out, so a second one usually gets the answer."""
    return mergeable_is_unknown(node) and "askedMergeableAgain" not in node


def _is_open_pull(node: Json) -> bool:
    return node.get("pullState") == "OPEN"


def _join(connection: Json | None, next_page: Json | None) -> Json | None:
    """A list whose next page GitHub withholds becomes unknown, rather than short."""
    return next_page and {**next_page, "nodes": rows(connection) + rows(next_page)}
