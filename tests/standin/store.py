"""Repositories and their threads, which are dicts with the keys of a corpus folder's."""

import json
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

DEFAULTS = {
    "kind": "issue",
    "state": "open",
    "body": "",
    "author": "reporter",
    "association": "NONE",
    "draft": False,
    "base_ref": "main",
    "base_sha": "a" * 40,
    "head_sha": "b" * 40,
    "mergeable": "MERGEABLE",
    **dict.fromkeys(
        ["state_reason", "milestone", "review_decision", "closed_at", "pushed_at", "merged_by", "issue_type"]
    ),
    "checks": (),
    "reopenings": (),
    **dict.fromkeys(["labels", "assignees", "comments", "reviews", "review_requests", "files", "closes", "events"], ()),
}


def stamp(moment=None):
    return moment if isinstance(moment, str) else f"{moment or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(eq=False)
class Repo:
    name: str
    id: int
    git_dir: str = ""
    default_branch: str = "main"
    kilobytes: int = 100
    labels: tuple = ()
    visibility: str = "public"  # or private, or internal
    threads: dict = field(default_factory=dict)
    gone: dict = field(default_factory=dict)  # None if deleted, and the new repository and number if transferred

    def page(self, wanted, order, size, after, ascending=False):
        """Return the rows, the total and the next cursor, which holds even if its own thread has moved."""
        keyed = sorted(([t[order], t["number"]], t) for t in self.threads.values() if wanted(t))[
            :: 1 if ascending else -1
        ]
        rest = [
            (key, t)
            for key, t in keyed
            if not after or (key > json.loads(after) if ascending else key < json.loads(after))
        ]
        return [t for _, t in rest[:size]], len(keyed), json.dumps(rest[size - 1][0]) if 0 < size < len(rest) else None


class Store:
    def __init__(self):
        self.repos = {}  # by lower-case name, former name and id

    def repo(self, name):
        """The repository, which is made if need be."""
        if name.lower() not in self.repos:
            repo = Repo(name, zlib.crc32(name.lower().encode()) // 4)
            self.repos[name.lower()] = self.repos[str(repo.id)] = repo
        return self.repos[name.lower()]

    def seen_with(self, token):
        """The repositories that the token may read. Those that are not public take one, and not `stranger`."""
        visible, is_member = Store(), token not in ("", "stranger")
        visible.repos = {key: repo for key, repo in self.repos.items() if is_member or repo.visibility == "public"}
        return visible

    def upsert(self, name, number, **fields):
        """Add a thread or change one. `updated_at` becomes now unless it is given."""
        repo, now = self.repo(name), stamp(fields.get("updated_at"))
        old = repo.threads.get(number) or {**DEFAULTS, "number": number, "title": f"Report {number}", "created_at": now}
        new = {**old, **fields, "updated_at": now}
        new["created_at"] = stamp(new["created_at"])
        new["closed_at"] = None if new["state"] == "open" else stamp(new["closed_at"] or now)
        new["comments"], new["reviews"] = ([_post(post, now) for post in new[key]] for key in ("comments", "reviews"))
        new["files"] = [{"status": "modified", "additions": 1, "deletions": 1} | file for file in new["files"]]
        new["checks"] = _checks(new["checks"], now)
        if (old["state"], new["state"]) == ("closed", "open"):
            new["reopenings"] = [*old["reopenings"], now]
            new["state_reason"] = "reopened" if new["kind"] == "issue" else None
        new["events"] = [*old["events"], *_events(old, new)]
        repo.threads[number] = new
        repo.gone.pop(number, None)
        return new

    def change_quietly(self, name, number, **fields):
        """Change a thread without moving its date, as a check or a hidden comment does."""
        return self.upsert(name, number, updated_at=self.repo(name).threads[number]["updated_at"], **fields)

    def delete(self, name, number, transfer_to=None):
        repo = self.repo(name)
        thread, repo.gone[number] = repo.threads.pop(number), None
        if transfer_to:
            home = self.repo(transfer_to)
            new_number = max([0, *home.threads, *home.gone]) + 1
            home.threads[new_number] = thread | {"number": new_number, "updated_at": stamp()}
            repo.gone[number] = (home, new_number)

    def rename(self, old, new):
        self.repos[new.lower()] = self.repo(old)
        self.repo(new).name = new

    def reuse_name(self, name):
        """Give a former name to a new, empty repository."""
        self.repos[name.lower()] = self.repos["7"] = Repo(name, 7)


def _post(post, now):
    whole = {
        "author": "reporter",
        "association": "NONE",
        "body": "",
        "state": None,
        "hidden": None,
        "created_at": now,
    } | post
    return whole | {"created_at": stamp(whole["created_at"])}


def _checks(checks, now):
    """A bare state stands for one required check."""
    rows = [{"state": checks}] if isinstance(checks, str) else checks
    return [{"type": "CheckRun", "name": "build", "required": True, "at": now} | row for row in rows]


def _events(old, new):
    for key, event in (("labels", "labeled"), ("assignees", "assigned")):
        yield from ((event, value) for value in new[key] if value not in old[key])
        yield from ((f"un{event}", value) for value in old[key] if value not in new[key])
