import pytest

from tests.render.support import rendered, visible

HEADER = """\
/**
 * @brief Frees *ptr, see #hipMalloc.
 *
 * @param[in] ptr What to
 *   free
 * @warning It waits.
 * @code
 * free(*p, *q);
 * @endcode
 * @returns #hipSuccess
 */
int hipFree(void* ptr);"""
LIST_TABLE = ".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n     - C\n   * - one\n     - two\n     - three"


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.rst", ".. warning::\n\n   Mind ``x``."),
        ("a.md", "```{warning}\nMind `x`.\n```"),
        ("a.md", "> [!WARNING]\n> Mind `x`."),
    ],
)
def test_admonitions(path, source):
    html = rendered(path, source)
    assert html.startswith('<div class="doc-note doc-warning"><p class="doc-caption">Warning</p><p>Mind <code>x</code>')


def test_sphinx_roles():
    others = {"b.rst": ".. _streams:\n\nAbout streams\n=============\n"}
    html = rendered("a.rst", ":ref:`streams`, :ref:`this <streams>` and :cpp:func:`hipFree`", others=others)
    assert visible(html) == "About streams , this and hipFree"
    assert rendered("a.md", "{cpp:func}`hipFree`").strip() == "<p><code>hipFree</code></p>"


def test_a_list_table_whole_and_cut():
    assert "<tr><th><p>A</p></th><th><p>B</p></th>" in rendered("a.rst", LIST_TABLE)
    assert rendered("a.rst", LIST_TABLE, 9).endswith(
        "<th><p>C</p></th></tr><tr><td></td><td></td><td><p>three</p></td></tr></table>"
    )


@pytest.mark.parametrize(
    ("path", "text", "start"),
    [
        ("a.rst", "* Item\n\n  .. code-block:: cpp\n     :linenos:\n\n     first;\n     *a* = b;", 7),
        ("a.rst", "Like so::\n\n   first;\n   *a* = b;", 4),
        ("a.md", "````{note}\n```cpp\nfirst;\n*a* = b;\n```\n````", 4),
        ("a.md", "1. Run:\n\n    ```c\n    *a* = b;\n    ```", 3),
        ("a.adoc", "== Title\n\n[source]\n----\nfirst;\n*a* = b;\n----", 6),
    ],
)
def test_a_passage_that_starts_in_code_is_code(path, text, start):
    assert "<pre>*a* = b;</pre>" in rendered(path, text, start)


def test_a_markdown_table_keeps_its_head_when_cut():
    assert visible(rendered("a.md", "| A | B |\n|--|--|\n| 1 | 2 |\n| x | y |", 4)) == "A B x y"


def test_a_doc_comment_whole_and_cut():
    html = rendered("a.h", HEADER)
    assert visible(html) == (
        "Frees *ptr, see hipMalloc . [in] ptr What to free Warning It waits. free(*p, *q); "
        "Returns hipSuccess int hipFree(void* ptr);"
    )
    assert rendered("a.h", HEADER, 8).startswith('<pre>free(*p, *q);</pre><dl class="doc-entries"><dt>Returns</dt>')


@pytest.mark.parametrize("path", ["a.cpp", "a.h", "CMakeLists.txt", "cl.xml", "LICENSE"])
def test_code_is_left_to_the_source_view(path):
    assert rendered(path, "int *a*;") == ""


@pytest.mark.parametrize("path", ["a.adoc", "a.rst", "a.md"])
def test_line_ends_and_a_bom_change_nothing(path):
    text = "One\n\n* two\n* three\n"
    assert rendered(path, "\ufeff" + text.replace("\n", "\r\n")) == rendered(path, text) != ""
