"""Tell whether a pull request still applies, as `git merge-tree` does, and if not, where and since when."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from triage.diff.records import Applies, Cause, ComparedFile, Conflict
from triage.doctree.document import Document
from triage.git.commits import LANDED_PULL
from triage.git.history import follow
from triage.git.merges import CannotMerge, Merger, merging
from triage.git.mirror import Mirror

MAX_EXPLAINED_FILES = 6  # further conflicts are only named
MAX_NAMED_FILES = 100
MAX_BRANCH_DEPTH = 3  # of merged branches, in which the pull request behind a conflict is sought
ANCESTOR, OURS, THEIRS = 1, 2, 3
_CONFLICT = re.compile(r"^<{7} [^\n]*+\n(.*?)^={7}\n.*?^>{7} [^\n]*+\n", re.MULTILINE | re.DOTALL)


class TrialMerge(NamedTuple):
    applies: Applies
    conflicts: Sequence[Conflict] = ()
    applied_in: str | None = None  # the commit that made the same change


def try_merge(
    mirror: Mirror, files: Sequence[ComparedFile], head: str, tip: str, causes: Mapping[str, Cause]
) -> TrialMerge:
    """`causes` are those already known, by path, which saves seeking them. Raises CannotMerge, or MirrorError."""
    with merging(mirror, head) as merger:
        conflicts = merger.into(tip).conflicts
        if not conflicts and not merger.changes_nothing_in(tip):
            return TrialMerge(Applies.CLEAN)
        if not conflicts:
            changed = [file.path for file in files[:MAX_NAMED_FILES]]
            return TrialMerge(
                Applies.ALREADY_APPLIED, applied_in=merger.first_with_the_change(tip, changed) if files else None
            )
        paths = sorted(conflicts, key=lambda path: not mirror.source.is_doc(path))
        explained = [
            _explain(mirror, merger, files, tip, path, causes.get(path)) for path in paths[:MAX_EXPLAINED_FILES]
        ]
    named = [Conflict(path=path) for path in paths[MAX_EXPLAINED_FILES:MAX_NAMED_FILES]]
    return TrialMerge(Applies.CONFLICT, explained + named)


def _explain(
    mirror: Mirror, merger: Merger, files: Sequence[ComparedFile], tip: str, path: str, cause: Cause | None
) -> Conflict:
    versions = merger.into(tip).conflicts[path]
    has_markers = {OURS, THEIRS} <= versions and mirror.text(tip, path)
    with suppress(CannotMerge):  # an earlier commit may share no history with it
        cause = cause or _cause(mirror, merger, tip, _names_of(mirror, files, tip, path))
    return Conflict(
        path=path,
        sections=conflicting_sections(path, merger.merged_text(tip, path)) if has_markers else (),
        removed=ANCESTOR in versions and OURS not in versions,
        cause=cause,
    )


def conflicting_sections(path: str, merged: str) -> tuple[str, ...]:
    """The sections that conflicts lie in, as our side has them."""
    parts = _CONFLICT.split(merged)
    document, line, headings = Document(path, "".join(parts)), 1, list[str]()
    for agreed, ours in zip(parts[::2], parts[1::2], strict=False):
        line += agreed.count("\n")
        first = document.index_at(line if ours else line - 1)
        line += ours.count("\n")
        headings += (section.heading for section in document.outline[first : document.index_at(line - 1) + 1])
    return tuple(dict.fromkeys(headings))


def _names_of(mirror: Mirror, files: Sequence[ComparedFile], tip: str, path: str) -> list[str]:
    """A file's name today, and the one under which the pull request changes it."""
    if any(path == file.old_path for file in files):
        return [path]
    earlier = (file.old_path for file in files if mirror.source.is_doc(file.old_path))
    return [path, *(name for name in earlier if path in follow(mirror, name, tip))]


def _cause(mirror: Mirror, merger: Merger, tip: str, paths: list[str]) -> Cause | None:
    """The commit that brought a conflict. Where that merged a whole branch, the commit on the branch."""
    cause = None
    for _ in range(MAX_BRANCH_DEPTH):
        if not (commit := merger.first_conflict(tip, paths)):
            break
        subject = mirror.read(commit).partition("\n\n")[2].partition("\n")[0].strip()
        cause = Cause(commit=commit, subject=subject)
        branch = None if LANDED_PULL.search(subject) else mirror.git.ask("rev-parse", "-q", "--verify", f"{commit}^2")
        if not branch or not merger.into(branch).conflicts.keys() & set(paths):
            break
        tip = branch
    return cause
