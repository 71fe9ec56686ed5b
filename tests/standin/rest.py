"""REST. A handler returns the status, the JSON and any headers."""

from urllib.parse import unquote, urlencode

from tests.standin import forks

OWNER = "docs-robot"  # of every token
NOT_FOUND = 404, {"message": "Not Found"}, {}


class Rest:
    def __init__(self, store, origin, verb, path, query, body):
        self.store, self.origin, self.verb, self.path, self.query, self.body = store, origin, verb, path, query, body

    def answer(self):
        match [unquote(part) for part in self.path.strip("/").split("/")]:
            case ["repos", owner, name, *rest]:
                self.repo = self.store.repos.get(f"{owner}/{name}".lower())
                if self.repo and self.repo.name.lower() != f"{owner}/{name}".lower():
                    return self.moved("/".join([f"/repositories/{self.repo.id}", *rest]))
            case ["user"]:
                return 200, {"login": OWNER}, {}
            case ["repositories", key, *rest]:
                self.repo = self.store.repos.get(key)
            case _:
                return NOT_FOUND
        return self.repository(rest) if self.repo else NOT_FOUND

    def moved(self, path):
        location = f"{self.origin}{path}?{urlencode(self.query)}".rstrip("?")
        return 301 if self.verb == "GET" else 307, {"message": "Moved Permanently"}, {"Location": location}

    def repository(self, parts):
        repo = self.repo
        match parts:
            case []:
                count = sum(t["state"] == "open" for t in repo.threads.values())
                about = {"id": repo.id, "node_id": f"R_{repo.id}", "full_name": repo.name, "open_issues_count": count}
                about |= {"default_branch": repo.default_branch, "size": repo.kilobytes}
                return 200, about | {"private": repo.visibility != "public", "visibility": repo.visibility}, {}
            case ["labels"]:
                return self.numbered([{"name": name} for name in repo.labels])
            case ["forks"] if self.verb == "POST":
                return forks.fork(self.store, repo, OWNER)
            case ["git", kind] if self.verb == "POST":
                return forks.write_git_data(repo, kind, self.body)
            case ["pulls"] if self.verb == "POST" or "head" in self.query:
                return forks.pulls(self.store, repo, self.query.get("head"), self.body)
            case [family]:
                return self.threads(family)
            case [_, number, *rest] if int(number) in repo.gone:
                if moved := repo.gone[int(number)]:
                    return self.moved("/".join([f"/repos/{moved[0].name}/issues/{moved[1]}", *rest]))
                return 410, {"message": "This issue was deleted"}, {}
            case ["pulls", number] if self.verb == "GET" and (t := repo.threads.get(int(number))):
                return 200, self.pull(t), {}
            case [_, number, *rest] if t := repo.threads.get(int(number)):
                return self.read(t, rest) if self.verb == "GET" else self.write(t, rest)
        return NOT_FOUND

    def threads(self, family):
        query, pulls = self.query, family == "pulls"

        def wanted(t):
            return (
                query["state"] in ("all", "open" if t["state"] == "open" else "closed")
                and (t["kind"] == "pull" if pulls else t["updated_at"] >= query.get("since", ""))
                and ("labels" not in query or query["labels"].lower() in map(str.lower, t["labels"]))
            )

        rows, _, cursor = self.repo.page(wanted, f"{query['sort']}_at", int(query["per_page"]), query.get("after"))
        return 200, [self.pull(t) if pulls else self.issue(t) for t in rows], self.link(after=cursor) if cursor else {}

    def read(self, t, parts):
        match parts:
            case []:
                return 200, self.issue(t), {}
            case ["comments"]:
                return self.numbered([self.post(t, post) | _minimized(post) for post in t["comments"]])
            case ["reviews"]:
                return self.numbered([self.post(t, post) | _verdict(post) for post in t["reviews"]])
            case ["files"] if "diff_status" in t:
                return t["diff_status"], {"message": "Sorry, this diff is taking too long to generate."}, {}
            case ["files"]:
                return self.numbered([file | {"filename": file["path"]} for file in t["files"][:3000]])
            case ["timeline"]:
                reopenings = [{"event": "reopened", "created_at": at} for at in t["reopenings"]]
                return self.numbered([*(_event(*event) for event in t["events"]), *reopenings])
        return NOT_FOUND

    def post(self, t, post):
        address = f"{self.origin}/{self.repo.name}/issues/{t['number']}"
        return _written(post) | {"html_url": f"{address}#issuecomment-{[*t['comments'], *t['reviews']].index(post)}"}

    def comment(self, t):
        if t.get("locked"):
            return 403, {"message": "Unable to create comment because issue is locked."}, {}
        new = {"author": OWNER, "association": "MEMBER", "body": self.body["body"]}
        t = self.store.upsert(self.repo.name, t["number"], comments=[*t["comments"], new])
        return 201, self.post(t, t["comments"][-1]), {}

    def write(self, t, parts):
        if self.verb == "PATCH":
            return 200, self.issue(self.store.upsert(self.repo.name, t["number"], **self.body)), {}
        if parts == ["comments"]:
            return self.comment(t)
        key = parts[0]
        match self.verb, *parts:
            case "POST", "labels":
                values = [*t[key], *self.body[key]]
            case "DELETE", "labels", name if name in t[key]:
                values = [label for label in t[key] if label != name]
            case "POST", "assignees":  # those who cannot be assigned are ignored without a word
                values = [*t[key], *(login for login in self.body[key] if not login.startswith("outsider"))]
            case "DELETE", "assignees":
                values = [login for login in t[key] if login not in self.body[key]]
            case _:
                return NOT_FOUND
        issue = self.issue(self.store.upsert(self.repo.name, t["number"], **{key: list(dict.fromkeys(values))}))
        return 200, issue["labels"] if key == "labels" else issue, {}

    def numbered(self, rows):
        page, size = int(self.query.get("page", 1)), int(self.query.get("per_page", 30))
        return 200, rows[(page - 1) * size : page * size], self.link(page=page + 1) if page * size < len(rows) else {}

    def link(self, **more):
        return {"Link": f'<{self.origin}{self.path}?{urlencode(self.query | more)}>; rel="next"'}

    def common(self, t, family):
        return _written(t) | {
            **{key: t[key] for key in ("number", "title", "updated_at", "closed_at")},
            "url": f"{self.origin}/repos/{self.repo.name}/{family}/{t['number']}",
            "state": "open" if t["state"] == "open" else "closed",
            "labels": [{"name": name} for name in t["labels"]],
            "assignees": [{"login": login} for login in t["assignees"]],
            "milestone": t["milestone"] and {"title": t["milestone"]},
        }

    def issue(self, t):
        pull = {"draft": t["draft"], "pull_request": {"merged_at": _merged_at(t)}} if t["kind"] == "pull" else {}
        closing = {"state_reason": t["state_reason"], "closed_by": t["merged_by"] and {"login": t["merged_by"]}}
        about = {"comments": len(t["comments"]), "type": t["issue_type"] and {"name": t["issue_type"]}}
        return self.common(t, "issues") | about | closing | pull

    def pull(self, t):
        return self.common(t, "pulls") | {
            "draft": t["draft"],
            "merged_at": _merged_at(t),
            "merge_commit_sha": t.get("merge_sha") or t["head_sha"],
            "base": {"ref": t["base_ref"], "sha": t["base_sha"]},
            "head": {"sha": t["head_sha"]},
            "requested_reviewers": [{"login": who} for who in t["review_requests"] if "/" not in who],
            "requested_teams": [{"slug": who.split("/")[1]} for who in t["review_requests"] if "/" in who],
        }


def _merged_at(t):
    return t["closed_at"] if t["state"] == "merged" else None


def _written(row):
    return {
        "user": {"login": row["author"] or "ghost"},
        "author_association": row["association"],
        "body": row["body"] or None,
        "created_at": row["created_at"],
    }


def _minimized(post):
    return {"minimized": None if post["hidden"] is None else {"reason": post["hidden"] or None}}


def _verdict(post):
    return {"state": post["state"], "submitted_at": post["created_at"]} if post["state"] else {}


def _event(name, value):
    return {"event": name} | ({"label": {"name": value}} if "label" in name else {"assignee": {"login": value}})
