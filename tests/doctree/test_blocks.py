from itertools import groupby

import docutils.core
import docutils.nodes
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.doctree.blocks import blocks_of

SUFFIXES = ["adoc", "rst", "md", "h", "py", "tex"]
FRAGMENTS = [
    *("", "", "text", "  indented", "= A", "[[id]]", "----", "--", "```", "```c", "|===", "| cell", "[source,c]", "+"),
    *("////", "// note", "....", "* item", "=====", "== ==", "+---+", ".. code:: c", ".. list-table::", "   :a: b"),
    *("..", "::", "# A", "---", ":::{note}", ":::", "```{eval-rst}", "> ```", "<!--", "a | b", "-|-", "/**", "*/"),
    *(" * @code", "/// doc", "/* a */ int b;", "\t", "\x0c", "\u2028", "a\rb", "\x00"),
]
ROWS = st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(exclude_characters="\n\ufeff"), max_size=6))
WORDS = st.from_regex(r"[a-z]{2,8}( [a-z]{2,8}){0,3}", fullmatch=True)


def content(name, text):
    """Every block but the markup, as `kind language: text`."""
    return [
        f"{block.kind} {block.language}".strip() + ": " + text[block.start : block.end].strip()
        for block in blocks_of(name, text)
        if block.kind != "markup"
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(ROWS)
def test_every_filled_line_is_in_one_block_whose_offsets_are_its_lines(suffix, rows):
    text = "\n".join(rows)
    blocks = blocks_of(f"a.{suffix}", text)
    lines = [line for block in blocks for line in range(block.start_line, block.end_line + 1)]
    assert lines == sorted(set(lines))
    assert {line for line, row in enumerate(rows, 1) if row.strip()} <= set(lines)
    for block in blocks:
        assert text[block.start : block.end] == "\n".join(rows[block.start_line - 1 : block.end_line]).removesuffix(
            "\r"
        )


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(st.lists(st.sampled_from(FRAGMENTS)))
def test_a_bom_and_crlf_change_only_the_offsets(suffix, rows):
    clean, saved = "\n".join(rows), "\ufeff" + "\r\n".join(rows)
    assert [line.replace("\r\n", "\n") for line in content(f"A.{suffix.upper()}", saved)] == content(
        f"a.{suffix}", clean
    )


@given(st.lists(st.tuples(st.sampled_from(["heading", "prose", "code c", "comment"]), WORDS), max_size=8, unique=True))
def test_the_same_document_gives_the_same_blocks_in_every_markup_and_in_docutils(parts):
    parts = [next(run) for _, run in groupby(parts, key=lambda part: part[0])]  # comments in a row are one block
    forms = {
        "a.adoc": {"heading": "== {}", "code c": "[source,c]\n----\n{}\n----", "comment": "// {}"},
        "a.md": {"heading": "## {}", "code c": "```c\n{}\n```", "comment": "<!-- {} -->"},
        "a.rst": {"heading": "{}\n" + "=" * 40, "code c": ".. code:: c\n\n   {}", "comment": ".. {}"},
    }
    for name, form in forms.items():
        text = "".join(form.get(kind, "{}").format(words) + "\n\n" for kind, words in parts)
        found = [line.partition(": ") for line in content(name, text)]
        assert [(kind, words.strip("=#/.<!-> ")) for kind, _, words in found] == parts
    kinds = {"title": "heading", "paragraph": "prose", "literal_block": "code c", "comment": "comment"}
    options = {"doctitle_xform": False, "report_level": 5, "syntax_highlight": "none"}
    tree = docutils.core.publish_doctree(text, settings_overrides=options)
    assert [(kinds[node.tagname], node.astext()) for node in tree.findall(docutils.nodes.TextElement)] == parts


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.adoc", "[source,,linenums]\n.Title\n----\na\n\n== b\n----", ["prose: .Title", "code: a\n\n== b"]),
        ("a.adoc", "[source, C++]\nint a;\n\nText.", ["code c++: int a;", "prose: Text."]),
        ("a.adoc", "[source,role=synopsis]\n----\nf();\n----\n----\nout\n----", ["code: f();", "literal: out"]),
        ("a.adoc", "[latexmath]\n++++\nx\n++++\n////\nold\n////", ["literal: x", "comment: ////\nold\n////"]),
        ("a.adoc", "Run:\n\n  make\n\n  * one\n    two", ["prose: Run:", "literal: make", "prose: * one\n    two"]),
        ("a.adoc", "[open,refpage='f']\n--\nText\nifdef::x[]\n  more\n--", ["prose: Text", "prose: more"]),
        ("a.adoc", "----\n\n== Next\nText", ["prose: ----", "heading: == Next", "prose: Text"]),
        ("a.adoc", "where x\n= y\n\n[code]#a# and [b]", ["prose: where x\n= y", "prose: [code]#a# and [b]"]),
        (
            "a.adoc",
            "|===\na|\n[source]\n----\nf();\n----\n  | Does.\n\n| b\n|===\nText",
            ["table: |===\na|", "code: f();", "table: | Does.\n\n| b\n|===", "prose: Text"],
        ),
        ("a.adoc", "|===\n|[source,c]\n----\nf\n----\n|===", ["table: |===\n|[source,c]", "code c: f", "table: |==="]),
        ("a.adoc", ":names: a \\\n  b\n\nText", ["prose: Text"]),
        ("a.rst", "Run::\n\n  make\n\n  all\n\nDone", ["prose: Run::", "literal: make\n\n  all", "prose: Done"]),
        ("a.rst", "* a::\n\n    b\n\n  c", ["prose: * a::", "literal: b", "prose: c"]),
        ("a.rst", ".. note::\n\n  A\n\n  .. code-block:: sh\n    :linenos:\n\n    b", ["prose: A", "code sh: b"]),
        ("a.rst", ".. note:: Mind\n   this.\n\n.. toctree::\n\n   page", ["prose: .. note:: Mind\n   this."]),
        ("a.rst", ".. list-table::\n  :widths: 1\n\n  * - a\n\n  * - b\n\nc", ["table: * - a\n\n  * - b", "prose: c"]),
        ("a.rst", "== ==\na  b\n\nc  d\n== ==\n\ne", ["table: == ==\na  b\n\nc  d\n== ==", "prose: e"]),
        ("a.rst", ".. _label:\n\n***\n A\n***\n\n+---+\n| a |\n+---+", ["heading: A", "table: +---+\n| a |\n+---+"]),
        ("a.md", "---\na: b\n---\n(x)=\nTitle\n===\n\n    out", ["heading: (x)=\nTitle", "literal: out"]),
        ("a.md", "- a\n\n  ```sh\n  b\n  ```\n\nc | d\n--|--", ["prose: - a", "code sh: b", "table: c | d\n--|--"]),
        ("a.md", "::::{grid}\n:gutter: 3\n:::{card}\nA\n```c\nb\n```\n:::\n::::", ["prose: A", "code c: b"]),
        ("a.md", "```{code-block} cpp\n:linenos:\na\n```\n```{eval-rst}\n.. b\n```", ["code cpp: a", "comment: .. b"]),
        (
            "a.h",
            "// Licence\n/**\n * Frees.\n *\n * @code{.c}\n * f();\n * @endcode\n */\nint f(); ///< Doc\n/// More.",
            [
                "comment: // Licence",
                "prose: * Frees.",
                "code c: * f();",
                "code cpp: int f(); ///< Doc",
                "prose: /// More.",
            ],
        ),
        ("a.cl", "/* a */ int b;\n\nint c;", ["code opencl_c: /* a */ int b;\n\nint c;"]),
        ("docs/CMakeLists.txt", "a()\n\nb()\n", ["code cmake: a()\n\nb()"]),
        ("LICENSE", "a\n\nb\n", ["literal: a\n\nb"]),
    ],
)
def test_blocks_have_the_kind_that_the_markup_gives_them(name, text, expected):
    assert content(name, text) == expected


def test_directives_nested_past_the_limit_are_literal():
    fences = [":" * length for length in range(60, 2, -1)]
    text = "\n".join([*(f"{fence}{{note}}" for fence in fences), "deep", *reversed(fences)])
    assert [block.kind for block in blocks_of("a.md", text)] == ["markup", "literal", "markup"]
