import pytest

from tests.render.support import rendered, visible

TABLE = """\
[cols="1,1,2",options="header"]
|====
| Name | Type | Meaning
| {CL_ONE_anchor} | int
  | The first.

    It goes on.
| {CL_TWO_anchor} | long | The second.
|====
After."""


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("*a* _b_ `c` 2^n^ x~i~", "<strong>a</strong> <em>b</em> <code>c</code> 2<sup>n</sup> x<sub>i</sub>"),
        ("_param_value_ is **int**__n__", "<em>param_value</em> is <strong>int</strong><em>n</em>"),
        ("a * b * c and snake_case_name", "a * b * c and snake_case_name"),
        ("[code]#vec<T, N># and [api]#queue::wait#", "<code>vec&lt;T, N&gt;</code> and <code>queue::wait</code>"),
        ("[code]#+__swizzle__+#", "<code>__swizzle__</code>"),
        ("{CL_INVALID_VALUE}, {clFlush}", "<code>CL_INVALID_VALUE</code>, <code>clFlush</code>"),
        ("{cl_khr_fp16_EXT} {cl_int_TYPE}", "<code>cl_khr_fp16</code> <code>cl_int</code>"),
        ("{CL_DEVICE_TYPE_anchor} {CL_SIZE_EXT}", "<code>CL_DEVICE_TYPE</code> <code>CL_SIZE_EXT</code>"),
        ("{x} in {cpp}", "{x} in C++"),
        ("C++ and C++17", "C++ and C++17"),
        ("see <<queues, the\nqueues>>", 'see <span class="doc-reference">the\nqueues</span>'),
        ("https://example.org/a[a page^]", '<a href="https://example.org/a">a page</a>'),
        ("it must: use pname:size", "it must use <code>size</code>"),
    ],
)
def test_inline_markup(source, html):
    assert rendered("a.adoc", source) == f"<p>{html}</p>"


def test_attributes_and_titles_come_from_other_files():
    others = {"b.adoc": ":leq: ≤\n:fn-zero: pass:n[ \\\nNot _zero_. \\\n]\n\n[[sec:q]]\n== Queues\n"}
    html = rendered("a.adoc", "x {leq} y footnote:[{fn-zero}] in <<sec:q>>", others=others)
    assert visible(html) == "x ≤ y Not zero . in Queues"


def test_an_attribute_that_files_disagree_on_is_only_named_unless_its_own_file_says():
    others = {"b.adoc": ":version: 1\n", "c.adoc": ":version: 2\n"}
    assert visible(rendered("a.adoc", "{version}", others=others)) == "{version}"
    assert visible(rendered("a.adoc", ":version: 3\n\n{version}", 3, others=others)) == "3"


def test_a_default_that_the_build_replaces_is_not_shown():
    others = {"b.adoc": ":SPEC_VERSION: Unknown SPEC_VERSION!\n"}
    assert visible(rendered("a.adoc", "{SPEC_VERSION}", others=others)) == "SPEC_VERSION"


def test_a_list_nests_and_holds_attached_blocks():
    html = rendered("a.adoc", "* one\n** inner\n* two\n+\n----\ncode\n----\n\nEnd")
    assert html == (
        "<ul><li><p>one</p><ul><li><p>inner</p></li></ul></li><li><p>two</p><pre>code</pre></li></ul><p>End</p>"
    )


def test_a_list_keeps_its_numbers_when_cut():
    assert rendered("a.adoc", "Steps:\n\n. one\n\n. two\n. three", 6) == '<ol><li value="3"><p>three</p></li></ol>'


def test_a_paragraph_that_is_cut_starts_with_an_ellipsis():
    assert rendered("a.adoc", "* It starts\n  and ends.", 2) == "<ul><li><p>…\n  and ends.</p></li></ul>"


def test_terms_and_notes():
    assert rendered("a.adoc", "Queue::\n    Holds work.") == "<dl><dt>Queue</dt><dd><p>Holds work.</p></dd></dl>"
    note = '<div class="doc-note"><p class="doc-caption">Note</p><p>Mind it.</p></div>'
    assert rendered("a.adoc", "NOTE: Mind it.") == note
    assert rendered("a.adoc", "[NOTE]\n====\nFirst.\n\nMind it.\n====", 5) == note


def test_a_passage_that_starts_in_a_cell_stays_in_its_column_under_the_header():
    rows = rendered("a.adoc", TABLE, 7).split("<tr>")[1:]
    assert rows[0] == "<th><p>Name</p></th><th><p>Type</p></th><th><p>Meaning</p></th></tr>"
    assert rows[1] == "<td></td><td></td><td><p>It goes on.</p></td></tr>"
    assert rows[2].endswith("<td><p>The second.</p></td></tr></table><p>After.</p>")


def test_a_passage_that_starts_in_code_inside_a_table_with_its_own_separator():
    text = '[separator="@"]\n|===\n@ Function @ Does\na@\n[source]\n----\nT operator|(\n  *a*)\n----\n a@ Joins.\n|==='
    assert "<td><pre>*a*)</pre></td><td><p>Joins.</p></td>" in rendered("a.adoc", text, 8)


def test_cells_span_columns_and_rows():
    html = rendered("a.adoc", '[cols="3*"]\n|===\n.2+| a 2+| b\n| c | d\n|===')
    assert html.count("<tr>") == 2
    assert '<td rowspan="2"><p>a</p></td><td colspan="2">' in html


def test_what_the_build_decides_is_named():
    html = rendered("a.adoc", "ifdef::cl_khr_a[]\ninclude::{generated}/a.txt[]\n// why\nendif::cl_khr_a[]")
    assert visible(html) == "Begin if cl_khr_a Includes {generated}/a.txt // why End if cl_khr_a"


def test_formulas_are_set_or_else_shown_as_typed():
    assert "<mfrac>" in rendered("a.adoc", "[latexmath]\n++++\n\\frac{a}{b}\n++++")
    assert rendered("a.adoc", "latexmath:[\\unheard{a}]") == "<p><code>\\unheard{a}</code></p>"
