"""Compare a pull request's files in a mirror."""

from collections.abc import Iterator
from dataclasses import dataclass

from triage.diff.compare import compare
from triage.diff.records import ChangedPassage, ComparedFile, TooLarge
from triage.doctree.document import Document
from triage.doctree.versions import Docs
from triage.git.mirror import Mirror
from triage.records import Diff, FileDiff

MAX_CHANGED_LINES = 40_000
MAX_FILES = 500


@dataclass(frozen=True, kw_only=True)
class Comparison:
    files: list[ComparedFile]
    passages: list[ChangedPassage]
    versions: dict[str, tuple[Document, Document]]  # of the compared files, by their new paths


def compare_pull(docs: Docs, mirror: Mirror, diff: Diff, head: str) -> Comparison:
    """Raises TooLarge, or MirrorError."""
    wanted = [change for change in diff.files if change.hunks or _is_doc(mirror, change)]
    if len(wanted) > MAX_FILES:
        raise TooLarge(f"It changes more than {MAX_FILES:,} files.")
    if sum(change.file.additions + change.file.deletions for change in wanted) > MAX_CHANGED_LINES:
        raise TooLarge(f"It changes more than {MAX_CHANGED_LINES:,} lines.")
    compared: dict[str, tuple[Document, Document]] = {}

    def versions() -> Iterator[tuple[Document, Document]]:
        for change in sorted(wanted, key=lambda change: not _is_doc(mirror, change)):
            old, new = docs.document(diff.base, change.old_path), docs.document(head, change.file.path)
            status = change.file.status
            # A picture or a submodule may have changed lines, but is text on neither side.
            if (old or new) and (change.hunks or ((old or status == "added") and (new or status == "removed"))):
                compared[change.file.path] = old or Document(change.old_path, ""), new or Document(change.file.path, "")
                yield compared[change.file.path]

    passages = compare(versions(), mirror.source.is_doc)
    files = [_file(mirror, change, head, change.file.path in compared) for change in diff.files]
    return Comparison(files=files, passages=passages, versions=compared)


def _file(mirror: Mirror, change: FileDiff, head: str, compared: bool) -> ComparedFile:
    path = change.file.path
    blob = "" if compared or mirror.source.shallow else mirror.blob(head, path) or ""
    return ComparedFile(path=path, old_path=change.old_path, status=change.file.status, compared=compared, blob=blob)


def _is_doc(mirror: Mirror, change: FileDiff) -> bool:
    return mirror.source.is_doc(change.file.path) or mirror.source.is_doc(change.old_path)
