"""The steps of a thread's analysis: its diff, its label and its places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.classify import Classifier, in_scope
from triage.doctree import Docs
from triage.git.github_patches import diff_from_patches
from triage.git.mirror import Mirror
from triage.locate import locate
from triage.locate.issues import quoted_sentence
from triage.records import Diff, FilePatch, Label, Location, Thread
from triage.sources import Source


@dataclass(frozen=True)
class Findings:
    label: Label
    locations: list[Location]


def classify_and_locate(
    thread: Thread,
    diff: Diff | None,
    source: Source,
    docs: Sequence[Docs],
    classifier: Classifier,
    ref: str | None = None,
) -> Findings:
    """Classify and locate a thread that is not stored. Any error is the caller's to report."""
    thread = with_changed_files(thread, diff)
    places = locate(thread, docs, diff=diff, ref=ref) if in_scope(thread, source) else []
    return Findings(classifier.classify(thread, source, diff, quotes=quoted_sentence(thread, places)), places)


def diff_of(thread: Thread, source: Source, docs: Sequence[Docs], patches: Sequence[FilePatch] = ()) -> Diff | None:
    """Return a pull request's diff from the mirror, or else from the API's patches. None if neither has it."""
    mirror = own_mirror(source, docs)
    diff = mirror.diff(thread.base_sha, thread.head_sha) if mirror and thread.base_sha and thread.head_sha else None
    return diff_from_patches(patches, thread.base_sha, source, mirror) if patches and not diff else diff


def with_changed_files(thread: Thread, diff: Diff | None) -> Thread:
    """Return the thread with the diff's files, if GitHub has not listed any."""
    if thread.files or not diff:
        return thread
    unread = tuple(part for part in thread.unread if part != "files")
    return replace(thread, files=tuple(changed.file for changed in diff.files), unread=unread)


def lacks_git(thread: Thread, source: Source, docs: Sequence[Docs]) -> bool:
    """Return whether a mirror or a commit is missing, so that a later analysis may find more."""
    if not in_scope(thread, source):
        return False
    if thread.kind == "issue":
        return not all(home.mirror for home in docs)
    mirror = own_mirror(source, docs)
    return bool(source.docs) and not (mirror and mirror.has_pull(thread))


def own_mirror(source: Source, docs: Sequence[Docs]) -> Mirror | None:
    return next((home.mirror for home in docs if home.source.repo == source.repo), None)
