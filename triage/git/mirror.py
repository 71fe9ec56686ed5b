"""A local, bare copy of a source's repository."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from triage.git.batch import Batch
from triage.git.blobless import PullCommits
from triage.git.command import MAX_OUTPUT_BYTES, OBJECT_ID, Git, MirrorError, TooMuchOutput, decode
from triage.git.diffs import Differ, parse_hunks
from triage.git.download import Download, lacks_history
from triage.git.integrity import RECEIPT
from triage.git.listing import RAW_DIFF, blobs_of, doc_pathspecs, list_files, parse_changes
from triage.git.refs import PLAIN_REF
from triage.records import Diff, FileDiff, Hunk, Thread
from triage.sources import Source

__all__ = ["Mirror", "MirrorError"]

MAX_QUICK_WALK_COMMITS = 12
PARENT = re.compile(r"^parent (\w+)$", re.MULTILINE)
PLAIN_PATH = re.compile(r"(?!\.\.?/)[^\x00-\x1f\ufffd]{1,4096}")  # what a line to `git cat-file` can name


class Mirror:
    """Reads a bare repository. Only `update` and `remote` use the network. Any method may raise MirrorError."""

    def __init__(self, folder: Path, url: str, source: Source, token: str = "") -> None:
        self.folder = folder
        self.source = source
        self.git = Git(folder)
        self._download = Download(folder, url, source, token)
        self.remote = self._download.remote
        self._headers = Batch(self.git, "cat-file", "--batch-check")
        self._contents = Batch(self.git, "cat-file", "--batch")
        self._differ = Differ(self.git, source.is_doc)
        # What can be compared without a missing blob: in a shallow mirror the docs, and else everything.
        self.pathspecs = doc_pathspecs(source) if source.shallow else []
        self._docs_differ = Differ(self.git, source.is_doc, self.pathspecs)
        self._changes = Batch(self.git, *RAW_DIFF, "--stdin")
        self._just_found: list[str] = []  # the last two commits, since callers check a base and a head in turn
        self._files = lru_cache(16)(partial(list_files, self.git, pathspecs=self.pathspecs))

    @property
    def exists(self) -> bool:
        return (self.folder / "HEAD").is_file()

    @property
    def made_at(self) -> int:
        """The time at which the mirror was made, which tells it from one that has replaced it."""
        try:
            return (self.folder / "HEAD").stat().st_mtime_ns
        except OSError:
            return 0

    def has_changed_since(self, moment: datetime) -> bool:
        """Return whether an update has written the refs since then, as each does that brings or mends anything."""
        try:
            return (self.folder / "packed-refs").stat().st_mtime >= moment.timestamp()
        except OSError:
            return True

    @property
    def has_history(self) -> bool:
        return not lacks_history(self.folder)

    def update(self, pulls: Sequence[PullCommits] = ()) -> None:
        """Fetch what is new. A shallow mirror gets only these pull requests, and any other gets all."""
        self._download.run(pulls)
        self.close()

    def delete(self) -> None:
        self.close()
        self._download.delete()

    def suspect_damage(self) -> None:
        """Have the next update check the whole mirror."""
        with suppress(OSError):
            (self.folder / RECEIPT).unlink()

    def close(self) -> None:
        """End the git processes that serve reads. The next read starts them again."""
        self._just_found = []
        for reader in (self._headers, self._contents, self._changes, self._differ, self._docs_differ):
            reader.close()

    def tip(self) -> str:
        if not self.exists:
            raise MirrorError(f"{self.source.repo} has not been downloaded yet.")
        if tip := self.resolve(f"refs/heads/{self.source.branch}"):
            return tip
        raise MirrorError(f"The mirror of {self.source.repo} has no branch {self.source.branch}.")

    def resolve(self, ref: str) -> str | None:
        """Return the commit that a branch, a tag or a whole or abbreviated id names. HEAD is the docs branch."""
        if not (len(ref) <= 255 and PLAIN_REF.fullmatch(ref) and self.exists):
            return None
        if ref in self._just_found:
            return ref
        name = f"refs/heads/{self.source.branch}" if ref == "HEAD" else ref
        found = self._headers.header(f"{name}^{{commit}}")
        self._just_found = [found.id, *self._just_found[:1]] if found else []
        return found.id if found else None

    def has(self, commits: Iterable[str]) -> set[str]:
        return {commit for commit in commits if self.resolve(commit)}

    def has_pull(self, pull: Thread) -> bool:
        """Return whether the mirror has all that it will get for a pull request's diff."""
        if not self.source.shallow:
            return bool(self.resolve(pull.base_sha) and self.resolve(pull.head_sha))
        refs = PullCommits(pull.number, pull.base_sha, pull.head_sha).refs
        return all(self.resolve(name) == commit for name, commit in refs.items())

    def files(self, commit: str) -> dict[str, str]:
        """Return the blob id of each path, which in a shallow mirror means each doc. Do not change the result."""
        if found := self.resolve(commit):
            return self._files(found)
        raise MirrorError(f"The mirror of {self.source.repo} has no commit {commit[:60]!r}.")

    def blob(self, commit: str, path: str) -> str | None:
        """Return the blob id of one file, or None if the commit or the file does not exist."""
        found = commit if OBJECT_ID.fullmatch(commit) else self.resolve(commit)
        if not found or not PLAIN_PATH.fullmatch(path):
            return self.files(commit).get(path) if self.resolve(commit) else None
        header = self._headers.header(f"{found}:{path}")
        return header.id if header and header.kind == "blob" else None

    def read(self, blob_id: str) -> str:
        """Return an object's text, with LF and no BOM. It is empty if binary, huge, or not in a shallow mirror."""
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
        """Return a file's text at a commit, as `read` does. It is empty if there is no such file."""
        blob = self.blob(commit, path)
        return self.read(blob) if blob else ""

    def diff(self, base: str, head: str) -> Diff | None:
        """Return what `head` changes since it left `base`; None if either is missing, or they are unrelated."""
        if not ((old := self.resolve(base)) and (new := self.resolve(head))):
            return None
        fork = old if self._leads_straight_to(new, old) else self.git.ask("merge-base", old, new)
        return Diff(base=fork, files=self._compare(fork, new)) if fork else None

    def _compare(self, old: str, new: str) -> tuple[FileDiff, ...]:
        """Return the changed files. If a shallow mirror lacks one of their blobs, only the docs get hunks."""
        if self.source.shallow:
            changes = parse_changes(self._changes.answer(f"{new} {old}", MAX_OUTPUT_BYTES))
            if not all(map(self._headers.header, blobs_of(changes))):
                return self._docs_differ.files(old, new, changes)
        return self._differ.files(old, new)

    def _leads_straight_to(self, commit: str, ancestor: str) -> bool:
        """Return whether `ancestor` is a few commits below `commit`. That is usual, and saves starting a git."""
        reached = [commit]
        for current in islice(reached, MAX_QUICK_WALK_COMMITS):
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
        """Return what differs between two versions of a file, white space aside."""
        if not (OBJECT_ID.fullmatch(old_blob) and OBJECT_ID.fullmatch(new_blob)):
            raise MirrorError("A blob id has 40 hexadecimal digits.")
        return parse_hunks(self.git.text("diff", "-U0", "-w", old_blob, new_blob) + "\n")
