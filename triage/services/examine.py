"""Put one thread through the classifier and the locator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.classify import Classifier, in_scope
from triage.doctree import Docs
from triage.doctree.mirror import Mirror
from triage.locate import locate
from triage.records import Diff, Label, Location, Thread
from triage.sources import Source


@dataclass(frozen=True)
class Findings:
    label: Label
    locations: list[Location]
    lacked_git: bool  # a mirror or a commit was missing, so that a later look may see more


def diff_of(thread: Thread, source: Source, docs: Sequence[Docs]) -> Diff | None:
    mirror = _own_mirror(source, docs)
    return mirror.diff(thread.base_sha, thread.head_sha) if mirror and thread.base_sha and thread.head_sha else None


def examine(
    thread: Thread,
    diff: Diff | None,
    source: Source,
    docs: Sequence[Docs],
    classifier: Classifier,
    ref: str | None = None,
) -> Findings:
    if diff and not thread.files:
        unread = tuple(part for part in thread.unread if part != "files")
        thread = replace(thread, files=tuple(changed.file for changed in diff.files), unread=unread)
    label = classifier.classify(thread, source, diff)
    if not in_scope(thread, source):
        return Findings(label, [], lacked_git=False)
    if thread.kind == "issue":
        lacked_git = not all(home.mirror for home in docs)
    else:
        could_have_diff = bool(source.docs) and not source.shallow
        lacked_git = could_have_diff and not diff and not has_commits(_own_mirror(source, docs), thread)
    return Findings(label, locate(thread, docs, diff=diff, ref=ref), lacked_git)


def has_commits(mirror: Mirror | None, pull: Thread) -> bool:
    return bool(mirror and mirror.resolve(pull.base_sha) and mirror.resolve(pull.head_sha))


def _own_mirror(source: Source, docs: Sequence[Docs]) -> Mirror | None:
    return next((home.mirror for home in docs if home.source == source), None)
