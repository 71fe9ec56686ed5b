"""Turn git's patches into records."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import TypeVar

from triage.git.batch import Batch
from triage.git.command import Git, TooMuchOutput, decode
from triage.git.listing import ChangedBlobs
from triage.records import ChangedFile, FileDiff, Hunk

MAX_FILES = 3_000  # as on GitHub
MAX_BYTES = 16_000_000
MAX_DOCS_OF_A_HUGE_CHANGE = 200
MAX_DOC_LINES = 40_000  # changed lines kept of one change's docs
MAX_OTHER_LINES = 2_000  # and of its other files,
MAX_OTHER_LINES_PER_FILE = 400  # each of which may have this many
STATUSES = {"A": "added", "D": "removed", "R": "renamed"}
DIFF = ("diff-tree", "-r", "-z", "--raw", "-M", "-l200")
HUNK = re.compile(r"\n@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*")
NO_NEWLINE = re.compile(r"\n\\ .*")
Patch = TypeVar("Patch")


class Differ:
    """Compares commits. Given pathspecs, it reads no blob outside of them."""

    def __init__(self, git: Git, is_doc: Callable[[str], bool], pathspecs: Sequence[str] = ()) -> None:
        self._git, self._is_doc, self._pathspecs = git.with_pathspec_magic(), is_doc, pathspecs
        self._batch = Batch(self._git, *DIFF, "-p", "-U0", "--stdin", "--no-commit-id", "--", *pathspecs)
        self.close = self._batch.close

    def files(self, old: str, new: str, changes: Sequence[ChangedBlobs] = ()) -> tuple[FileDiff, ...]:
        """Return what differs between two whole commit ids, by path. `changes` outside the pathspecs get no lines."""
        try:
            patches = list(_split(self._batch.answer(f"{new} {old}", MAX_BYTES)))
        except TooMuchOutput:
            patches = self._docs_patches_only(old, new)
        compared = {path for diff, _ in patches for path in (diff.old_path, diff.file.path)}
        patches += [(_without_lines(change), b"") for change in changes if change.path not in compared]
        return limit_diff(starmap(_count_lines, patches), self._is_doc, lambda body: parse_hunks(decode(body)))

    def _docs_patches_only(self, old: str, new: str) -> list[tuple[FileDiff, bytes]]:
        listed = [diff for diff, _ in _split(self._git.run(*DIFF, old, new, "--", *self._pathspecs))]
        docs = [diff for diff in listed if self._is_doc(diff.file.path)][:MAX_DOCS_OF_A_HUGE_CHANGE]
        paths = sorted({f":(literal){path}" for diff in docs for path in (diff.old_path, diff.file.path)})
        try:
            output = self._git.run(*DIFF, "-p", "-U0", old, new, "--", *paths, most=MAX_BYTES) if paths else b""
        except TooMuchOutput:
            output = b""
        patches = dict(_split(output))
        return [(diff, patches.get(diff, b"")) for diff in listed]


def _without_lines(change: ChangedBlobs) -> FileDiff:
    status = "modified"
    if bool(change.old) != bool(change.new):
        status = "added" if change.new else "removed"
    return FileDiff(file=ChangedFile(path=change.path, status=status), old_path=change.path)


def limit_diff(
    patches: Iterable[tuple[FileDiff, Patch]],
    is_doc: Callable[[str], bool],
    parse: Callable[[Patch], tuple[Hunk, ...]],
) -> tuple[FileDiff, ...]:
    """Return the files by path, with hunks for those that fit the limits. Docs are the last to go."""
    marked = [(is_doc(diff.file.path) or is_doc(diff.old_path), diff, patch) for diff, patch in patches]
    marked.sort(key=lambda entry: not entry[0])
    lines_left = {True: MAX_DOC_LINES, False: MAX_OTHER_LINES}
    files = []
    for in_docs, diff, patch in marked[:MAX_FILES]:
        size = diff.file.additions + diff.file.deletions
        if size <= lines_left[in_docs] and (in_docs or size <= MAX_OTHER_LINES_PER_FILE):
            lines_left[in_docs] -= size
            diff = replace(diff, hunks=parse(patch))
        files.append(diff)
    return tuple(sorted(files, key=lambda diff: diff.file.path))


def _count_lines(diff: FileDiff, patch: bytes) -> tuple[FileDiff, bytes]:
    """Return the file with its counts of changed lines, and the patch without its header."""
    start = patch.find(b"\n@@ ")
    body = patch[start:] if start >= 0 else b""
    file = replace(diff.file, additions=body.count(b"\n+"), deletions=body.count(b"\n-"))
    return replace(diff, file=file), body


def parse_hunks(patch: str) -> tuple[Hunk, ...]:
    """Return the hunks of one file's patch, which was made without context lines."""
    hunks = []
    clean = NO_NEWLINE.sub("", patch.replace("\r\n", "\n").replace("\0", "").replace("\ufeff", ""))
    _, *parts = HUNK.split(clean.rstrip("\n"))
    for old_start, new_start, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        old, *added = body.split("\n+")
        removed = old.split("\n-")[1:]
        hunks.append(
            Hunk(old_start=int(old_start), new_start=int(new_start), removed=tuple(removed), added=tuple(added))
        )
    return tuple(hunks)


def _split(output: bytes) -> Iterator[tuple[FileDiff, bytes]]:
    """Pair the raw listing with the patches that follow it in the same order, so that no quoted path is parsed."""
    listing, _, text = output.partition(b"\0\0")
    fields = iter(decode(listing).rstrip("\0").split("\0") if listing else ())
    patches = iter(text.split(b"\ndiff --git "))
    for header in fields:
        old_mode, _, old_blob, _, status = header.split()[-5:]
        letter, is_file = status[0], old_mode.startswith((":10", ":12"))  # and neither new nor a submodule
        old_path = next(fields)
        path = next(fields) if letter == "R" else old_path
        if letter == "T":  # a file that became a link has two patches: its removal and the addition
            next(patches, b"")
        file = ChangedFile(path=path, status=STATUSES.get(letter, "modified"))
        yield FileDiff(file=file, old_path=old_path, old_blob=old_blob if is_file else ""), next(patches, b"") + b"\n"
