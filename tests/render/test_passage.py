"""What holds for every language: no word is lost, marks land on their words, and a document can do no harm."""

import re
from html.parser import HTMLParser
from itertools import count

import pytest
from docutils.parsers.rst import roles
from docutils.utils import new_document
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.render.support import rendered, visible
from triage.render import Mark, PassageContext, passage, render_passage

# Each "W" becomes a word of its own.
BLOCKS = {
    "a.adoc": [
        *("W *W* _W_\n`W` [code]#W# <<a,W>>", "== W", "* W\nW\n** W\n* W", ". W\n+\nW\n. W", "W:: W", "NOTE: W"),
        *(".W\n[source]\n----\nW\n\nW\n----", "[TIP]\n====\nW\n\nW\n====", "// W", " W", "W footnote:[W] +\nW"),
        *('[cols="2"]\n|===\n| W | W\n\n| W\na|\n* W\n2+| W\n|===', "--\nW\n--", "ifdef::a[W]", "////\nW\n////"),
    ],
    "a.rst": [
        *("W **W** *W*\n``W`` :ref:`W <a>`", "W\n=======", "W\n-------", "* W\n  W\n\n  * W", "#. W\n#. W", "W\n  W"),
        *(".. note:: W\n   W\n\n   W", ".. code-block:: c\n   :caption: W\n\n   W\n   W", ".. W\n   W", "W::\n\n  W"),
        *(".. list-table:: W\n\n   * - W\n     - W\n   * - W\n     - W", ".. unheard:: W\n\n   W", ":W: W"),
        "+------+------+\n| W | W |\n+------+------+",
    ],
    "a.md": [
        *("W **W** *W*\n`W` [W](a.md)", "# W", "- W\n  W\n  - W", "1. W\n2. W", "> W", "```c\nW\n\nW\n```", "![W](a)"),
        *("| W | W |\n|--|--|\n| W | W |", ":::{note}\nW\n:::", "<!-- W -->", "<b>W</b>", "    W"),
    ],
    "a.h": [
        "/**\n * @brief W\n * W\n *\n * @param W W\n * @note W\n *\n * - W\n * @see W\n */\nint W();",
        *("/// W\n/// @p W", "/** W\n * @code\n * W\n * @endcode\n * @unheard W */"),
    ],
}
SIGNS = [*"*_`#+^~[]{}<>|@\\:=-.&\"' \n\t\0", "\n\n", "----\n", "|===\n", ".. ", "::", "/**", "*/", "```", "a", "pass:"]
ATTACKS = [
    *("<script>x</script>", "<img src=x onerror=x>", '" onclick="x', "pass:[<script>x</script>]", "+++<iframe>+++"),
    *("\n++++\n<script>x</script>\n++++\n", "link:javascript:x[a]", "[a](javascript:x)", "`a <javascript:x>`_"),
    *("\n\n.. raw:: html\n\n   <script>x</script>\n\n", "\n```{raw} html\n<script>x</script>\n```\n", "![a](//x/a)"),
    *("image::https://x/a[]", "&lt;script&gt;", r":math:`\text{</math><script>}`", '[x" onclick="x]#a#'),
]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@pytest.mark.parametrize("path", BLOCKS)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_lines_of_a_document_render_with_every_word_in_order_and_the_mark_on_its_word(path, data):
    numbers = count(100)
    blocks = data.draw(st.lists(st.sampled_from(BLOCKS[path]), min_size=1, max_size=5))
    text = re.sub(r"\bW\b|(?<=_)W", lambda _: f"w{next(numbers)}", "\n\n".join(blocks))
    lines = text.split("\n")
    start = data.draw(st.integers(1, len(lines)))
    end = data.draw(st.integers(start, len(lines)))
    words = re.findall(r"w\d+", "\n".join(lines[start - 1 : end]))
    marked = [data.draw(st.sampled_from(words))] if words else []
    html = rendered(path, text, start, end, marked=marked)
    if html or path != "a.h":  # a header's lines may be only code
        assert [word for word in re.findall(r"w\d+", visible(html)) if word in words] == words
        assert re.findall("<mark>(.*?)</mark>", html) == marked


@pytest.mark.parametrize("path", BLOCKS)
@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SIGNS + ATTACKS), max_size=14), st.integers(1, 4), st.integers(0, 30))
def test_no_text_makes_an_error_or_active_html(path, pieces, start, at):
    text = "/** " * (path == "a.h") + "".join(pieces)
    html = rendered(path, text, start) + render_passage(path, text, PassageContext(), [Mark(at, at + 9)])
    for tag, attributes in Elements(html).found:
        assert tag not in ("script", "img", "iframe", "style", "form", "svg")
        assert set(attributes) <= {"class", "title", "href", "rel", "value", "start", "colspan", "rowspan", "stretchy"}
        assert attributes.get("href", "https:").startswith(("http:", "https:", "mailto:"))


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.adoc", "include::FILE[]"),
        ("a.rst", ".. include:: FILE"),
        ("a.rst", ".. INCLUDE :: FILE"),
        ("a.rst", "..\tinclude:: FILE"),
        ("a.rst", ".. literalinclude:: FILE"),
        ("a.rst", ".. raw:: html\n   :file: FILE"),
        ("a.rst", ".. csv-table::\n   :file: FILE"),
        ("a.rst", ".. |a| raw:: html\n   :file: FILE\n\n|a|"),
        ("a.md", "```{include} FILE\n```"),
        ("a.md", "```{eval-rst}\n.. include:: FILE\n```"),
        ("a.h", "/** @include FILE */"),
    ],
)
def test_no_file_is_read(path, source, tmp_path):
    (tmp_path / "private").write_text("Zanzibar")
    assert "Zanzibar" not in rendered(path, source.replace("FILE", str(tmp_path / "private")))


def test_a_document_defines_no_role_for_the_next_one():
    rendered("a.rst", "..\trole:: loud(strong)")
    assert not roles.role("loud", None, 1, new_document("a").reporter)[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.adoc", "word\n" * passage.MAX_PASSAGE_LENGTH),
        ("a.rst", "*a\n" * 5000),
        ("a.rst", "a-" * 1000),
        ("a.rst", "a\n a\n" * 1000),
        ("a.md", "[" * 5000),
        ("a.md", "|a" * 300 + "\n" + "|-" * 300 + "\n" + "a\n" * 300),
        ("a.rst", "".join(f"{' ' * depth}.. note::\n\n" for depth in range(100))),
        ("a.rst", "- " * 1000 + "a"),
        ("a.adoc", "".join("=" * length + "\n" for length in range(4, 100))),
        ("a.adoc", ":a: {a}\n\n{a}"),
        ("a.adoc", "".join(f":a{n}: {f'{{a{n + 1}}}' * 30}\n" for n in range(8)) + "\n{a0}"),
    ],
    ids=range(11),
)
def test_text_past_a_limit_is_left_to_the_source_view(path, text):
    assert rendered(path, text, end=100_000) == ""


def test_a_passage_that_would_lose_a_word_is_left_to_the_source_view():
    assert rendered("a.md", "| A |\n|--|\n| kept | dropped |") == ""


@pytest.mark.parametrize(
    ("source", "words", "html"),
    [
        ("the cat and the dog", "the", "the cat and <mark>the</mark> dog"),
        ("is *not valid* here", "valid* here", "is <strong>not <mark>valid</mark></strong><mark> here</mark>"),
        ("gives {CL_INVALID_VALUE}.", "CL_INVALID_VALUE", "gives <mark><code>CL_INVALID_VALUE</code></mark>."),
        ("a < b && c", "< b &&", "a <mark>&lt; b &amp;&amp;</mark> c"),
        ("recieves", "ie", "rec<mark>ie</mark>ves"),
    ],
)
def test_marks(source, words, html):
    assert rendered("a.adoc", source, marked=[words]) == f"<p>{html}</p>"


def test_a_mark_on_markup_brings_its_line_along():
    html = rendered("a.adoc", "[[sec:old]]\n== Title", marked=["[[sec:old]]"])
    assert visible(html) == "Title In the markup [[sec:old]]"
