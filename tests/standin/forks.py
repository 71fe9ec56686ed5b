"""Forks, their git data, and pull requests from them. A fork shares its parent's objects, as on GitHub."""

import base64
import os
import subprocess
import tempfile


def fork(store, repo, owner):
    made = store.repo(f"{owner}/{repo.name.partition('/')[2]}")
    made.git_dir = repo.git_dir
    return 202, {"id": made.id, "full_name": made.name}, {}


def write_git_data(repo, kind, body):
    with tempfile.TemporaryDirectory() as folder:
        author = body.get("author", {"name": "", "email": ""})
        variables = {f"GIT_{role}_{key.upper()}": author[key] for role in ("AUTHOR", "COMMITTER") for key in author}
        variables |= {"PATH": os.environ["PATH"], "GIT_DIR": repo.git_dir, "GIT_INDEX_FILE": f"{folder}/index"}

        def git(*arguments, data=b""):
            return subprocess.run(["git", *arguments], input=data, env=variables, capture_output=True).stdout.decode()

        def blob(data):
            return git("hash-object", "-w", "--stdin", data=data).strip()

        match kind:
            case "blobs":
                made = blob(base64.b64decode(body["content"]))
            case "trees":
                git("read-tree", body["base_tree"])
                for entry in body["tree"]:
                    contents = entry.get("sha") or blob(entry["content"].encode())
                    git("update-index", "--add", "--cacheinfo", entry["mode"], contents, entry["path"])
                made = git("write-tree")
            case "commits":
                made = git("commit-tree", body["tree"], "-p", *body["parents"], data=body["message"].encode())
            case _ if git("for-each-ref", body["ref"]):
                return 422, {"message": "Reference already exists"}, {}
            case _:
                made = git("update-ref", body["ref"], body["sha"])
    return 201, {"sha": made.strip()}, {}


def pulls(store, repo, head, body):
    """List those of a head, or open one. Unlike GitHub it takes a second, so that a repetition shows."""
    if not head:
        store.upsert(repo.name, max(repo.threads, default=0) + 1, kind="pull", **body)
    found = [t for t in repo.threads.values() if t.get("head") == (head or body["head"])]
    rows = [
        {
            "number": t["number"],
            "html_url": f"https://example.org/{t['number']}",
            "head": {"ref": t["head"].split(":")[1]},
        }
        for t in found
    ]
    return (200, rows, {}) if head else (201, rows[-1], {})
