"""A diff as the passages of the docs that it edits, each before and after."""

from collections.abc import Iterator
from itertools import islice

from triage.doctree import Docs
from triage.doctree.document import Document
from triage.records import Diff, EditedPassage, FileDiff, Hunk

MAX_PASSAGES = 300
MAX_GAP_LINES = 8  # between two hunks of one passage
CONTEXT_LINES = 3


def edited_passages(diff: Diff, docs: Docs) -> list[EditedPassage]:
    """Leave out those that were only wrapped anew."""
    is_doc = docs.source.is_doc
    files = [file for file in diff.files if file.hunks and (is_doc(file.file.path) or is_doc(file.old_path))]
    passages = islice((passage for file in files for passage in _in_file(file, diff.base, docs)), MAX_PASSAGES)
    return [passage for passage in passages if passage.before.split() != passage.after.split()]


def _in_file(file: FileDiff, base: str, docs: Docs) -> Iterator[EditedPassage]:
    document = docs.document(base, file.old_path) if base else None
    if document is None:  # a new file, or a diff from GitHub's API whose base no mirror has
        for hunk in file.hunks:
            yield EditedPassage(
                path=file.file.path, section="", before="\n".join(hunk.removed), after="\n".join(hunk.added)
            )
        return
    for run in _runs(file.hunks, document):
        start = max(_start(run[0]) - CONTEXT_LINES, 0)
        before = document.lines(start + 1, _end(run[-1]) + CONTEXT_LINES).split("\n")
        after = list(before)
        for hunk in reversed(run):
            after[_start(hunk) - start : _end(hunk) - start] = hunk.added
        section = _section(run[0], document)
        yield EditedPassage(path=file.file.path, section=section, before="\n".join(before), after="\n".join(after))


def _runs(hunks: tuple[Hunk, ...], document: Document) -> list[list[Hunk]]:
    """Group the hunks that are close to each other in one section."""
    runs: list[list[Hunk]] = []
    for hunk in hunks:
        last = runs[-1][-1] if runs else None
        if last and _start(hunk) - _end(last) <= MAX_GAP_LINES and _section(hunk, document) == _section(last, document):
            runs[-1].append(hunk)
        else:
            runs.append([hunk])
    return runs


def _section(hunk: Hunk, document: Document) -> str:
    return document.outline[document.index_at(hunk.old_start)].heading


def _start(hunk: Hunk) -> int:
    """Return how many of the old lines come before the hunk."""
    return hunk.old_start - bool(hunk.removed)


def _end(hunk: Hunk) -> int:
    return _start(hunk) + len(hunk.removed)
