"""Merge two commits as git would, without a work tree and without writing to the mirror."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from triage.git.command import Git, GitRefused, decode
from triage.git.integrity import keeping_pack_times
from triage.git.mirror import Mirror

CONFLICT_STATUS = 1
USAGE_STATUS = 129
GIT_TOO_OLD = "It takes git 2.38 or later to tell."
REFUSED = "The mirror lacks a file or the history that merging it needs."


class CannotMerge(Exception):
    """The message says why, for the user."""


@dataclass(frozen=True)
class MergeResult:
    tree: str
    conflicts: dict[str, set[int]]  # by path, the versions that it has: 1 the ancestor's, 2 ours, 3 theirs


class Merger:
    """Merges one head, "theirs", into any commit."""

    def __init__(self, git: Git, head: str) -> None:
        self._git, self._head = git, head
        self.into = cache(self._merge_into)

    def _merge_into(self, commit: str) -> MergeResult:
        arguments = ("merge-tree", "--write-tree", "-z", "--no-messages", commit, self._head)
        try:
            output = self._git.run(*arguments, also_fine=CONFLICT_STATUS)
        except GitRefused as error:
            too_old = error.status == USAGE_STATUS or "--write-tree" in str(error)
            raise CannotMerge(GIT_TOO_OLD if too_old else REFUSED) from error
        tree, *entries = decode(output).rstrip("\0").split("\0")
        if not tree:
            raise CannotMerge(REFUSED)
        conflicts: dict[str, set[int]] = {}
        for entry in entries:
            header, _, path = entry.partition("\t")
            conflicts.setdefault(path, set()).add(int(header[-1]))
        return MergeResult(tree, conflicts)

    def changes_nothing_in(self, commit: str) -> bool:
        result = self.into(commit)
        return not result.conflicts and result.tree == self._git.text("rev-parse", f"{commit}^{{tree}}")

    def merged_text(self, commit: str, path: str) -> str:
        """A file as the merge leaves it, with its conflict markers."""
        return decode(self._git.run("cat-file", "blob", f"{self.into(commit).tree}:{path}")).replace("\r\n", "\n")

    def first_conflict(self, tip: str, paths: Sequence[str]) -> str | None:
        """The commit since which a file, under any of these names, has been in conflict."""
        return self._first(tip, paths, lambda commit: not self.into(commit).conflicts.keys().isdisjoint(paths))

    def first_with_the_change(self, tip: str, paths: Sequence[str]) -> str | None:
        """The commit since which merging has changed nothing."""
        return self._first(tip, paths, self.changes_nothing_in)

    def _first(self, tip: str, paths: Sequence[str], holds: Callable[[str], bool]) -> str | None:
        """Bisect the commits on the tip's own line that change these paths."""
        since_the_fork = self._git.lines("rev-list", "--first-parent", tip, f"^{self._head}")
        if not since_the_fork:
            return None
        # Unless its parent is named as the limit, git takes a merge just after the fork for one that changes nothing.
        commits = self._git.lines(
            "rev-list", "--first-parent", "--reverse", tip, "--not", f"{since_the_fork[-1]}^@", "--", *paths
        )
        return next(iter(commits[bisect_left(commits, True, key=holds) :]), None)


@contextmanager
def merging(mirror: Mirror, head: str) -> Iterator[Merger]:
    """The trees and files that the merges make last until the block ends."""
    with TemporaryDirectory(prefix="doc-triage-merge-") as folder, keeping_pack_times(mirror.folder):
        objects = Path(folder)
        (objects / "info").mkdir()
        (objects / "info/alternates").write_bytes(bytes(mirror.git.folder / "objects"))
        yield Merger(Git(mirror.folder, objects=objects), head)
