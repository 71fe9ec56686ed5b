"""A local, bare copy of a source's repository."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path

from triage.doctree.batch import Batch
from triage.doctree.download import Download, list_files
from triage.doctree.git import Git, MirrorError, TooMuchOutput, decode
from triage.doctree.patches import Differ, parse_hunks
from triage.records import Diff, Hunk
from triage.sources import Source

__all__ = ["Mirror", "MirrorError"]

FEW_COMMITS = 12
PARENT = re.compile(r"^parent (\w+)$", re.MULTILINE)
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
        self._headers = Batch(self.git, "cat-file", "--batch-check")
        self._contents = Batch(self.git, "cat-file", "--batch")
        self._differ = Differ(self.git, source.is_doc)
        git = self.git  # a cache that held `self` would keep its git processes alive
        self._files = lru_cache(1 if source.shallow else 16)(lambda commit: dict(list_files(git, commit)))

    @property
    def exists(self) -> bool:
        return (self.folder / "HEAD").is_file()

    @property
    def made_at(self) -> int:
        """Tells this mirror from one that has replaced it."""
        try:
            return (self.folder / "HEAD").stat().st_mtime_ns
        except OSError:
            return 0

    def update(self) -> None:
        self._download.run()
        self.close()

    def close(self) -> None:
        """End the helper processes. The next read starts them again."""
        self._headers.close()
        self._contents.close()
        self._differ.close()

    def tip(self) -> str:
        if not self.exists:
            raise MirrorError(f"{self.source.repo} has not been downloaded yet.")
        if tip := self.resolve(f"refs/heads/{self.source.branch}"):
            return tip
        raise MirrorError(f"The mirror of {self.source.repo} has no branch {self.source.branch}.")

    def resolve(self, ref: str) -> str | None:
        """The commit that a branch, a tag or a whole or abbreviated id names. HEAD is the docs branch."""
        if not (len(ref) <= 255 and PLAIN_REF.fullmatch(ref) and self.exists):
            return None
        name = f"refs/heads/{self.source.branch}" if ref == "HEAD" else ref
        found = self._headers.header(f"{name}^{{commit}}")
        return found.id if found else None

    def has(self, commits: Iterable[str]) -> set[str]:
        return {commit for commit in commits if self.resolve(commit)}

    def files(self, commit: str) -> dict[str, str]:
        """Every path at a commit, with its blob id. The result is shared: do not change it."""
        if found := self.resolve(commit):
            return self._files(found)
        raise MirrorError(f"The mirror of {self.source.repo} has no commit {commit[:60]!r}.")

    def blob(self, commit: str, path: str) -> str | None:
        """The blob id of one file, if the commit and the file exist."""
        found = commit if OBJECT_ID.fullmatch(commit) and not self.source.shallow else self.resolve(commit)
        if not found or self.source.shallow or not PLAIN_PATH.fullmatch(path):
            return self.files(commit).get(path) if self.resolve(commit) else None
        header = self._headers.header(f"{found}:{path}")
        return header.id if header and header.kind == "blob" else None

    def read(self, blob_id: str) -> str:
        """A file's or commit's text, with LF and no BOM; empty if binary, huge, or not kept by a shallow mirror."""
        try:
            found = self._contents.contents(blob_id) if OBJECT_ID.fullmatch(blob_id) else None
        except TooMuchOutput:
            return ""
        if found is None and not self.source.shallow:
            raise MirrorError(f"The mirror of {self.source.repo} lacks a file. The next sync downloads it again.")
        if found is None or b"\0" in found.body:
            return ""
        return decode(found.body.replace(b"\r\n", b"\n") if b"\r" in found.body else found.body)

    def text(self, commit: str, path: str) -> str:
        """As `read`, and empty too if there is no such file."""
        blob = self.blob(commit, path)
        return self.read(blob) if blob else ""

    def diff(self, base: str, head: str) -> Diff | None:
        """What `head` changes since it left `base`; None if the mirror lacks either, or they share no history."""
        if self.source.shallow or not ((old := self.resolve(base)) and (new := self.resolve(head))):
            return None
        fork = old if self._leads_straight_to(new, old) else self.git.ask("merge-base", old, new)
        return Diff(base=fork, files=self._differ.files(fork, new)) if fork else None

    def _leads_straight_to(self, commit: str, ancestor: str) -> bool:
        """Most pull requests are a few commits on top of their base, which shows without starting a git."""
        reached = [commit]
        for current in islice(reached, FEW_COMMITS):
            parents = PARENT.findall(self.read(current).partition("\n\n")[0])
            if ancestor in parents:
                return True
            reached += parents
        return False

    def is_ancestor(self, old: str, new: str) -> bool:
        first, second = self.resolve(old), self.resolve(new)
        return (
            bool(first and second) and self.git.ask("merge-base", "--is-ancestor", str(first), str(second)) is not None
        )

    def hunks(self, old_blob: str, new_blob: str) -> tuple[Hunk, ...]:
        """What differs between two versions of a file, white space aside."""
        if not (OBJECT_ID.fullmatch(old_blob) and OBJECT_ID.fullmatch(new_blob)):
            raise MirrorError("A blob id has 40 hexadecimal digits.")
        return parse_hunks(self.git.text("diff", "-U0", "-w", old_blob, new_blob) + "\n")
