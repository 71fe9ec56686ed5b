"""Find where a passage is at another commit."""

from collections.abc import Sequence
from dataclasses import replace

from triage.doctree import Docs
from triage.git.history import follow
from triage.records import Hunk, Location


def follow_passage(place: Location, docs: Docs, commit: str) -> Location | None:
    """Return the passage as it stands at the commit, or None if it has been deleted.

    It is returned unchanged if the mirror does not have its own commit.
    """
    mirror = docs.mirror
    if not (mirror and place.commit and place.start_line and place.end_line):
        return place
    old_blob = mirror.blob(place.commit, place.path)
    if not old_blob:
        return place
    old_text = mirror.read(old_blob).removesuffix("\n")
    text = "\n".join(old_text.split("\n")[place.start_line - 1 : place.end_line])
    for path in follow(mirror, place.path, commit):
        new_blob, document = mirror.blob(commit, path), docs.document(commit, path)
        if not new_blob or not document:
            continue
        if text.strip() and old_text.count(text) == document.text.count(text) == 1:  # a diff does not show moves
            start = document.text.count("\n", 0, document.text.index(text)) + 1
            end = start + text.count("\n")
        else:
            hunks = mirror.hunks(old_blob, new_blob)
            start = _lines_above(place.start_line - 1, hunks, count_insertion=True) + 1
            end = _lines_above(place.end_line, hunks, count_insertion=False)
        if start <= end and document.lines(start, end).strip():
            return replace(place, commit=commit, path=path, start_line=start, end_line=end)
    return None


def _lines_above(old_count: int, hunks: Sequence[Hunk], count_insertion: bool) -> int:
    """Return how many lines a change leaves above the point that had `old_count` lines above it.

    `count_insertion` says whether lines that were inserted at that very point are above it.
    """
    shift = 0
    for hunk in hunks:
        above_hunk = hunk.old_start - 1 if hunk.removed else hunk.old_start
        if old_count < above_hunk or (old_count == above_hunk and not count_insertion):
            break
        if old_count < above_hunk + len(hunk.removed):
            return above_hunk + shift + min(old_count - above_hunk, len(hunk.added))
        shift += len(hunk.added) - len(hunk.removed)
    return old_count + shift
