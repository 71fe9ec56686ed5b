from tests.lint.samples import HEADER, checkout_of
from triage.lint.changes import compare


def change(before, after):
    base = checkout_of(before)
    files = {path: text.encode() for path, text in (before | after).items() if text is not None}
    return tuple([(defect.path, defect.wrong) for defect in side] for side in compare(base, base.at(files)))


def test_only_what_a_change_adds_and_removes_is_reported():
    before = {"a.adoc": "It occured.\n\nIt is seperate.\n", "b.adoc": "We recieve it."}
    after = {"a.adoc": "New, and definately.\n\nIt occured.\n\nIt is separate.\n"}
    assert change(before, after) == ([("a.adoc", "definately")], [("a.adoc", "seperate")])


def test_a_defect_stays_the_same_when_its_line_is_edited_or_its_file_renamed():
    before = {"a.md": "An error has occured in the queue."}
    assert change(before, {"a.md": "A fault has occured in this queue."}) == ([], [])
    assert change(before, {"a.md": None, "b.md": before["a.md"]}) == ([], [])


def test_a_second_copy_of_a_defect_is_added():
    assert change({"a.adoc": "It occured.\n"}, {"a.adoc": "It occured.\n\nIt occured.\n"})[0] == [("a.adoc", "occured")]


def test_dropping_a_paragraph_does_not_make_the_rest_new():
    header = "/** @param size Any. */\nint f(int bytes);\n"
    assert change({"a.h": header + "/** Gone. */\nint g();\n"}, {"a.h": header}) == ([], [])


def test_dropping_a_target_breaks_the_files_that_refer_to_it():
    before = {
        "a.adoc": "[[intro]]\nText.",
        "b.adoc": "See <<intro>>.",
        "c.md": "# Setup",
        "d.md": "[It](c.md#setup) and [that](e.png).",
        "e.png": "",
    }
    added, _ = change(before, {"a.adoc": "Text.", "c.md": "# Install", "e.png": None})
    assert added == [("b.adoc", "intro"), ("d.md", "setup"), ("d.md", "e.png")]


def test_renaming_a_function_outdates_the_pages_that_name_it():
    before = {"api.h": HEADER, "a.md": "Call `acmeQueryEvent`."}
    assert change(before, {"api.h": HEADER.replace("QueryEvent", "QueryEvents")})[0] == [("a.md", "acmeQueryEvent")]
