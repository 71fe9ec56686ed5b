"""Follow a page or a line of the docs through time."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import PurePosixPath
from threading import Lock
from weakref import WeakKeyDictionary

from rapidfuzz import fuzz, process

from triage import caches
from triage.git.command import decode
from triage.git.listing import list_doc_commits
from triage.git.mirror import Mirror

MAX_HEIRS = 3
MIN_INHERITED_SHARE = 0.15  # of a deleted page's phrases, for another page to count as its heir
MIN_PHRASES = 10
PHRASE_WORDS = 4
MIN_LINE_SIMILARITY = 85  # RapidFuzz's ratio
MIN_DISTINCT_LENGTH = 20  # shorter lines recur by chance
MAX_LOCAL_EDIT = 40  # lines; a longer change says little about where one of them went


@dataclass(frozen=True)
class Removal:
    blob: str  # the file's last version
    successor: str | None  # its new name, if the commit shows one


@dataclass
class _Log:
    """The removals that have been read so far, so that a new commit costs only its own history."""

    heads: set[str] = field(default_factory=set)
    removals: dict[str, dict[str, Removal]] = field(default_factory=dict)  # by commit, then by path
    lock: Lock = field(default_factory=Lock)


_logs: WeakKeyDictionary[Mirror, _Log] = WeakKeyDictionary()


def commit_at(mirror: Mirror, when: datetime) -> str | None:
    """Return the commit at which the docs branch stood at that time, or None if it did not exist yet."""
    before = f"--min-age={max(int(when.timestamp()), 0)}"
    return mirror.git.text("rev-list", "-1", "--first-parent", before, mirror.tip()) or None


def former_paths(mirror: Mirror, commit: str) -> set[str]:
    """Return the paths of docs that existed before `commit` and are gone at it."""
    found = mirror.resolve(commit)
    return set(_former_docs(mirror, found)) if found else set()


def follow(mirror: Mirror, path: str, commit: str) -> list[str]:
    """Return a page's paths at `commit`, best first: its own, its new one, or those of pages that took its text."""
    found = mirror.resolve(commit)
    return list(_follow(mirror, path, found)) if found else []


def carry(mirror: Mirror, path: str, line: int, from_commit: str, to_commit: str) -> tuple[str, int] | None:
    """Return a line's path and number at another commit. For a changed line, that is where the change stands."""
    old_blob = mirror.blob(from_commit, path)
    old_lines = mirror.read(old_blob).removesuffix("\n").split("\n") if old_blob else []
    if not old_blob or not 1 <= line <= len(old_lines):
        return None
    nearby = None
    for heir in follow(mirror, path, to_commit):
        new_blob = mirror.files(to_commit)[heir]
        moved, kept = _shift(mirror, old_blob, new_blob, line)
        if moved and kept:
            return heir, moved
        new_lines = mirror.read(new_blob).removesuffix("\n").split("\n")
        if found := _find_line(old_lines[line - 1], new_lines, near=moved or line):
            return heir, found
        if moved and not nearby:
            nearby = heir, min(moved, len(new_lines))
    return nearby


def _shift(mirror: Mirror, old_blob: str, new_blob: str, line: int) -> tuple[int | None, bool]:
    """Return the line's new number by the diff alone, and whether it is unchanged."""
    offset = 0
    for hunk in mirror.hunks(old_blob, new_blob) if old_blob != new_blob else ():
        first = hunk.old_start if hunk.removed else hunk.old_start + 1
        if line < first:
            break
        if line < first + len(hunk.removed):
            within = min(line - first, max(len(hunk.added) - 1, 0))
            return (first + offset + within if len(hunk.removed) <= MAX_LOCAL_EDIT else None), False
        offset += len(hunk.added) - len(hunk.removed)
    return line + offset, True


def _find_line(text: str, lines: list[str], near: int) -> int | None:
    if len(text.strip()) < MIN_DISTINCT_LENGTH:
        return None
    alike = process.extract(
        text, lines, scorer=fuzz.ratio, processor=str.strip, score_cutoff=MIN_LINE_SIMILARITY, limit=None
    )
    return min((index + 1 for _, _, index in alike), key=lambda number: abs(number - near), default=None)


@lru_cache(1024)
def _follow(mirror: Mirror, path: str, commit: str) -> tuple[str, ...]:
    files = mirror.files(commit)
    removals = {} if path in files else _removals(mirror, commit)
    seen = set()
    last = None
    while path not in files and path in removals and path not in seen:
        seen.add(path)
        last = removals[path]
        path = last.successor or path
    if path in files:
        return (path,)
    if last is None:
        return ()
    namesakes = [other for other in files if _stem(other) == _stem(path) and mirror.source.is_doc(other)]
    return _heirs(mirror, last.blob, commit) or (tuple(namesakes) if len(namesakes) == 1 else ())


def _heirs(mirror: Mirror, blob: str, commit: str) -> tuple[str, ...]:
    """Return the pages that hold much of a deleted page's text. Plain phrases survive a change of markup."""
    phrases = set(_phrases(mirror, blob))
    shared = {
        path: phrases.intersection(_phrases(mirror, other))
        for path, other in mirror.files(commit).items()
        if phrases and mirror.source.is_doc(path)
    }
    holders = Counter(phrase for found in shared.values() for phrase in found)
    boilerplate = {phrase for phrase, count in holders.items() if count > MAX_HEIRS}
    enough = max(MIN_INHERITED_SHARE * len(phrases - boilerplate), MIN_PHRASES)
    counts = Counter({path: len(found - boilerplate) for path, found in shared.items()})
    return tuple(path for path, count in counts.most_common(MAX_HEIRS) if count >= enough)


@caches.large
@lru_cache(2048)
def _words(mirror: Mirror, blob: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, re.findall(r"[^\W_]+", mirror.read(blob).lower())))


def _phrases(mirror: Mirror, blob: str) -> Iterator[tuple[str, ...]]:
    words = _words(mirror, blob)
    return zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False)


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.lower().replace("-", "_")


@caches.large
@lru_cache(8)
def _former_docs(mirror: Mirror, commit: str) -> frozenset[str]:
    return frozenset(filter(mirror.source.is_doc, _removals(mirror, commit).keys() - mirror.files(commit).keys()))


@caches.large
@lru_cache(8)
def _removals(mirror: Mirror, commit: str) -> dict[str, Removal]:
    """Return each path's latest removal before `commit`."""
    log = _logs.setdefault(mirror, _Log())
    with log.lock:
        log.removals |= _read_removals(mirror, commit, mirror.has(log.heads))
        log.heads.add(commit)
    latest: dict[str, Removal] = {}
    for ancestor in reversed(_commits(mirror, [commit])):
        latest |= log.removals.get(ancestor, {})
    return latest


def _commits(mirror: Mirror, revisions: list[str]) -> list[str]:
    """Return the commits that may have removed a file, children first."""
    if mirror.source.shallow:
        return list_doc_commits(mirror.git, mirror.source, revisions)
    return mirror.git.lines("rev-list", "--stdin", "--date-order", stdin=revisions)


def _read_removals(mirror: Mirror, commit: str, known: set[str]) -> dict[str, dict[str, Removal]]:
    commits = _commits(mirror, [commit, *(f"^{head}" for head in known)])
    command = ("diff-tree", "--stdin", "-r", "-z", "--raw", "-M", "-l1000", "--diff-filter=ADR")
    output = mirror.git.with_pathspec_magic().run(*command, "--", *mirror.pathspecs, stdin=commits)
    fields = iter(decode(output).split("\0"))
    changes: dict[str, list[tuple[str, str, str, str]]] = {}
    for header in fields:
        if not header.lstrip().startswith(":"):
            current = changes.setdefault(header, [])
            continue
        _, _, blob, _, status = header.split()
        path = next(fields)
        current.append((status[0], blob, path, next(fields) if status[0] == "R" else path))
    return {commit: dict(_pair_up(entries)) for commit, entries in changes.items()}


def _pair_up(changes: list[tuple[str, str, str, str]]) -> Iterator[tuple[str, Removal]]:
    """Yield each removed path with its successor: its new name, or an added file with the same stem."""
    added: dict[str, list[str]] = {}
    for status, _, path, _ in changes:
        if status == "A":
            added.setdefault(_stem(path), []).append(path)
    for status, blob, path, new_path in changes:
        if status == "R":
            yield path, Removal(blob, new_path)
        elif status == "D":
            namesakes = added.get(_stem(path), [])
            beside = [other for other in namesakes if PurePosixPath(other).parent == PurePosixPath(path).parent]
            fitting = beside or namesakes
            yield path, Removal(blob, fitting[0] if len(fitting) == 1 else None)
