"""Who wrote each line of a file, seeing through reflows and other mechanical commits.

`git blame --ignore-rev` takes 20 seconds on a 29,000-line specification. Replaying the branch's own patches takes one.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from triage import caches
from triage.git.command import Git
from triage.git.diffs import parse_hunks
from triage.git.mirror import Mirror
from triage.git.moved_lines import find_move
from triage.records import Hunk

MAX_MOVES = 5  # of one line, from file to file
MIN_SWEEP_HUNKS = 20
MIN_SWEEP_HUNKS_PER_WORD = 3  # a sweep changes many places and few distinct words
MIN_DISTINCT_LENGTH = 20  # shorter lines recur by chance
COMMITS_A_SNAPSHOT = 5
MAX_SNAPSHOTS = 1000
TAKES_A_NAME = re.compile(r"\n(?:rename|copy) from ")
FORMAT = "--format=%x00%x01%H %P%x00%an%x00%ae%x00%ct%x00%s%x00%b%x00"
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class LastChange:
    commit: str
    parents: tuple[str, ...]
    subject: str
    author: str
    email: str
    at: datetime


class _Origin(NamedTuple):
    change: LastChange
    path: str
    line: int  # in the file as that change left it
    text: str


Log = list[tuple[LastChange, str]]
_snapshots: dict[tuple[Mirror, str, str], list[_Origin | None]] = {}  # of a file's origins, by commit and path
caches.on_empty(_snapshots.clear)


def blame(mirror: Mirror, commit: str, path: str, start_line: int, end_line: int) -> list[LastChange]:
    """Return the commit that wrote each of these lines, leaving out blank ones."""
    found = mirror.resolve(commit) if mirror.has_history else None
    origins = _file_origins(mirror, found, path)[max(start_line, 1) - 1 : end_line] if found else []
    written = (_before_moves(mirror, origin) for origin in origins if origin and origin.text.strip())
    return [change for origin in written if origin and (change := _credit(mirror.folder, origin))]


def read_log(git: Git, *arguments: str) -> Log:
    """Return commits, each with its patch if one was asked for. A merge's subject is its pull request's title."""
    log = []
    for entry in git.text("log", FORMAT, *arguments).split("\0\1")[1:]:
        ids, author, email, seconds, subject, body, patch = entry.split("\0", 6)
        commit, *parents = ids.split()
        if subject.startswith("Merge pull request #") and body.strip():
            subject = f"{body.strip().splitlines()[0]} ({subject.split()[3]})"
        at = datetime.fromtimestamp(int(seconds), UTC)
        log.append((LastChange(commit, tuple(parents), subject, author, email, at), patch + "\n"))
    return log


def is_mechanical(hunks: tuple[Hunk, ...]) -> bool:
    """Return whether the hunks only reflow text, or swap the same few words or marks all over a file."""
    removed = " ".join(line for hunk in hunks for line in hunk.removed)
    added = " ".join(line for hunk in hunks for line in hunk.added)
    if len(hunks) < MIN_SWEEP_HUNKS:
        return removed.split() == added.split()
    before, after = (Counter(WORD.findall(text)) for text in (removed, added))
    return len(dict(before.items() ^ after.items())) * MIN_SWEEP_HUNKS_PER_WORD <= len(hunks)


def _file_origins(mirror: Mirror, commit: str, path: str) -> list[_Origin | None]:
    """Return the origin of each line of a file, or nothing if the file was once binary or huge."""
    length = _length(mirror, commit, path)
    origins = _origins(mirror, _last_touched(mirror.folder, commit, path), path) if length else []
    return origins if len(origins) == length else []


def _before_moves(mirror: Mirror, origin: _Origin | None) -> _Origin | None:
    """Follow a line back through the commits that only brought it over from another file."""
    for _ in range(MAX_MOVES):
        if origin is None or not origin.change.parents:
            break
        parent = origin.change.parents[0]
        move = find_move(mirror, parent, origin.change.commit, origin.path, origin.line)
        if move is None:
            break
        earlier = _file_origins(mirror, parent, move.path)
        origin = earlier[move.line - 1] if move.line and earlier else None
    return origin


@lru_cache(64)
def _length(mirror: Mirror, commit: str, path: str) -> int:
    text = mirror.text(commit, path)
    return text.removesuffix("\n").count("\n") + 1 if text else 0


@lru_cache(1024)
def _last_touched(folder: Path, commit: str, path: str) -> str:
    return Git(folder).text("rev-list", "-1", "--first-parent", commit, "--", path)


@caches.large
@lru_cache(64)
def _origins(mirror: Mirror, commit: str, path: str) -> list[_Origin | None]:
    """Return the origin of each line. `commit` is the file's own last one, so other commits keep the cache valid."""
    origins, log = _since_a_snapshot(mirror, commit, path) or ([], _patches(mirror, commit, path))
    for count, (change, patch) in enumerate(reversed(log), 1):
        named = re.search(r"^\+\+\+ b/([^\t\n]+)", patch, re.MULTILINE)
        _apply(origins, parse_hunks(patch), change, named[1] if named else path)
        if named and count % COMMITS_A_SNAPSHOT == 0:
            if len(_snapshots) >= MAX_SNAPSHOTS:
                _snapshots.clear()
            _snapshots[mirror, change.commit, named[1]] = origins.copy()
    return origins


def _since_a_snapshot(mirror: Mirror, commit: str, path: str) -> tuple[list[_Origin | None], Log] | None:
    """Return the origins at an earlier commit of the file, and its patches since then.

    Lines that came from another file are traced in many of its versions, and each would be replayed from the start.
    """
    if not any(name == path for _, _, name in _snapshots):
        return None
    for earlier in mirror.git.lines("rev-list", "--first-parent", commit, "--", path):
        if snapshot := _snapshots.get((mirror, earlier, path)):
            log = _patches(mirror, f"{earlier}..{commit}", path)
            return None if any(TAKES_A_NAME.search(patch) for _, patch in log) else (snapshot.copy(), log)
    return None


def _patches(mirror: Mirror, revisions: str, path: str) -> Log:
    follow = () if mirror.source.shallow else ("--follow",)  # it would compare a new file with blobs that we lack
    return read_log(mirror.git, "--first-parent", "-m", *follow, "-p", "-U0", revisions, "--", path)


def _apply(origins: list[_Origin | None], hunks: tuple[Hunk, ...], change: LastChange, path: str) -> None:
    starts = [hunk.old_start - bool(hunk.removed) for hunk in hunks]
    replaced = [origins[start : start + len(hunk.removed)] for start, hunk in zip(starts, hunks, strict=True)]
    moved = {
        line.strip(): origin
        for hunk, old in zip(hunks, replaced, strict=True)
        for line, origin in zip(hunk.removed, old, strict=False)
        if len(line.strip()) >= MIN_DISTINCT_LENGTH
    }
    sweep = is_mechanical(hunks)
    for start, hunk, old in reversed(list(zip(starts, hunks, replaced, strict=True))):
        if sweep or is_mechanical((hunk,)):
            new = [old[index * len(old) // len(hunk.added)] if old else None for index in range(len(hunk.added))]
        else:
            new = [_Origin(change, path, *numbered) for numbered in enumerate(hunk.added, hunk.new_start)]
        kept = [moved.get(line.strip(), origin) for line, origin in zip(hunk.added, new, strict=True)]
        origins[start : start + len(hunk.removed)] = kept


def _credit(folder: Path, origin: _Origin) -> LastChange | None:
    """Return the commit to credit with a line. For a merge, that is one of the commits that it brought."""
    merge = origin.change
    if len(merge.parents) < 2:
        return merge
    if sole := _sole_author(folder, merge):
        return sole
    line, written = " ".join(origin.text.split()), _written(folder, merge, origin.path)
    if not written and _is_import(folder, merge):
        return None
    exact = next((change for change, text in written if line in text), None)
    return exact or max(written, key=lambda pair: fuzz.partial_ratio(line, pair[1]), default=(merge, ""))[0]


@lru_cache(64)
def _is_import(folder: Path, merge: LastChange) -> bool:
    """Return whether a merge brought in another repository, as `git subtree add` does."""
    return Git(folder).ask("merge-base", *merge.parents[:2]) is None


@lru_cache(1024)
def _sole_author(folder: Path, merge: LastChange) -> LastChange | None:
    """Return the merge under the name of the person whose commits it brought, if that is one person."""
    log = read_log(Git(folder), "--no-merges", "--topo-order", f"{merge.parents[0]}..{merge.commit}")
    brought = [change for change, _ in log]
    if len({change.author for change in brought}) != 1:
        return None
    return replace(merge, author=brought[0].author, email=brought[0].email)


@caches.large
@lru_cache(256)
def _written(folder: Path, merge: LastChange, path: str) -> list[tuple[LastChange, str]]:
    """Return the text that each commit of a merged branch added, newest first."""
    log = read_log(Git(folder), "--no-merges", "-p", "-U0", f"{merge.parents[0]}..{merge.commit}", "--", path)
    patches = ((change, parse_hunks(patch)) for change, patch in log)
    return [
        (change, " ".join(word for hunk in hunks for line in hunk.added for word in line.split()))
        for change, hunks in patches
        if not is_mechanical(hunks)
    ]
