import pytest

from tests.support import thread
from triage.lint.checkout import Checkout, LintOptions
from triage.patch.issues import replacements_for
from triage.records import Location

FILES = {
    "a.md": b"# Pipes\n\nA reader may block. A writer may recieve an error.\nCall pipeOpenLazy first.\n",
    "b.md": b"# Queues\n\nA queue may block, and you recieve an event. See pipeOpenLazy.\n",
    "pipe.h": b"int pipeOpenDeferred(void);\n",
}


@pytest.mark.parametrize(
    ("body", "quotes", "expected"),
    [
        ("recieve should be receive", (), [("a.md", "receive"), ("b.md", "receive")]),
        ("There is a typo: recieve", (), [("a.md", "receive"), ("b.md", "receive")]),
        ("`pipeOpenLazy` -> `pipeOpenDeferred`", (), [("a.md", "pipeOpenDeferred"), ("b.md", "pipeOpenDeferred")]),
        ("`block` should be `wait`", (), [("a.md", "wait")]),
        ("`The pipe's writer may recieve` should be `The pipe's writer must recieve`", (), [("a.md", "must")]),
        ("`may` should be `must`", (), []),
        ("`may` should be `must`", ("A reader may block",), [("a.md", "must")]),
        ("`queue` should be `list`", (), []),
        ("When do I recieve an error?", (), []),
    ],
)
def test_only_an_error_that_is_one_anywhere_is_mended_elsewhere(body, quotes, expected):
    place = Location(repo="acme/docs", path="a.md", start_line=1, end_line=4, quotes=quotes)
    found = replacements_for(thread(1, body=body), [place], Checkout(FILES, LintOptions()))
    assert sorted((each.path, each.text) for each in found) == expected
