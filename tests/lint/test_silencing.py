import pytest

from tests.lint.samples import found


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "It has occured. <!-- doc-triage: ignore -->\nIt is seperate.\n"),
        ("a.md", "<!-- doc-triage: ignore -->\nIt has\noccured.\n\nIt is seperate.\n"),
        ("a.md", "<!-- doc-triage: ignore -->\n```c\nint a;\nf(a;\n```\n\nIt is seperate.\n"),
        ("a.rst", ".. doc-triage: ignore\n\nIt has occured.\n\nIt is seperate.\n"),
        ("a.adoc", "// doc-triage: ignore\n[source,c]\n----\nint a;\n\nf(a;\n----\n\nIt is seperate.\n"),
        ("a.adoc", "// doc-triage: ignore\nIt has occured.\n\nIt is seperate.\n"),
        ("a.h", "int a;  // It has occured. doc-triage: ignore\nint b;  // It is seperate.\n"),
    ],
)
def test_a_comment_silences_its_line_or_what_follows_it_and_no_more(path, text):
    assert len(found({path: text.replace("doc-triage: ignore", "x")})) == 2
    assert found({path: text}) == [("spelling", "seperate", "separate")]
