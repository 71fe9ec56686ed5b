import pytest

from tests.support import thread
from triage.lint.checkout import Checkout, LintOptions
from triage.lint.patches import make_patch
from triage.patch.issues import mend, request_of
from triage.records import NO_DATE, Location, Post
from triage.sources import Source

SOURCE = Source(repo="acme/docs", project="Acme")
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
        ("> A reader may block.\n\nHere `may` should be `must`.", (), [("a.md", "must")]),
        ("`queue` should be `list`", (), []),
        ("When do I recieve an error?", (), []),
    ],
)
def test_only_an_error_that_is_one_anywhere_is_mended_elsewhere(body, quotes, expected):
    place = Location(repo="acme/docs", path="a.md", start_line=1, end_line=4, quotes=quotes)
    found = mend(request_of(thread(1, body=body), SOURCE), [place], Checkout(FILES, LintOptions())).replacements
    assert sorted((each.path, each.text) for each in found) == expected


@pytest.mark.parametrize(
    ("body", "undone"),
    [
        ("`block` should be `wait`. `queue` should be `list`.", [("queue", "list")]),
        ("`block` should be `wait`. `recieve` should be `receive`.", []),
        ("`recieve` should be `receive`. `Writers recieve it` should be `Writers receive it`.", []),
        ("`queue` should be `list`. `stack` should be `heap`.", []),
    ],
)
def test_a_correction_that_a_patch_lacks_is_named(body, undone):
    place = Location(repo="acme/docs", path="a.md", start_line=1, end_line=4)
    mending = mend(request_of(thread(1, body=body), SOURCE), [place], Checkout(FILES, LintOptions()))
    assert mending.left_undone == undone


def patched(source, body, path="a.adoc", weak=False):
    checkout = Checkout({path: source.encode()}, LintOptions())
    place = Location(repo="acme/docs", path=path, start_line=1, end_line=source.count("\n"), weak=weak)
    found = mend(request_of(thread(1, body=body), SOURCE), [place], checkout).replacements
    return make_patch(checkout, found).contents.get(path, b"").decode()


@pytest.mark.parametrize(
    ("source", "body", "expected"),
    [
        (
            "Then *pipeOpen* reads\n_count_, in bytes.\n",
            '"pipeOpen reads count, in bytes" should be "pipeOpen reads size, in bytes"',
            "Then *pipeOpen* reads\n_size_, in bytes.\n",
        ),
        (
            "The [code]#pipe# is [code]#full# now.\n",
            '"The pipe is full now" should be "The pipe is not full now"',
            "The [code]#pipe# is not [code]#full# now.\n",
        ),
        ("It has one *read* side only.\n", '"one read side only" should be "one only"', ""),
        ("Then *pipeOpen* reads _size_ of count.\n", '"pipeOpen reads count" should be "pipeOpen reads size"', ""),
    ],
)
def test_a_quotation_of_the_published_page_is_mended_inside_the_markup(source, body, expected):
    assert patched(source, body) == expected


def test_line_ends_between_two_changes_stay():
    body = '"reader blocks until a writer end" should be "readers block until the writers end"'
    assert patched("A reader blocks until\na writer end.\n", body) == "A readers block until\nthe writers end.\n"


def test_a_new_line_of_code_gets_its_own_line_and_the_indentation():
    body = "```diff\n-open(p); // first\n+open(p); // first\n+wait(p);\n```"
    source = "Use it so::\n\n    open(p); // first\n    read(p);\n"
    assert patched(source, body, "a.rst") == "Use it so::\n\n    open(p); // first\n    wait(p);\n    read(p);\n"


def test_a_guessed_place_counts_only_if_the_docs_have_the_words_once():
    assert patched("A pipe blocks.\n", "`blocks` should be `waits`", weak=True) == "A pipe waits.\n"
    assert patched("A pipe blocks.\nIt blocks.\n", "`blocks` should be `waits`", weak=True) == ""


@pytest.mark.parametrize(
    ("association", "comment", "expected"),
    [
        ("MEMBER", "`block` should be `stall`.", [("block", "stall")]),
        ("NONE", "`block` should be `stall`.", [("block", "wait")]),
        ("MEMBER", "Also, `pipes` should be `pipe`.", [("block", "wait"), ("pipes", "pipe")]),
        ("MEMBER", "In your program, replace `pipes` with `sockets`.", [("block", "wait")]),
    ],
)
def test_a_maintainer_has_the_last_word_on_the_wording(association, comment, expected):
    post = Post(author="other", association=association, created_at=NO_DATE, body=comment)
    issue = thread(1, body="For pipes, `block` should be `wait`.", comments=(post,))
    assert request_of(issue, SOURCE).corrections == expected


SLIPS = (
    "[[pipe-limits]]\n== Limits\n\nSee <<pipe-limts, the limits>>.\n\n[source,c]\n----\nclose_pipe(pipes[0];\n----\n"
)


@pytest.mark.parametrize(
    ("body", "wrong", "right"),
    [
        ("`<<pipe-limts>>` should be `<<pipe-limits>>`", "limts", "limits"),
        ("A broken link: pipe-limts", "limts", "limits"),
        ("`close_pipe(pipes[0];` is missing a closing parenthesis.", "[0];", "[0]);"),
    ],
)
def test_lints_own_repair_bears_out_a_loose_report(body, wrong, right):
    assert patched(SLIPS, body, weak=True) == SLIPS.replace(wrong, right)
