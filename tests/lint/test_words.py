import pytest

from tests.lint.samples import found, lint


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("An error has occured here.", ("spelling", "occured", "occurred")),
        ("Retrives the value.", ("spelling", "Retrives", "Retrieves")),
        ("A wavefront runs. Each column waits. The column ends. One colunm stops.", ("spelling", "colunm", "column")),
        ("It waits for the the queue.", ("doubled", "the the", "the")),
        ("It waits for the\nthe queue.", ("doubled", "the\nthe ", "the\n")),
        ("It makes a event.", ("article", "a", "an")),
        ("An unified view is made.", ("article", "An", "A")),
        ("It takes a `int` value.", ("article", "a", "an")),
        ("It lies on a 8-byte boundary.", ("article", "a", "an")),
        ("It has a HTML page.", ("article", "a", "an")),
        ("It returns the a pointer.", ("article", "the a", None)),
        ("One value, one value, one value. It names a values for each.", ("article", "a values", None)),
    ],
)
def test_a_slip_in_a_sentence_is_found(text, expected):
    assert found({"a.md": text}) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "It takes a long long value, and says that that is all.",
        "Wait an hour for a unique, a European or a one-off answer, or an unknown one.",
        "It has an API, a GPU, an ND-range, a SPIR-V module, a SYCL queue, an SVM pointer and a USM one.",
        "Matrix A is square. If a and b are equal, it stops.",
        "The `occured` flag is at <https://example.org/occured/teh>.",
        "The behaviour of writeable executables is inlined.",
        "Log in in the morning.",
        "```sh\necho occured the the\n```",
        "<!-- occured -->",
    ],
)
def test_what_is_right_or_unseen_is_left_alone(text):
    assert found({"a.md": text}) == []


def test_comments_in_code_are_read_and_the_code_is_not():
    text = '```cpp\nint recieved = f("occured");  // the seperate buffer\n```\n'
    assert found({"a.md": text}) == [("spelling", "seperate", "separate")]


def test_a_parameter_named_like_the_word_before_it_is_not_doubled():
    assert found({"a.h": "/** Fills it with the byte value value. */\nvoid fill(int value);\n"}) == []


def test_an_accepted_word_is_not_reported_in_any_letter_case():
    assert found({"a.md": "Occured, and occured."}, words=frozenset({"occured"})) == []


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_defect_has_its_line_and_column_however_the_file_was_saved(saved):
    [defect] = lint({"a.rst": saved("Title\n=====\n\nIt has\né occured.\n")})
    assert (defect.line, defect.column, defect.wrong) == (5, 3, "occured")


def test_a_fingerprint_survives_moved_lines_and_a_moved_file():
    [before] = lint({"docs/a.md": "An error has occured here.\n"})
    [moved] = lint(
        {"docs/guide/a.rst": "New text.\n\nMore of it,\n  and:\n\nAn error   has occured here.\nAnd more.\n"}
    )
    [another] = lint({"docs/a.md": "Nothing at all occured today.\n"})
    assert moved.fingerprint == before.fingerprint != another.fingerprint


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.adoc", "It has a link:https://example.org[page] and an xref:b.adoc[index]."),
        ("a.md", "It computes (A x B) on a HW queue."),
        ("a.md", "It takes an marray or a marray."),
        ("a.md", "Open a SQL or an SQL file, with a NCCL queue."),
        ("a.md", "Search a **r**egular pattern in a **S**hader header."),
        ("a.md", "A matrix matrix product is the matrix-matrix one. It has a template template parameter."),
        ("a.md", "Fixed a typo: seperate is now right."),
        ("a.rst", "By David Markey, and by Sherif <sherif@example.org>."),
        ("a.md", "Profiles are made by profilers. Profiles differ. Quantize it, quantize more, and take a quantile."),
        ("a.md", "Das ist der Prozessor, und er ist nicht neu. Er ist an die Referenz und das Dokument gebunden, ja."),
        ("a.h", "/// Solves \\f[ A X = B \\f].\n/// \\param a Input.\nvoid f(int a);\n"),
        ("a.md", "Its title is Les langages de programmation."),
        ("a.h", "/// Example:\n///\n/// block_loader bload;\nvoid f();\n"),
    ],
)
def test_names_terms_and_other_languages_are_left_alone(path, text):
    assert [kind for kind, _, _ in found({path: text, "b.adoc": "Text."})] == []


def test_the_article_before_a_link_goes_by_its_text():
    assert found({"a.adoc": "It has a link:https://example.org[index]."}) == [("article", "a", "an")]


def test_an_article_that_should_go_has_no_sure_repair():
    assert found({"a.md": "It runs without a any flags."}) == [("article", "a", None)]


def test_a_doubled_word_that_may_stand_for_it_is_has_no_sure_repair():
    assert [(kind, right) for kind, _, right in found({"a.md": "It it an error."})] == [("doubled", None)]
