import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lint.samples import checkout_of, found
from triage.lint.run import find_defects


@pytest.mark.parametrize(
    ("path", "text", "wrong", "right"),
    [
        ("a.adoc", "Call `flush and wait.", "`flush", None),
        ("a.adoc", "If _queue_size is zero, stop.", "_queue_size", None),
        ("a.adoc", "Use the [code]#queue class and [code]#event#.", "[code]#queue", None),
        ("a.adoc", ":name: A\n\nIt is {name here.", "{name", "{name}"),
        ("a.adoc", ":name: A\n\nIt is name} here.", "name}", "{name}"),
        ("a.adoc", "[[top]]\nSee <top,the top>>.", "<top,the top>>", "<<top,the top>>"),
        ("a.adoc", "Text.\n\n----\nnever closed\n", "----", None),
        ("a.rst", "Call ``flush` and wait.", "``flush`", None),
        ("a.rst", ".. _top:\n\nSee :ref`top`.", ":ref", ":ref:"),
        ("a.rst", "A long title\n=====\n", "=====", "============"),
        ("a.rst", ".. note: It is not shown.", ".. note:", ".. note::"),
        ("a.rst", "See `it <https://example.org>` now.", "`it <https://example.org>`", "`it <https://example.org>`_"),
        ("a.md", "Call `flush and wait.", "`flush", None),
        ("a.md", "See [it] (https://example.org).", "] (https://example.org)", "](https://example.org)"),
        ("a.md", "Text.\n\n```sh\nmake\n\nMore text.\n", "```", None),
    ],
)
def test_broken_markup_is_found(path, text, wrong, right):
    assert found({path: text}) == [("markup", wrong, right)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.adoc", "* A *bold* `a_b *c` float__n__ with _x_ * _y_, a `char *` and the _sat suffix in C#."),
        ("a.adoc", 'He said "`yes`" to `+a`b+` and `C:\\dir\\`.'),
        ("a.adoc", '[separator="@"]\n|====\na@ It is [code]#x | y#.\n|====\n'),
        ("a.adoc", "Overview\n--------\n\nText."),
        ("a.rst", "Both ``a``, (``*b``) and `c`, with :math:`x^2` and ``d``\\ s."),
        ("a.md", "Write `` a`b `` or \\` in **bold**."),
    ],
)
def test_sound_markup_is_left_alone(path, text):
    assert found({path: text}) == []


def fenced(*examples):
    return {"a.md": "".join(f"```c\n{example}\n```\n\nText.\n\n" for example in examples)}


@pytest.mark.parametrize(
    ("example", "wrong", "right"),
    [
        ("int a;\n  release(events[0];\nint b;", "release(events[0];", "release(events[0]);"),
        ("run([] {\n  go();\n}));", "}));", "});"),
        ("if (same(a, sizeof(b) == 0)\n  stop();", "if (same(a, sizeof(b) == 0)", None),
        ("void f() {\n  go();", "void f() {", None),
    ],
)
def test_a_bracket_without_its_partner_is_found(example, wrong, right):
    assert found(fenced(example)) == [("brackets", wrong, right)]


@pytest.mark.parametrize(
    "examples",
    [
        ["for (int i = 0; i < n; i++) puts(\"(\");  // in [0, n)\nchar c = '{';"],
        ["void f() {\n  go();", "  stop();\n}"],
        ["void f() {\n  go();\n  ..."],
        ["#if A\nif (a) {\n#else\nif (b) {\n#endif\n  go();\n}"],
        ["CHECK(go(); stop());"],
    ],
)
def test_balanced_or_continued_code_is_left_alone(examples):
    assert found(fenced(*examples)) == []


def test_parentheses_in_a_sentence():
    assert found({"a.md": "It waits (see below."}) == [("brackets", "(", None)]
    assert found({"a.md": "It is in [0, size()), for a) one and b) two :)"}) == []


MARKS = [
    *"`*_#{}[]()<>|+\\:;,. \n\n",
    "a",
    "the ",
    "<<",
    ">>",
    "----\n",
    "|===\n",
    "[code]#",
    "```c\n",
    ".. ",
    "/**",
    "*/",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join), st.sampled_from([".adoc", ".rst", ".md", ".h"]))
def test_any_text_can_be_checked_and_each_defect_is_where_it_says(text, suffix):
    for defect in find_defects(checkout_of({f"a{suffix}": text})):
        rest = "\n".join(text.split("\n")[defect.line - 1 :])
        assert defect.wrong and rest[defect.column - 1 :].startswith(defect.wrong)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "It lies in [first[i]; last[i]), which is sad :("),
        ("a.md", "```\nvoid f() {\n  go();\n```"),
        ("a.md", "```c\ngo();\n}\n```"),
        ("a.md", "```\nerror: here\n4 | int f() {\n  |     ^\n```"),
        ("a.md", "```c\nvoid f() {\n  go();\n```\n\n```c\nvoid g() {\n  go();\n```"),
        ("a.md", "It may begin with any of [{(< as well."),
        ("a.adoc", "It is given ``as is'', and *ptr is then null."),
        ("a.md", "It is given ``as is''."),
        ("a.rst", "It is :version-ref:`latest`."),
        ("a.adoc", "It suits the users`' needs on *nix systems."),
    ],
)
def test_intervals_excerpts_and_quotations_are_left_alone(path, text):
    assert found({path: text}) == []


def test_docs_for_the_older_asciidoc_are_not_held_to_asciidoctors_rules():
    page = {"a.adoc": "The `flat' mode is in <<flat mode>>."}
    assert [kind for kind, _, _ in found(page)] == ["markup", "reference"]
    assert found({**page, "Makefile": "html:\n\ta2x -f xhtml a.adoc\n"}) == []
