import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lint.samples import checkout_of
from triage.lint.defects import LintError
from triage.lint.patches import contents_after, make_patch
from triage.lint.replacements import repair_of, replace_everywhere, replace_lines, replace_words
from triage.lint.run import find_defects


def applied_by_git(folder, files, diff):
    for path, data in files.items():
        (folder / path).write_bytes(data)
    subprocess.run(["git", "init", "-q", "--template="], cwd=folder, check=True)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", "-"], cwd=folder, input=diff, check=True)
    return {path: (folder / path).read_bytes() for path in files}


@pytest.mark.parametrize(
    "data",
    [
        b"It has occured.\nThe end.\n",
        b"\xef\xbb\xbfIt has occured.\r\nThe end.\r\n",
        b"One.\r\nTwo.\nThree\x0c.\r\nIt has occured.",
        b"Caf\xe9 in Latin-1.\nIt has occured.\n",
    ],
)
@pytest.mark.parametrize("path", ["a.md", 'caf\u00e9 "2".md'])
def test_git_applies_a_repair_and_no_other_byte_changes(tmp_path, path, data):
    checkout = checkout_of({path: data})
    patch = make_patch(checkout, [repair_of(checkout, defect) for defect in find_defects(checkout)])
    assert applied_by_git(tmp_path, {path: data}, patch.diff) == {path: data.replace(b"occured", b"occurred")}


def test_many_repairs_make_one_patch_with_a_message(tmp_path):
    files = {"a.md": b"It occured in the\r\nthe queue.\r\n", "b.rst": b"It is a event.\n"}
    checkout = checkout_of(files)
    patch = make_patch(checkout, [repair_of(checkout, defect) for defect in find_defects(checkout)])
    assert applied_by_git(tmp_path, files, patch.diff) == {
        "a.md": b"It occurred in the\r\nqueue.\r\n",
        "b.rst": b"It is an event.\n",
    }
    assert patch.message.splitlines()[:3] == [
        "Fix 3 errors in 2 files of the docs",
        "",
        '- a.md: "occured" -> "occurred"',
    ]


def test_a_replacement_that_brings_a_defect_or_overlaps_is_left_out():
    checkout = checkout_of({"a.md": "It makes a queue.\n\nIt is quite slow.\n"})
    [harmful] = replace_words(checkout, "a.md", "queue", "event")
    [first] = replace_words(checkout, "a.md", "quite slow", "fast")
    [second] = replace_words(checkout, "a.md", "slow", "quick")
    patch = make_patch(checkout, [harmful, first, second])
    assert patch.contents == {"a.md": b"It makes a queue.\n\nIt is fast.\n"}
    assert "takes “an”" in patch.refused[harmful]
    assert "overlaps" in patch.refused[second]
    assert make_patch(checkout, [harmful], allow_defects=True).applied == [harmful]


def test_words_are_replaced_whole_and_keep_the_line_ends_between_them():
    checkout = checkout_of({"a.adoc": "The size of\n  the _queue_, not queue_size or queues.\n", "b.md": "A queue.\n"})
    assert contents_after(checkout, replace_words(checkout, "a.adoc", "The size of the", "The length of the")) == {
        "a.adoc": b"The length of\n  the _queue_, not queue_size or queues.\n"
    }
    assert contents_after(checkout, replace_everywhere(checkout, "queue", "stream")) == {
        "a.adoc": b"The size of\n  the _stream_, not queue_size or queues.\n",
        "b.md": b"A stream.\n",
    }


def test_places_outside_the_lines_or_already_right_are_left():
    checkout = checkout_of({"a.md": "the queue\nthe queue size\nthe queue\n"})
    replacements = replace_words(checkout, "a.md", "the queue", "the queue size", lines=range(2, 4))
    assert contents_after(checkout, replacements) == {"a.md": b"the queue\nthe queue size\nthe queue size\n"}


def test_a_defect_that_is_unsure_or_stale_has_no_repair():
    [unsure] = find_defects(checkout_of({"a.md": "It waits (see below."}))
    [stale] = find_defects(checkout_of({"a.md": "It occured."}))
    with pytest.raises(LintError, match="no sure repair"):
        repair_of(checkout_of({"a.md": "It waits (see below."}), unsure)
    with pytest.raises(LintError, match="has changed"):
        repair_of(checkout_of({"a.md": "Now it occured."}), stale)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("ab é", min_size=1), min_size=1, max_size=6), st.sampled_from(["\n", "\r\n"]), st.data())
def test_replaced_lines_take_the_files_own_line_ends(lines, end, data):
    index = data.draw(st.integers(0, len(lines) - 1))
    checkout = checkout_of({"a.md": "\ufeff" + "".join(line + end for line in lines)})
    replacement = replace_lines(checkout, "a.md", index + 1, index + 1, "one\r\ntwo\n")
    lines[index : index + 1] = ["one", "two"]
    assert contents_after(checkout, [replacement])["a.md"].decode() == "\ufeff" + "".join(line + end for line in lines)
