"""Recognise a change where no commit id or message gives it away: by an equal patch, or by the lines that it left."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from triage import caches
from triage.git.mirror import Mirror
from triage.records import Diff

TELLING_LINE = 12  # shorter lines recur by chance
HELD_SHARE = 0.8
MAX_FILES = 10
MAX_LINES = 30  # of each file: enough to tell


@dataclass(frozen=True)
class Footprint:
    patch: str  # equal for equal changes to the docs, whatever their line numbers and white space; empty for none
    edited: tuple[str, ...]  # the docs that were there before
    added: Mapping[str, tuple[str, ...]]  # by path, the lines that are new to the file
    removed: Mapping[str, tuple[str, ...]]  # and those that are gone from it

    def is_in(self, mirror: Mirror, commit: str) -> bool:
        """Return whether the docs at that commit have the new lines."""
        return _share(mirror, commit, self.added) >= HELD_SHARE

    def is_undone_in(self, mirror: Mirror, commit: str) -> bool:
        """Return whether the docs at that commit have the old lines."""
        return _share(mirror, commit, self.removed) > 1 - HELD_SHARE


@caches.large
@lru_cache(8192)
def footprint(mirror: Mirror, base: str, head: str) -> Footprint | None:
    diff = mirror.diff(base, head)
    return _footprint(mirror, diff, head) if diff else None


def _footprint(mirror: Mirror, diff: Diff, head: str) -> Footprint:
    docs = [file for file in diff.files if mirror.source.is_doc(file.file.path)]
    patch, added, removed = [], {}, {}
    for index, file in enumerate(docs):
        old = [line for hunk in file.hunks for line in hunk.removed]
        new = [line for hunk in file.hunks for line in hunk.added]
        if file.hunks:
            patch.append((file.file.path, "".join("".join(old).split()), "".join("".join(new).split())))
        if index < MAX_FILES and file.hunks:
            added[file.file.path] = _lines_absent_from(new, mirror, diff.base, file.old_path)
            if not added[file.file.path]:
                removed[file.old_path] = _lines_absent_from(old, mirror, head, file.file.path)
    digest = hashlib.sha256(repr(patch).encode()).hexdigest() if any(old != new for _, old, new in patch) else ""
    return Footprint(
        patch=digest,
        edited=tuple(file.old_path for file in docs if file.file.status != "added"),
        added={path: lines for path, lines in added.items() if lines},
        removed={path: lines for path, lines in removed.items() if lines},
    )


def _share(mirror: Mirror, commit: str, wanted: Mapping[str, tuple[str, ...]]) -> float:
    texts = ((mirror.text(commit, _path_at(mirror, commit, path)), lines) for path, lines in wanted.items())
    return sum(line in text for text, lines in texts for line in lines) / max(sum(map(len, wanted.values())), 1)


def _path_at(mirror: Mirror, commit: str, path: str) -> str:
    """Return the path if the commit has it, or else that of the one doc file with the same name."""
    if mirror.blob(commit, path):
        return path
    namesakes = _by_stem(mirror, commit).get(PurePosixPath(path).stem, [])
    return namesakes[0] if len(namesakes) == 1 else path


@caches.large
@lru_cache(128)
def _by_stem(mirror: Mirror, commit: str) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path in filter(mirror.source.is_doc, mirror.files(commit)):
        paths.setdefault(PurePosixPath(path).stem, []).append(path)
    return paths


def _lines_absent_from(lines: list[str], mirror: Mirror, commit: str, path: str) -> tuple[str, ...]:
    """Return a sample of the longer lines that the file does not have."""
    telling = [line for line in dict.fromkeys(map(str.strip, lines)) if len(line) >= TELLING_LINE]
    text = mirror.text(commit, path) if telling else ""
    return tuple(line for line in telling[:: len(telling) // MAX_LINES + 1] if line not in text)
