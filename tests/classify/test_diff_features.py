import pytest

from triage.classify.diff_features import edit_clues
from triage.classify.feature_types import FACTS
from triage.records import ChangedFile, Diff, FileDiff, Hunk
from triage.sources import load_sources

HIP = load_sources()["ROCm/hip"]


def described(old, new):
    hunk = Hunk(old_start=1, new_start=1, removed=tuple(old.splitlines()), added=tuple(new.splitlines()))
    change = FileDiff(file=ChangedFile(path="docs/a.md"), old_path="docs/a.md", hunks=(hunk,))
    clues = edit_clues(Diff(base="", files=(change,)), HIP)[FACTS]
    return [clue.says for clue in clues if clue.name.startswith("edit ")]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("one two\nthree", "one\ntwo three", "changes spacing or line breaks"),
        ("call it now", "call it now;", "changes punctuation or markup (“;”)"),
        ("at most 32 lanes", "at most 64 lanes", "changes a number (“32” to “64”)"),
        ("use hipMaloc here", "use hipMalloc here", "respells a name (“hipMaloc” to “hipMalloc”)"),
        ("use hipMalloc here", "use hipHostAlloc here", "replaces a name (“hipMalloc” to “hipHostAlloc”)"),
        ("it may block", "it must block", "changes a rule's wording (“may” to “must”)"),
        ("wait for the the event", "wait for the event", "changes a small word (“the”)"),
        ("", "The call returns before the copy has begun on the device.", "adds a sentence"),
        ("The call returns before the copy has begun on the device.", "", "removes text"),
    ],
)
def test_an_edit_is_described_by_its_words(old, new, says):
    assert described(old, new) == [says]
