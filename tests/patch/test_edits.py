import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.lint.checkout import Checkout, LintOptions
from triage.lint.patches import contents_after
from triage.patch.edits import replacement_for, with_agreed_wording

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

    checkout = Checkout({"a.md": saved("aa b\nb a")}, LintOptions())
    assert contents_after(checkout, [replacement_for(checkout, "a.md", 1, "aa b\nb a", text)]) == {"a.md": saved(text)}
