import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.diff.applying import hides_nothing
from triage.diff import compare as comparing
from triage.diff.compare import compare
from triage.diff.passages import MAX_PASSAGE_CHARACTERS
from triage.diff.records import Op, TooLarge
from triage.doctree.document import Document

FLUSH = "A flush issues every queued command to the device, and returns without waiting for any of them."
FINISH = "Finishing blocks the host until all earlier work in this queue has come to its end."
EVENTS = "Each event tells the state of one command, from its arrival to its completion or its failure, in order."
PIECES = [
    *(
        "\n",
        "\n\n",
        "\n\n",
        " ",
        "  ",
        "\t",
        "\n== A\n",
        "\n\n## B\n",
        "\n\nC\n===\n",
        "\n----\n",
        "\n```\n",
        "\n|===\n",
    ),
    *("\n/**\n", "\n * ", "\n */\nint f();\n", "\n\n::\n\n  ", "a ", "b ", "must ", "\u00a0", "\x0c", FLUSH, FINISH),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30)


def passages(old, new, path="a.adoc"):
    return compare([(Document(path, old), Document(path, new))], lambda path: True)


def changes(old, new, path="a.adoc"):
    runs = (run for passage in passages(old, new, path) for run in passage.runs)
    return [(run.op, " ".join(run.text.split()) or run.text) for run in runs if run.op != "same"]


def callouts(old, new, path="a.adoc"):
    return [tuple(callout) for passage in passages(old, new, path) for callout in passage.callouts]


@st.composite
def edited(draw):
    """Two versions, the second made by cutting, pasting and inserting."""
    old = draw(TEXTS)
    new = list(old)
    for _ in range(draw(st.integers(0, 4))):
        start, length, target = (draw(st.integers(0, most)) for most in (len(new), 4, len(new)))
        cut = new[start : start + length]
        del new[start : start + length]
        new[target:target] = draw(st.sampled_from([cut, []]) | st.lists(st.sampled_from(PIECES), max_size=3))
    return "".join(old), "".join(new)


@pytest.mark.parametrize("path", ["a.adoc", "a.rst", "a.md", "a.h", "a.py"])
@settings(max_examples=200)
@given(edited())
def test_applying_what_is_shown_to_the_old_words_gives_the_new_words(path, versions):
    found = passages(*versions, path)
    assert hides_nothing(*versions, found)
    runs = [run for passage in found for run in passage.runs]
    moved = {op: sorted(word for run in runs if run.op == op for word in run.text.split() if word != "*") for op in Op}
    assert moved[Op.MOVED_IN] == moved[Op.MOVED_OUT]


@given(edited())
def test_code_is_shown_to_the_space(versions):
    old, new = (f"start\n{text}\nend" for text in versions)

    def lines(text):
        return [line.rstrip() for line in text.split("\n")]

    found = passages(old, new, "a.py")
    assert bool(found) == (lines(old) != lines(new))
    assert all(lines(run.old) == lines(run.new) for passage in found for run in passage.runs if run.op == "same")


@pytest.mark.parametrize("path", ["a.adoc", "a.rst", "a.md"])
@given(st.integers(20, 100), st.sampled_from(["", " ", "\t"]))
def test_reflow_is_no_change(path, width, trailing):
    reflowed = [textwrap.fill(text, width, subsequent_indent=" ") for text in (FLUSH, FINISH)]
    assert passages(f"{FLUSH}\n\n{FINISH}", "\n\n\n".join(reflowed).replace("\n", f"{trailing}\n"), path) == []


def test_a_word_that_changes_in_reflowed_text_is_all_that_is_shown():
    old = f"= Spec\n\n== Queues\n\n{FINISH}\n\n{FLUSH}\n\n{EVENTS}\n"
    new = old.replace(FLUSH, textwrap.fill(FLUSH.replace("every", "each"), 30))
    (passage,) = passages(old, new)
    assert changes(old, new) == [("removed", "every"), ("added", "each")]
    assert (passage.section, passage.old_line, passage.old.strip()) == ("Spec > Queues", 7, FLUSH)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.adoc", "----\nif (a)\n  b();\n----", "----\nif (a)\nb();\n----"),
        ("a.adoc", "|===\n| a | b\n|===", "|===\n| a\n| b\n|==="),
        ("a.adoc", "One. Two.", "One.\n\nTwo."),
        ("a.adoc", "Text.\n\nmake all", "Text.\n\n  make all"),
        ("a.md", "Steps:\n* one * two", "Steps:\n* one\n* two"),
        ("a.rst", "Steps:\n* one", "Steps:\n\n* one"),
        ("a.rst", ".. note::\n\nMind this.", ".. note::\n\n   Mind this."),
        ("a.h", "/**\n * One two\n * three.\n */", "/**\n * One\n * two three.\n */"),
    ],
)
def test_layout_that_a_reader_would_see_is_shown_but_is_no_word(path, old, new):
    (passage,) = passages(old, new, path)
    assert sum(run.words for run in passage.runs) == 0


def test_code_that_is_indented_with_its_directive_is_the_same():
    assert passages(".. code:: c\n\n  a\n    b\n", ".. code:: c\n\n    a\n      b\n", "a.rst") == []


def test_an_added_paragraph_is_whole_though_it_starts_like_the_next():
    assert changes("One.\n\nThe end.", "One.\n\nThe middle.\n\nThe end.") == [("added", "The middle.")]


def test_moved_text_is_shown_as_moved_and_an_edit_inside_it_as_an_edit():
    moved = f"{FLUSH} It must fail. {FINISH}"
    old = f"== One\n\n{moved}\n\n== Two\n\n{EVENTS}\n\n== Three\n\nEnd.\n"
    new = f"== One\n\n== Two\n\n{EVENTS}\n\n== Three\n\nEnd.\n\n{textwrap.fill(moved.replace('must', 'may'), 40)}\n"
    left, arrived = passages(old, new)
    assert [change for change in changes(old, new) if "moved_" not in change[0]] == [
        ("removed", "must"),
        ("added", "may"),
    ]
    assert {run.elsewhere for run in left.runs if run.op == "moved_out"} == {"Three"}
    assert (arrived.section, arrived.count(Op.MOVED_IN)) == ("Three", len(moved.split()) - 1)


def test_text_moves_between_files_once_and_a_second_copy_is_added():
    versions = [("a.rst", FLUSH, ""), ("b.rst", "", FLUSH), ("c.rst", "", FLUSH)]
    found = compare([(Document(path, old), Document(path, new)) for path, old, new in versions], lambda path: True)
    assert [[run.op for run in passage.runs] for passage in found] == [["moved_out"], ["moved_in"], ["added"]]


def test_a_new_file_comes_by_section_and_in_passages_of_a_bounded_size():
    new = "== One\n\nText.\n\n== Two\n\n----\n" + "".join(f"line {number}\n" for number in range(5000)) + "----\n"
    found = passages("", new)
    assert [passage.section for passage in found[:3]] == ["One", "Two", "Two"]
    assert max(len(passage.new) for passage in found) < 2 * MAX_PASSAGE_CHARACTERS
    assert hides_nothing("", new, found)


def test_a_change_keeps_its_key_when_other_text_changes():
    (first,) = passages(FLUSH, FLUSH.replace("every", "each"))
    (rebased,) = passages(f"{FINISH}\n{FLUSH}", f"{FINISH}\n{FLUSH}".replace("every", "each"))
    (other,) = passages(FLUSH, FLUSH.replace("every", "one"))
    assert first.key == rebased.key != other.key


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(comparing, "MAX_COMPARED_CHARACTERS", 100)
    with pytest.raises(TooLarge, match="100 characters"):
        passages(FLUSH, FINISH)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("It must be zero.", "It should be zero.", [("requirement", "must", "should")]),
        ("It must be zero.", "It must not be zero.", [("requirement", "must", "must not")]),
        ("The result is zero.", "The result is _undefined_.", [("requirement", "", "undefined")]),
        ("It must\nbe zero.", "It must equal zero.", []),
        ("It takes 32 bits, as in 1.2.", "It takes 64 bits, as in 1.2.", [("number", "32", "64")]),
        (
            "Gives {CL_INVALID_VALUE} if",
            "Gives {CL_INVALID_EVENT} if",
            [("error_code", "CL_INVALID_VALUE", "CL_INVALID_EVENT")],
        ),
        ("Throws errc::invalid.", "Throws errc::runtime.", [("error_code", "errc::invalid", "errc::runtime")]),
        ("[[old-id]]\n== Title", "[[new-id]]\n== Title", [("anchor", "old-id", "new-id")]),
        (f"CL_INVALID_VALUE {FLUSH}", f"{FLUSH} CL_INVALID_VALUE", []),
        ("Text.", "Text.\n\n[[fresh]]\nAll 3 are new.", []),
        ("// Copyright 2024, may change", "// Copyright 2025, must change", []),
        (
            "[source]\n----\nint get(int a,\n        int b);\n----",
            "[source]\n----\nint get(int a,\n        long b) const;\n----",
            [("signature", "get(int a, int b)", "get(int a, long b) const")],
        ),
        (
            "|===\na@\n[source]\n----\nview<T>\nget()\n----\n|===",
            "|===\na@\n[source]\n----\nview<T>\nget(const list& with = {})\n----\n|===",
            [("signature", "get()", "get(const list& with = {})")],
        ),
        ("----\nint get();\n----", "----\nlong get();\n----", [("signature", "int get()", "long get()")]),
        ("[source]\n----\nget(a, b);\nbuffer c(a, b);\n----", "[source]\n----\nget(a, d);\nbuffer c(d, b);\n----", []),
    ],
)
def test_what_matters_is_called_out(old, new, expected):
    assert callouts(old, new) == expected
