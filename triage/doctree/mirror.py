"""A local, bare copy of a source's repository."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from triage.doctree.download import Download, list_files
from triage.doctree.git import LARGEST_FILE, Git, MirrorError, Objects, decode
from triage.doctree.patches import changed_files, parse_hunks
from triage.records import Diff, Hunk
from triage.sources import Source

__all__ = ["Mirror", "MirrorError"]

OBJECT_ID = re.compile(r"[0-9a-fA-F]{40}")
# A name or an id, and none of git's other ways to spell a revision: options, ranges, searches and reflogs.
PLAIN_REF = re.compile(r"(?!-|.*\.\.|.*@\{)[^\x00-\x20\x7f~^:?*\[\\]{1,255}")
PLAIN_PATH = re.compile(r"(?!\.\.?/)[^\x00-\x1f\ufffd]{1,4096}")  # what a line to `git cat-file` can name


class Mirror:
    """Only `update` writes or uses the network. Any method may raise MirrorError."""

    def __init__(self, folder: Path, url: str, source: Source, token: str = "") -> None:
        self.folder = folder
        self.source = source
        self.git = Git(folder)
        self._download = Download(folder, url, source, token)
        self._headers = Objects(self.git, contents=False)
        self._contents = Objects(self.git, contents=True)
        git = self.git  # a cache that held `self` would keep its git processes alive
        self._files = lru_cache(1 if source.shallow else 16)(lambda commit: dict(list_files(git, commit)))

    @property
    def exists(self) -> bool:
        return (self.folder / "HEAD").is_file()

    def update(self) -> None:
        self._download.run()
        self.close()

    def close(self) -> None:
        """End the helper processes. The next read starts them again."""
        self._headers.close()
        self._contents.close()

    def tip(self) -> str:
        if not self.exists:
            raise MirrorError(f"{self.source.repo} has not been downloaded yet.")
        if tip := self.resolve(f"refs/heads/{self.source.branch}"):
            return tip
        raise MirrorError(f"The mirror of {self.source.repo} has no branch {self.source.branch}.")

    def resolve(self, ref: str) -> str | None:
        """The commit that a branch, a tag or a whole or abbreviated id names. HEAD is the docs branch."""
        if not (self.exists and len(ref) <= 255 and PLAIN_REF.fullmatch(ref)):
            return None
        name = f"refs/heads/{self.source.branch}" if ref == "HEAD" else ref
        if OBJECT_ID.fullmatch(name):
            found = self._headers.get(f"{name}^{{commit}}")
            return found.id if found else None
        # A running git may remember where a branch used to point.
        return self.git.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def has(self, commits: Iterable[str]) -> set[str]:
        return {commit for commit in commits if self.resolve(commit)}

    def files(self, commit: str) -> dict[str, str]:
        """Every path at a commit, with its blob id. The result is shared: do not change it."""
        if found := self.resolve(commit):
            return self._files(found)
        raise MirrorError(f"The mirror of {self.source.repo} has no commit {commit[:60]!r}.")

    def blob(self, commit: str, path: str) -> str | None:
        """The blob id of one file, if the commit and the file exist."""
        found = self.resolve(commit)
        if not found or self.source.shallow or not PLAIN_PATH.fullmatch(path):
            return self._files(found).get(path) if found else None
        header = self._headers.get(f"{found}:{path}")
        return header.id if header and header.kind == "blob" else None

    def read(self, blob_id: str) -> str:
        """A file's (or a commit's) text, with no BOM and LF for CRLF. It is empty if binary, huge, or not kept by a shallow mirror."""
        header = self._headers.get(blob_id) if OBJECT_ID.fullmatch(blob_id) else None
        if (header is None and self.source.shallow) or (header and header.size > LARGEST_FILE):
            return ""
        found = self._contents.get(blob_id) if header else None
        if found is None:
            raise MirrorError(f"The mirror of {self.source.repo} lacks a file. The next sync downloads it again.")
        return "" if b"\0" in found.body else decode(found.body).replace("\r\n", "\n")

    def diff(self, base: str, head: str) -> Diff | None:
        """What `head` changes since it left `base`; None if the mirror lacks either, or they share no history."""
        if self.source.shallow or not ((old := self.resolve(base)) and (new := self.resolve(head))):
            return None
        fork = self.git.ask("merge-base", old, new)
        return Diff(base=fork, files=changed_files(self.git, fork, new, self.source.is_doc)) if fork else None

    def hunks(self, old_blob: str, new_blob: str) -> tuple[Hunk, ...]:
        """What differs between two versions of a file, white space aside."""
        if not (OBJECT_ID.fullmatch(old_blob) and OBJECT_ID.fullmatch(new_blob)):
            raise MirrorError("A blob id has 40 hexadecimal digits.")
        return parse_hunks(self.git.text("diff", "-U0", "-w", old_blob, new_blob) + "\n")
