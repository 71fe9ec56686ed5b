"""A pull request's places are the sections that its diff touches, as they were before it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from triage.doctree import Docs, DocSection
from triage.doctree.document import CODE, PLAIN_TEXT, Document
from triage.doctree.index import MAX_PASSAGE_LENGTH
from triage.records import ChangedFile, Diff, FileDiff, Location, Thread

MAX_PASSAGES = 40  # files beyond these are still named
CONTEXT = 10
VERBS = {"added": "adds", "removed": "removes", "renamed": "moves a page to"}


class Touch(NamedTuple):
    line: int
    removed: bool  # else text is added after the line
    added: int = 0


def locate_pull(thread: Thread, docs: Docs, diff: Diff | None) -> list[Location]:
    source = docs.source
    changes = {file.path: FileDiff(file=file, old_path=file.path) for file in thread.files}
    changes |= {change.file.path: change for change in diff.files} if diff else {}
    touched = [change for path, change in changes.items() if source.is_doc(path) or source.is_doc(change.old_path)]
    touched.sort(key=lambda change: -change.file.additions - change.file.deletions)
    found: list[Location] = []
    share = max(MAX_PASSAGES // max(len(touched), 1), 1)
    for change in touched:
        passages = _passages(change, docs, diff.base, share) if diff and len(found) < MAX_PASSAGES else []
        found += passages
        if not passages or change.old_path != change.file.path:
            found.append(Location(repo=source.repo, path=change.file.path, reason=_file_reason(change.file)))
    return found


def _file_reason(file: ChangedFile) -> str:
    return f"{VERBS.get(file.status, 'changes')} this file"


def _passages(change: FileDiff, docs: Docs, base: str, most: int) -> list[Location]:
    edited = change.hunks and change.file.status not in ("added", "removed")
    document = docs.document(base, change.old_path, change.old_blob) if edited else None
    if document is None:
        return []
    tip = docs.tree() if document.parser in (CODE, PLAIN_TEXT) else None  # it knows who includes this file
    runs = sorted(
        _touched_runs(change, document), key=lambda run: -sum(touch.removed + touch.added for touch in run[1])
    )
    found: list[Location] = []
    for section, touches in runs[:most]:
        start, end = _extent(section, touches[0].line, touches[-1].line)
        named = tip.adopted(section) if tip else section
        more = f", and {len(runs) - most} more passages of this file" if len(runs) > most and not found else ""
        found.append(
            Location(
                repo=docs.source.repo,
                path=change.old_path,
                commit=base,
                section=named.heading,
                anchor=next(iter(named.anchors), None),
                start_line=start,
                end_line=end,
                reason=_reason(touches) + more,
                quotes=_changed_text(document, section, touches),
            )
        )
    return found


def _touched_runs(change: FileDiff, document: Document) -> Iterator[tuple[DocSection, list[Touch]]]:
    """Yield the touched lines by section, in runs that fit a passage."""
    by_section: dict[int, list[list[Touch]]] = defaultdict(list)
    for hunk in change.hunks:
        lines = range(hunk.old_start, hunk.old_start + max(len(hunk.removed), 1))
        for line in lines:
            added = len(hunk.added) if line == hunk.old_start else 0
            touch = Touch(min(max(line, 1), document.length), bool(hunk.removed), added)
            runs = by_section[document.index_at(touch.line)]
            if not runs or touch.line - runs[-1][0].line >= MAX_PASSAGE_LENGTH:
                runs.append([])
            runs[-1].append(touch)
    return ((document.outline[index], run) for index, runs in by_section.items() for run in runs)


def _extent(section: DocSection, first: int, last: int) -> tuple[int, int]:
    if section.end_line - section.start_line < MAX_PASSAGE_LENGTH:
        return section.start_line, section.end_line
    context = min(CONTEXT, (MAX_PASSAGE_LENGTH - 1 - (last - first)) // 2)
    return max(first - context, section.start_line), min(last + context, section.end_line)


def _reason(touches: list[Touch]) -> str:
    changed = [touch.line for touch in touches if touch.removed]
    if not changed:
        added = sum(touch.added for touch in touches)
        return f"adds {added} line{'s' * (added != 1)} here"
    if len(changed) == 1:
        return f"changes line {changed[0]}"
    return f"changes {len(changed)} lines between {changed[0]} and {changed[-1]}"


def _changed_text(document: Document, section: DocSection, touches: list[Touch]) -> tuple[str, ...]:
    """Return the text of each changed line, by which it is known at any base commit.

    A line that recurs in its section comes with the two lines above it.
    """
    own = document.lines(section.start_line, section.end_line).split("\n")
    repeats = Counter(map(str.strip, own))
    found = []
    for touch in touches:
        at = touch.line - section.start_line
        text = own[at].strip()
        if touch.removed and any(map(str.isalnum, text)):
            lone = repeats[text] == 1 or not at
            found.append(text if lone else "\n".join(own[max(at - 2, 0) : at + 1]).strip())
    return tuple(dict.fromkeys(found))
