import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from triage.lint.checkout import Checkout, LintOptions
from triage.lint.defects import LintError
from triage.lint.patches import contents_after
from triage.patch.edits import Rewording, replacements_of, with_agreed_wording

PASSAGE = "== Flushing\n\nA flush may return before the\ncommands have ended. It is cheap."


@pytest.mark.parametrize(
    ("agreed", "expected"),
    [
        ('Replace "may" with "must".', PASSAGE.replace("may", "must")),
        (
            'Say "A flush returns before the commands have begun"',
            "== Flushing\n\nA flush returns before the commands have begun. It is cheap.",
        ),
        ("Make the timing explicit.", PASSAGE),
        ("", PASSAGE),
    ],
)
def test_an_edit_begins_with_the_agreed_wording(agreed, expected):
    assert with_agreed_wording(PASSAGE, agreed) == expected


@given(st.text("ab é\n", min_size=1), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_the_file_gets_the_typed_text_with_its_own_line_ends(text, line_end, bom):
    def saved(passage):
        return f"{bom}New line\n\n{passage}\n\nEnd\n".replace("\n", line_end).encode()

    original = "aa b\nb a\n\nb\na\nb b\na"
    assume(text != original)
    checkout = Checkout({"a.md": saved(original)}, LintOptions())
    found = replacements_of(Rewording("a.md", f"{original}\n\nEnd\n", 1, original, text), checkout)
    assert contents_after(checkout, found) == {"a.md": saved(text)}


def edited(then, now, original, text):
    checkout = Checkout({"a.md": now.encode()}, LintOptions())
    return contents_after(checkout, replacements_of(Rewording("a.md", then, 1, original, text), checkout))["a.md"]


def test_an_edit_outlasts_a_change_to_other_lines_of_its_passage():
    assert edited("a\nb\nc\nd\n", "new\na\nb\nc\nD\n", "a\nb\nc\nd", "A\nb\nc\nd") == b"new\nA\nb\nc\nD\n"


@pytest.mark.parametrize("then", ["a\nb\nc\nd\ne\n", ""])
def test_an_edit_follows_a_passage_that_has_changed_places(then):
    assert edited(then, "c\nd\ne\na\nb\n", "a\nb", "a\nB") == b"c\nd\ne\na\nB\n"


@pytest.mark.parametrize("text", ["a\nB", "a\nb\n\nMore", "First\na\nb"])
def test_an_edit_that_has_been_merged_is_not_made_twice(text):
    with pytest.raises(LintError, match="already"):
        edited("a\nb\nEnd\n", f"{text}\nEnd\n", "a\nb", text)


def test_an_edit_never_lands_on_a_twin_of_its_passage():
    with pytest.raises(LintError, match="have been changed"):
        edited("a\nb\nc\nd\ne\na\nb\n", "x\ny\nc\nd\ne\na\nb\n", "a\nb", "a\nB")
