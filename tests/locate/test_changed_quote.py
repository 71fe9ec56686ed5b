import textwrap
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repos import prose
from triage.doctree import Docs
from triage.locate.changed_quote import find_text_fix
from triage.locate.fuzzy_search import Text, Wording
from triage.records import Thread

PAGE = "docs/queues.rst"
FAULTY = "The **flush** call returns before any\ncommand has been submitted to the device."
RIGHT = FAULTY.replace("before any", "once every")
QUOTE = "It says:\n\n> The flush call returns before any command has been submitted to the device.\n\nThat is wrong."
CODE = "status = flush(queue, flags;"


@pytest.fixture
def ask(origin):
    origin.commit({PAGE: f"{prose('queue')}\n{FAULTY}\n\n{prose('event')}\n    {CODE}\n"})
    filed = origin.now + timedelta(hours=1)

    def ask(body=QUOTE, title="Flush is described wrongly", filed=filed, **keys):
        mirror = origin.mirror(**keys)
        thread = Thread(repo="acme/manual", kind="issue", title=title, body=body, created_at=filed)
        return find_text_fix(thread, [Docs(mirror.source, None), Docs(mirror.source, mirror)])

    return ask


def test_the_commit_that_changed_the_quoted_text_is_named(origin, ask):
    origin.replace(PAGE, "step 3", "step three")
    commit = origin.replace(PAGE, FAULTY, RIGHT, "Say when flush returns")
    origin.replace(PAGE, "step 4", "step four")
    fix = ask()
    assert (fix.commit, fix.subject, fix.path) == (commit, "Say when flush returns", PAGE)
    assert (fix.before, fix.after) == (FAULTY, RIGHT)
    assert ask(QUOTE.upper().replace("\n", "\r\n")) == fix
    assert ask(shallow=True) == fix


def test_text_that_moved_and_was_fixed_later_names_the_fix(origin, ask):
    origin.commit({PAGE: prose("queue"), "docs/flush.md": f"{prose('flush')}\n{FAULTY}\n"})
    commit = origin.replace("docs/flush.md", FAULTY + "\n", "")
    fix = ask()
    assert (fix.commit, fix.path, fix.before, fix.after) == (commit, "docs/flush.md", FAULTY, "")


OUTSIDE = "manual/new page.md"


@pytest.mark.parametrize(
    "changes",
    [
        [{PAGE: prose("queue"), OUTSIDE: FAULTY}],
        [{PAGE: "See the manual for what flush does.", OUTSIDE: textwrap.fill(FAULTY.upper(), 30)}],
        [{OUTSIDE: FAULTY}, {PAGE: "See the manual."}],
        [{PAGE: prose("queue")}, {"src/flush.c": textwrap.indent(FAULTY, "// ")}],
        [{PAGE: None, OUTSIDE: FAULTY}, {OUTSIDE: None, "README": FAULTY}],
    ],
    ids=["at once", "reflowed", "copied first", "removed first", "twice"],
)
def test_text_that_moved_out_of_the_docs_is_not_fixed(origin, ask, changes):
    for files in changes:
        origin.commit(files)
    assert ask() is None


@pytest.mark.parametrize(("new_text", "fixed"), [(RIGHT, True), ("See the header.", False), ("", False)])
def test_a_shallow_mirror_trusts_a_commit_that_also_wrote_code_only_for_an_edit(origin, ask, new_text, fixed):
    origin.commit({PAGE: (origin.folder / PAGE).read_text().replace(FAULTY, new_text), "src/flush.h": FAULTY})
    assert bool(ask(shallow=True)) == fixed


def test_text_that_was_fixed_after_it_left_the_docs_names_the_fix(origin, ask):
    origin.commit({PAGE: prose("queue"), OUTSIDE: f"{FAULTY}\n"})
    commit = origin.replace(OUTSIDE, FAULTY, RIGHT)
    fix = ask()
    assert (fix.commit, fix.path, fix.after) == (commit, OUTSIDE, RIGHT)


@pytest.mark.parametrize(("new_text", "fixed"), [(f"{RIGHT}\n", True), ("", False)])
def test_an_old_copy_outside_the_docs_undoes_a_removal_but_not_a_correction(origin, ask, new_text, fixed):
    origin.commit({OUTSIDE: FAULTY})
    filed = origin.now + timedelta(hours=1)
    origin.replace(PAGE, f"{FAULTY}\n", new_text)
    assert bool(ask(filed=filed)) == fixed


def test_in_code_punctuation_counts(origin, ask):
    commit = origin.replace(PAGE, "flags;", "flags);")
    assert ask(f"This does not compile:\n```c\n{CODE}\n```").commit == commit


@pytest.mark.parametrize(
    "changes",
    [
        [{PAGE: prose("other") + FAULTY}],
        [{PAGE: textwrap.fill(FAULTY, 30, subsequent_indent=" " * 12)}],
        [{PAGE: FAULTY.replace("**flush**", ":code:`flush`").replace("The", "So, the")}],
        [{PAGE: None, "docs/elsewhere.md": FAULTY}],
        [{PAGE: RIGHT, "docs/copy.md": FAULTY}],
        [{PAGE: RIGHT}, {PAGE: FAULTY}],
        [{PAGE: prose("rewritten", 200)}],
    ],
    ids=["other edits", "reflowed", "marked up", "moved", "still elsewhere", "reverted", "rewritten wholesale"],
)
def test_what_is_no_fix(origin, ask, changes):
    for files in changes:
        origin.commit(files)
    assert ask() is None


def test_the_text_must_have_been_there_when_the_issue_was_filed(origin, ask):
    origin.replace(PAGE, FAULTY, RIGHT)
    filed = origin.now + timedelta(hours=1)
    origin.replace(PAGE, "step 4", "step four")
    assert ask(filed=filed) is None
    assert ask(filed=filed - timedelta(days=30)) is None
    assert ask("> Buffers are always zeroed when they are made.") is None


def test_a_question_is_answered_only_by_a_commit_on_its_subject(origin, ask):
    origin.replace(PAGE, FAULTY, RIGHT, "Say when commands start")
    assert ask(title="Is flush safe from several threads?") is None
    assert ask(title="When are commands submitted?")


@pytest.mark.parametrize(
    ("title", "body", "fixed"),
    [
        ("Leftover notes", "One note wonders about the value of `FLUSH_WAIT_FOREVER`. It can go.", False),
        ("Leftover notes", "The note is wrong. It stands next to `FLUSH_WAIT_FOREVER`.", False),
        ("A flag's name", "`FLUSH_WAIT_FOREVER` is misspelled.", True),
        ("A flag's name", "The header has no such flag as\r\n`FLUSH_WAIT_FOREVER`.", True),
        ("FLUSH_WAIT_FOREVER is not in the header", "See `FLUSH_WAIT_FOREVER`.", True),
    ],
)
def test_a_renamed_name_is_a_fix_only_if_the_issue_faults_it(origin, ask, title, body, fixed):
    origin.commit({"docs/flags.rst": "Pass FLUSH_WAIT_FOREVER to block.\n"})
    filed = origin.now + timedelta(hours=1)
    origin.replace("docs/flags.rst", "FLUSH_WAIT_FOREVER", "QUEUE_BLOCK")
    assert bool(ask(body, title, filed)) == fixed


@pytest.mark.parametrize("lead", ["For context, the page says:", "The overview correctly says:"])
def test_a_quote_given_as_context_is_not_the_text_at_fault(origin, ask, lead):
    context = QUOTE.replace("It says:", lead).removesuffix("That is wrong.")
    body = f"{context}This does not compile:\n```c\n{CODE}\n```"
    origin.replace(PAGE, FAULTY, RIGHT)
    assert ask(body) is None
    assert ask(context)
    commit = origin.replace(PAGE, "flags;", "flags);")
    assert ask(body).commit == commit


WORDS = st.lists(st.text("abcİé_7", min_size=1, max_size=9).filter(str.isalnum), min_size=1, max_size=12)


@given(WORDS, WORDS, st.sampled_from([" ", "\n", "\n        ", "* *", ", "]))
def test_a_wording_is_found_however_it_is_spaced(before, words, space):
    source = Text(f"{' '.join(before)}\n\n{space.join(words)}.\n")
    assert Wording(" ".join(words)).is_in(source)
    assert not Wording(" ".join([*words, "zebra"])).is_in(source)
