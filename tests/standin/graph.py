"""GraphQL. An object is a dict of fields, and a callable field takes its arguments."""

from functools import cache, partial
from pathlib import Path

import graphql

SCHEMA = graphql.build_schema(Path(__file__).with_name("schema.graphql").read_text())


class Problem(Exception):
    """An error on one field, as (type, message). The rest of the query still answers."""


def answer(store, text, on_read):
    """`on_read(field, number, page_size)` is told of each part of a thread that is read, and may raise a Problem."""
    document, errors = _checked(text)
    if errors:
        return {"errors": [error.formatted for error in errors]}
    result = graphql.execute_sync(SCHEMA, document, Graph(store, on_read).root(), field_resolver=_resolve)
    return {"data": result.data} | ({"errors": list(map(_described, result.errors))} if result.errors else {})


@cache
def _checked(text):
    document = graphql.parse(text)
    return document, graphql.validate(SCHEMA, document)


def _resolve(source, info, **arguments):
    if not 1 <= arguments.get("first", 1) <= 100:
        raise ValueError("a page holds 1 to 100")
    value = source[info.field_name]
    return value(**arguments) if callable(value) else value


def _described(error):
    if not isinstance(error.original_error, Problem):
        raise error
    kind, message = error.original_error.args
    return {**error.formatted, "type": kind, "message": message}


def _connection(nodes, total, cursor):
    return {"nodes": nodes, "totalCount": total, "pageInfo": {"hasNextPage": bool(cursor), "endCursor": cursor}}


def _actor(login):
    if login and "/" in login:
        return {"__typename": "Team", "combinedSlug": login}
    return login and {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


def _written(row):
    return {
        "author": _actor(row["author"]),
        "authorAssociation": row["association"],
        "body": row["body"],
        "state": row["state"] and row["state"].upper(),
        **dict.fromkeys(["createdAt", "submittedAt"], row["created_at"]),
    }


def _post(row):
    return _written(row) | {"isMinimized": row["hidden"] is not None, "minimizedReason": row["hidden"] or None}


def _check(row):
    return {
        "__typename": row["type"],
        "isRequired": row["required"],
        **dict.fromkeys(["name", "context"], row["name"]),
        **dict.fromkeys(["conclusion", "state"], row["state"]),
        **dict.fromkeys(["startedAt", "createdAt"], row["at"]),
    }


def _file(row):
    return row | {"changeType": row["status"].upper().replace("REMOVED", "DELETED")}


class Graph:
    def __init__(self, store, on_read):
        self.store, self.on_read = store, on_read

    def root(self):
        return {
            "repository": lambda owner, name: self.repository(f"{owner}/{name}"),
            "node": lambda id: self.repository(id.removeprefix("R_")),
        }

    def repository(self, name):
        if not (repo := self.store.repos.get(name.lower())):
            raise Problem("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")

        def many(kind, states=None, filterBy=None, orderBy=None, first=0, after=None):
            filters = {"states": states, "since": ""} | (filterBy or {})

            def wanted(thread):
                in_state = not filters["states"] or thread["state"].upper() in filters["states"]
                return thread["kind"] == kind and in_state and thread["updated_at"] >= filters["since"]

            order = orderBy or {"field": "CREATED_AT", "direction": "DESC"}
            rows, total, cursor = repo.page(wanted, order["field"].lower(), first, after, order["direction"] == "ASC")
            return _connection([self.thread(repo, row) for row in rows], total, cursor)

        def one(number):
            if number not in repo.threads:
                raise Problem("NOT_FOUND", f"Could not resolve to an issue or pull request numbered {number}.")
            return self.thread(repo, repo.threads[number])

        return {
            "__typename": "Repository",
            "id": f"R_{repo.id}",
            "databaseId": repo.id,
            "nameWithOwner": repo.name,
            "visibility": repo.visibility.upper(),
            "issues": partial(many, "issue"),
            "pullRequests": partial(many, "pull"),
            "issueOrPullRequest": one,
        }

    def thread(self, repo, t):
        def paged(key, shape):
            def page(first=0, after="0"):
                if first:  # a count alone is no work
                    self.on_read(key, t["number"], first)
                rows, end = t[key][:3000], int(after) + first
                return _connection(map(shape, rows[int(after) : end]), len(rows), str(end) if end < len(rows) else None)

            return page

        failing = any(check["state"] != "SUCCESS" for check in t["checks"])
        rollup = {"state": "FAILURE" if failing else "SUCCESS", "contexts": paged("checks", _check)}
        reopenings = [{"__typename": "ReopenedEvent", "createdAt": at} for at in t["reopenings"]]
        head = {
            "oid": t["head_sha"],
            "committedDate": t["pushed_at"] or t["created_at"],
            "statusCheckRollup": rollup if t["checks"] else None,
        }
        return _written(t) | {
            "__typename": "PullRequest" if t["kind"] == "pull" else "Issue",
            "repository": lambda: self.repository(str(repo.id)),
            "number": t["number"],
            "title": lambda: self.on_read("title", t["number"], 1) or t["title"],
            "issueType": t["issue_type"] and {"name": t["issue_type"]},
            "stateReason": t["state_reason"] and t["state_reason"].upper(),
            "updatedAt": t["updated_at"],
            "closedAt": t["closed_at"],
            "milestone": t["milestone"] and {"title": t["milestone"]},
            "labels": paged("labels", lambda name: {"name": name}),
            "assignees": paged("assignees", _actor),
            "comments": paged("comments", _post),
            "timelineItems": lambda last, itemTypes: {"nodes": reopenings[-last:]},
            "statusCheckRollup": head["statusCheckRollup"],
            "isDraft": t["draft"],
            "baseRefName": t["base_ref"],
            "baseRefOid": t["base_sha"],
            "headRefOid": t["head_sha"],
            "mergeCommit": {"oid": t.get("merge_sha") or t["head_sha"]} if t["state"] == "merged" else None,
            "mergedBy": _actor(t["merged_by"]),
            "mergeable": t["mergeable"],
            "reviewDecision": t["review_decision"],
            "commits": lambda last: self.on_read("commits", t["number"], last) or {"nodes": [{"commit": head}]},
            "reviews": paged("reviews", _post),
            "reviewRequests": paged("review_requests", lambda who: {"requestedReviewer": _actor(who)}),
            "files": paged("files", _file),
            "closingIssuesReferences": paged(
                "closes", lambda n: {"number": n, "repository": self.repository(repo.name)}
            ),
        }
