"""Gathers every clue of a thread."""

from triage.classify.clues import FACTS, Clue, Clues
from triage.classify.edits import edit_clues
from triage.classify.files import file_clues
from triage.classify.text import read
from triage.classify.wording import wording_clues
from triage.records import Diff, Thread
from triage.sources import Source

FEATURES_VERSION = 1  # raise it, and run `train`, when a clue changes


def gather(thread: Thread, source: Source, diff: Diff | None = None) -> Clues:
    parts = [wording_clues(read(thread.title, thread.body), source)]
    if files := thread.files or [change.file for change in (diff.files if diff else ())]:
        parts.append(file_clues(files, source))
    if diff and diff.files:
        parts.append(edit_clues(diff, source))
    setting = [Clue(f"is {thread.kind}", "")]
    if source.docs_only:
        setting.append(Clue("docs only", "the repository holds only documentation", 2))
    clues = {FACTS: setting}
    for part in parts:
        for group, some in part.items():
            clues.setdefault(group, []).extend(some)
    return clues
