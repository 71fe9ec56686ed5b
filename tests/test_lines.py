from hypothesis import given
from hypothesis import strategies as st

from triage.lines import NumberedLines

TEXTS = st.text("a\n\r é😀\u2028", max_size=30)


@given(TEXTS, st.integers(1, 12), st.integers(0, 12))
def test_lines_are_those_of_a_split(text, first, last):
    lines, rows = NumberedLines(text), text.split("\n")
    assert lines.between(first, last) == "\n".join(rows[first - 1 : last])
    assert text[lines.start(first) :] == "\n".join(rows[first - 1 :])
    assert lines.get(last) == dict(enumerate(rows, 1)).get(last, "")
