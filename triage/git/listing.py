"""List files, changes and commits from trees alone, which works in a mirror that lacks most blobs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from triage.git.command import Git, decode

if TYPE_CHECKING:  # lint lists files, and would wait for the sources' models
    from triage.sources import Source

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
RAW_DIFF = ("diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-commit-id")
NOT_A_BLOB = ("000000", "160000")  # the modes of an absent file and of a submodule
WILDCARD = re.compile(r"[*?\[\\]")


class ChangedBlobs(NamedTuple):
    path: str
    old: str  # empty for an added file. In a merge, the first parent's
    new: str  # empty for a removed file


def doc_pathspecs(source: "Source") -> list[str]:
    """Return git pathspecs that match the source's docs, and also what its `!` patterns exclude."""
    pathspecs = []
    for pattern in _anchored_patterns(source):
        folder_only = pattern.endswith("/")
        pathspecs += [f"{pattern}**"] if folder_only else [pattern, f"{pattern}/**"]
    return [f":(glob){pathspec}" for pathspec in pathspecs]


def doc_folders(source: "Source") -> list[str]:
    """Return the fewest plain paths that hold all the docs, or none if that takes the root."""
    paths = set()
    for pattern in _anchored_patterns(source):
        wildcard = WILDCARD.search(pattern)
        paths.add(pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern.rstrip("/"))
    if "" in paths:
        return []
    return sorted(path for path in paths if not any(path.startswith(f"{other}/") for other in paths))


def _anchored_patterns(source: "Source") -> Iterator[str]:
    """Yield the docs' patterns from the root. As in .gitignore, one without an inner slash matches at any depth."""
    for pattern in source.docs:
        if not pattern.startswith(("!", "#")):
            yield pattern.lstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern}"


def list_files(git: Git, commit: str, pathspecs: Sequence[str] = ()) -> dict[str, str]:
    """Return the blob id of every file and link at a commit. A submodule has none."""
    return {change.path: change.new for change in list_changes(git, EMPTY_TREE, commit, pathspecs) if change.new}


def list_changes(git: Git, old: str, new: str, pathspecs: Sequence[str] = ()) -> list[ChangedBlobs]:
    return parse_changes(git.with_pathspec_magic().run(*RAW_DIFF, old, new, "--", *pathspecs))


def list_doc_commits(git: Git, source: "Source", revisions: Iterable[str]) -> list[str]:
    """Return the commits that change something in the docs' folders, children first.

    For one plain folder git answers from the commit graph's Bloom filters, while a glob makes it open every tree.
    """
    return git.lines(
        "rev-list", "--stdin", "--date-order", "--full-history", "--", *doc_folders(source), stdin=revisions
    )


def list_doc_changes(git: Git, source: "Source", revisions: Iterable[str]) -> list[ChangedBlobs]:
    """Return every change to a doc in these revisions. A merge counts where it differs from all of its parents."""
    command = (*RAW_DIFF, "--stdin", "--root", "-c", "--", *doc_pathspecs(source))
    return parse_changes(git.with_pathspec_magic().run(*command, stdin=list_doc_commits(git, source, revisions)))


def parse_changes(output: bytes) -> list[ChangedBlobs]:
    """Parse the output of RAW_DIFF. Each header has a mode for each side, then an id for each, then a status."""
    fields = decode(output).split("\0")
    changes = []
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        *columns, _ = header.lstrip(":").split(" ")
        modes, ids = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        blobs = ["" if mode in NOT_A_BLOB else blob for mode, blob in zip(modes, ids, strict=True)]
        changes.append(ChangedBlobs(path, blobs[0], blobs[-1]))
    return changes


def blobs_of(changes: Iterable[ChangedBlobs]) -> list[str]:
    """Return the blobs on both sides of the changes, each once, with the versions of a file in a row."""
    by_path = sorted(changes, key=lambda change: change.path)
    return list(dict.fromkeys(blob for change in by_path for blob in (change.new, change.old) if blob))


def find_missing(git: Git, object_ids: Iterable[str]) -> list[str]:
    answers = git.lines("cat-file", "--batch-check=%(objectname)", "--buffer", stdin=object_ids)
    return [answer.split()[0] for answer in answers if answer.endswith(" missing")]
