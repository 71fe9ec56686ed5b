"""Build a diff from the patches that GitHub's API gives, for a pull request whose commits no mirror has."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from triage.git.diffs import limit_diff
from triage.git.mirror import Mirror
from triage.records import Diff, FileDiff, FilePatch, Hunk
from triage.sources import Source

HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(,0)?(?:,\d+)? \+(\d{1,9})(,0)?(?:,\d+)? @@")
MAX_KEPT_CHARACTERS = 500_000


class _PatchLine(NamedTuple):
    sign: str  # "+", "-", or a space for context
    text: str
    old_number: int  # of this line, or of the next one that the old file has
    new_number: int


def worth_keeping(patches: Iterable[FilePatch], source: Source) -> list[FilePatch]:
    """Return the files, with as many patches as may be stored, docs first. Without any patch, return nothing."""
    kept, room = [], MAX_KEPT_CHARACTERS
    for each in sorted(patches, key=lambda each: not (source.is_doc(each.file.path) or source.is_doc(each.old_path))):
        kept.append(each if len(each.patch) <= room else replace(each, patch=""))
        room -= len(kept[-1].patch)
    return kept if room < MAX_KEPT_CHARACTERS else []


def diff_from_patches(patches: Iterable[FilePatch], base: str, source: Source, mirror: Mirror | None) -> Diff:
    """Return the diff, within the same limits as one from git.

    The patches count lines from the merge base, which the API does not name. The diff's `base` is therefore empty
    unless the mirror shows that the docs at the given commit have the patches' old lines in those very places.
    """
    pairs = [(FileDiff(file=each.file, old_path=each.old_path), each.patch) for each in patches]
    docs = [(diff.old_path, patch) for diff, patch in pairs if source.is_doc(diff.old_path)]
    commit = mirror.resolve(base) if mirror else None
    fits = mirror and commit and all(_fits(patch, mirror.text(commit, path)) for path, patch in docs)
    return Diff(base=commit if commit and fits else "", files=limit_diff(pairs, source.is_doc, parse_patch))


def parse_patch(patch: str) -> tuple[Hunk, ...]:
    """Return the runs of changed lines in one file's unified diff, which may have any amount of context."""
    hunks = []
    for is_change, group in groupby(_read_lines(patch), key=lambda line: line is not None and line.sign != " "):
        if not is_change:
            continue
        lines = [line for line in group if line]
        removed = tuple(line.text for line in lines if line.sign == "-")
        added = tuple(line.text for line in lines if line.sign == "+")
        # A side without lines is numbered by the line before it.
        old_start = lines[0].old_number if removed else lines[0].old_number - 1
        new_start = lines[0].new_number if added else lines[0].new_number - 1
        hunks.append(Hunk(old_start=old_start, new_start=new_start, removed=removed, added=added))
    return tuple(hunks)


def _fits(patch: str, old_text: str) -> bool:
    old_lines = dict(enumerate(old_text.split("\n"), 1))
    return all(old_lines.get(line.old_number) == line.text for line in _read_lines(patch) if line and line.sign != "+")


def _read_lines(patch: str) -> Iterator[_PatchLine | None]:
    """Yield the lines of a patch's hunks, and None where a hunk begins."""
    old_number = new_number = 0
    for row in patch.replace("\0", "").replace("\ufeff", "").split("\n"):
        sign, text = row[:1], row[1:].removesuffix("\r")
        if header := HUNK_HEADER.match(row):
            old_number = int(header[1]) + bool(header[2])
            new_number = int(header[3]) + bool(header[4])
            yield None
        elif old_number and sign in ("+", "-", " "):
            yield _PatchLine(sign, text, old_number, new_number)
            old_number += sign != "+"
            new_number += sign != "-"
