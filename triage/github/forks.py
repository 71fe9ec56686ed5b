"""Open a pull request from a fork. Every request but the last can be repeated without harm."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from triage.github.client import Client, Json
from triage.github.errors import GitHubError, NotFound, Refused, Unavailable


class NewFile(NamedTuple):
    path: str
    mode: str
    data: bytes


class NewCommit(NamedTuple):
    parent: str
    parent_tree: str
    files: Sequence[NewFile]
    message: str
    author: Json  # name and email


class ForkNotReady(Unavailable):
    pass


class Contributor:
    def __init__(self, client: Client, github_id: int) -> None:
        # By id, because a write to a former name is answered with a 307 and not carried out.
        self._client, self._id, self._upstream = client, github_id, f"/repositories/{github_id}"

    def fork(self) -> str:
        """Return the name of the token's fork, which GitHub makes if there is none."""
        fork = self._client.send("POST", f"{self._upstream}/forks", {}).data
        if fork["id"] == self._id:
            raise GitHubError("The repository belongs to the token's own account, which cannot fork it.")
        return str(fork["full_name"])

    def push(self, fork: str, branch: str, commit: NewCommit) -> None:
        """Make the branch with this one commit. A fork shares its parent's objects, so it need not be up to date."""
        git = f"/repos/{fork}/git"
        try:
            entries = [self._entry(git, file) for file in commit.files]
            tree = self._client.send("POST", f"{git}/trees", {"base_tree": commit.parent_tree, "tree": entries}).data
            body = {"message": commit.message, "author": commit.author, "tree": tree["sha"], "parents": [commit.parent]}
            made = self._client.send("POST", f"{git}/commits", body).data
            self._client.send("POST", f"{git}/refs", {"ref": f"refs/heads/{branch}", "sha": made["sha"]})
        except (NotFound, Refused) as error:
            if isinstance(error, NotFound) or error.status == 409:
                raise ForkNotReady(f"GitHub has not finished making the fork {fork}.") from None
            if "already exists" not in error.reason:  # by an earlier try, whose answer was lost
                raise

    def find_pull(self, owner: str, branch: str) -> Json | None:
        found = self._client.get(f"{self._upstream}/pulls", head=f"{owner}:{branch}", state="all").data
        return next((pull for pull in found if pull["head"]["ref"] == branch), None)  # a bad filter lists all

    def open_pull(self, owner: str, branch: str, base: str, title: str, body: str) -> Json:
        pull = {"head": f"{owner}:{branch}", "base": base, "title": title, "body": body}
        return dict(self._client.send("POST", f"{self._upstream}/pulls", pull).data)

    def _entry(self, git: str, file: NewFile) -> Json:
        entry = {"path": file.path, "mode": file.mode, "type": "blob"}
        try:
            return entry | {"content": file.data.decode()}
        except UnicodeDecodeError:
            blob = {"content": b64encode(file.data).decode(), "encoding": "base64"}
            return entry | {"sha": self._client.send("POST", f"{git}/blobs", blob).data["sha"]}
