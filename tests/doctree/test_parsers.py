import docutils.core
import docutils.nodes
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.doctree.document import Document
from triage.plain_text import plain, word_spans

SUFFIXES = ["adoc", "rst", "md", "h", "xml", "tex"]
FRAGMENTS = [
    *("", "", "text", "= A", "== B", "[[id]]", "[#id]", "----", "--", "```", ".Caption", "|===", "include::a[]"),
    *("[open,refpage='f']", "[source,role=synopsis,id=api:f]", "{X_anchor}", "term::", "=====", ".. _label:", "# A"),
    *("(target)=", "---", "/**", "*/", "/** @defgroup G Title */", "int f();", '<a name="b">', "\r", "\x0c", "\u2028"),
]
MARKUP = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=40).map("\n".join)
TITLES = st.from_regex(r"[A-Z][a-z]{2,8}( [a-z]{2,8}){0,2}", fullmatch=True)


def outline(name, text):
    return [(section.heading, section.start_line) for section in Document(name, text).sections]


def last(name, text):
    return Document(name, text).sections[-1]


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(MARKUP)
def test_sections_and_blocks_cover_any_file_exactly(suffix, text):
    document = Document(f"page.{suffix}", text)
    lines = [line for part in document.sections for line in range(part.start_line, part.end_line + 1)]
    assert lines == list(range(1, document.length + 1))
    assert document.blocks == sorted({*document.blocks, *(part.start_line for part in document.sections)})
    assert "\n".join(document.lines(part.start_line, part.end_line) for part in document.sections) == document.text


@given(st.lists(st.tuples(st.integers(0, 3), TITLES), min_size=1, max_size=8))
def test_the_same_outline_comes_from_every_markup_and_from_docutils(wanted):
    levels = []
    for level, _ in wanted:
        levels.append(min(level, levels[-1] + 1) if levels else 0)
    pairs = [(level, title) for level, (_, title) in zip(levels, wanted, strict=True)]
    texts = {
        "a.adoc": "".join(f"{'=' * (level + 1)} {title}\n\nText.\n\n" for level, title in pairs),
        "a.md": "".join(f"{'#' * (level + 1)} {title}\n\nText.\n\n" for level, title in pairs),
        "a.rst": "".join(f"{title}\n{'=-~^'[level] * len(title)}\n\nText.\n\n" for level, title in pairs),
    }
    tree = docutils.core.publish_doctree(texts["a.rst"], settings_overrides={"doctitle_xform": False})

    def trail(node):
        above = trail(node.parent) if isinstance(node.parent, docutils.nodes.section) else []
        return [*above, node[0].astext()]

    expected = [" > ".join(trail(node)) for node in tree.findall(docutils.nodes.section)]
    for name, text in texts.items():
        assert [heading for heading, _ in outline(name, text)] == expected


@given(MARKUP)
def test_word_offsets_point_into_the_source(text):
    spans = list(word_spans(text))
    assert all(text[start:end].lower() == word for word, start, end in spans)
    assert len(spans) == len(plain(text).split())


@pytest.mark.parametrize(
    "source",
    [
        "{CL_BAD_anchor} if _size_ of the [code]#cl_mem#\n    is <<sec:zero,zero>>",
        "``CL_BAD`` if *size* of the :cpp:type:`cl_mem`\nis zero",
        "`CL_BAD` if **size** of the [cl_mem](https://example.org/a_b) is zero",
        " * @note #CL_BAD if @p size of the\n * {cl_mem_TYPE} is zero",
    ],
)
def test_source_reads_as_its_rendered_text(source):
    assert plain(source) == plain("CL_BAD if size of the cl_mem is zero")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.adoc", "= Top\n\n----\n\n== Listing\n----\n\n////\n== Comment\n////\n\nwhere x\n= y holds\n"),
        ("a.md", "---\ntitle: x\n---\n# Top\n\n```sh\n# comment\n```\n\n    # indented\n"),
        ("a.rst", "Top\n===\n\n::\n\n  Listing\n  -------\n\n----\n\n=== ===\na   b\n=== ===\n"),
    ],
)
def test_what_only_looks_like_a_heading_is_none(name, text):
    assert outline(name, text) == [("Top", 1)]


def test_an_unclosed_listing_hides_nothing():
    assert outline("a.adoc", "= Top\n\n----\n\n== Next\n") == [("Top", 1), ("Top > Next", 5)]


@pytest.mark.parametrize(
    ("name", "text", "anchors"),
    [
        ("a.adoc", "= A\n\n[[sec:b,Bee]]\n== B\n", ("sec:b",)),
        ("a.adoc", "= A\n\n[#bee]\n== B\n\n[[term]]term::\n", ("bee", "term")),
        ("a.adoc", "== Built-in [code]#vec# Types\n\n== Built-in vec types\n", ("_built_in_vec_types_2",)),
        ("a.rst", "A\n=\n\n.. _my_label:\n\nCalling ``__global__``\n------\n", ("calling-global", "my-label")),
        ("a.md", "# What's C++?\n\n(target)=\n# What's C++?\n", ("whats-c-1", "target")),
        ("a.md", "# A\n\n(target)=\n\n## B\n", ("b", "target")),
        ("a.rst", "Size\n====\n\n.. _second:\n\nSize\n====\n", ("second",)),
    ],
)
def test_anchors_are_those_of_the_built_page(name, text, anchors):
    assert last(name, text).anchors == anchors


def test_a_reference_page_is_a_section_and_its_parent_resumes_after_it():
    text = "== Queues\n\n[open,refpage='clFlush',alias='clFlushKHR']\n--\n| {CL_LAZY_anchor}\n--\n\nMore.\n"
    assert outline("a.txt", text) == [("Queues", 1), ("Queues > clFlush", 3), ("Queues", 7)]
    assert set(Document("a.txt", text).sections[1].symbols) == {"clFlush", "clFlushKHR", "CL_LAZY"}


def test_a_synopsis_is_a_section():
    entry = last("a.adoc", "== Queue\n\n.[apidef]#queue::wait#\n[source,role=synopsis,id=api:queue-wait]\n----\n----\n")
    assert entry[1:6] == ("Queue > queue::wait", 3, 6, ("api:queue-wait",), ("queue::wait",))


def test_doc_comments_belong_to_their_declarations_and_groups():
    text = (
        "/**\n * @defgroup Event Event Management\n */\n"
        "/** Records. */\nDEPRECATED(WHY)\nerror_t eventRecord(int e);\n"
        "/// Properties.\ntypedef struct props {\n    int coreCount;  ///< Cores.\n} props;\n"
    )
    assert outline("a.h", text)[1:] == [("Event Management > eventRecord", 4), ("Event Management > props", 7)]
    assert "coreCount" in last("a.h", text).symbols


def test_the_enclosing_group_resumes_where_an_inner_one_closes():
    text = (
        "/** @defgroup Memory Memory @{ */\n/**\n * @defgroup Pool Pools\n * @{\n */\n/** A. */\nint poolGet();\n"
        "/** @} */\n/** B. */\nint copy();\n/** @} */\n/** C. */\nint quit();\n"
    )
    headings = [heading for heading, _ in outline("a.h", text) if " > " in heading]
    assert headings == ["Pools > poolGet", "Memory > copy", "a.h > quit"]


def test_an_indented_comment_may_close_a_group_but_is_no_entry():
    text = (
        "/** @defgroup Memory Memory @{ */\n/** @defgroup Pool Pools @{ */\n /**\n * @}\n */\n"
        "/** B. */\nstruct box {\n  /** A member. */\n  int size;\n};\n"
    )
    assert [heading for heading, _ in outline("a.h", text) if " > " in heading] == ["Memory > box"]


def test_registry_entries_are_sections():
    text = (
        '<r>\n<command>\n<proto><name>clGo</name></proto>\n</command>\n<extension name="cl_x">\n<enum name="CL_Y"/>\n'
    )
    assert outline("a.xml", text) == [("clGo", 1), ("cl_x", 5)]
    assert last("a.xml", text).symbols == ("cl_x", "CL_Y")
