import pytest

from tests.locate.samples import MANUAL, SITE, docs_of, find, spec_docs
from triage.doctree import published_url
from triage.git.mirror import MirrorError


def test_an_included_header_belongs_to_the_section_that_includes_it(origin):
    docs = spec_docs(origin)
    section = docs.tree().section_at("docs/headers/gear.h", 2)
    assert (section.heading, section.symbols) == ("Runtime > Gears > gear.h", ("gear", "count_teeth"))
    assert published_url(docs.source, docs.tree(), section.path, section.anchors[0]) == f"{SITE}spec.html#_gears"


def test_equal_titles_are_counted_through_the_whole_page(origin):
    docs = spec_docs(origin)
    assert published_url(docs.source, docs.tree(), "docs/runtime.adoc", "_overview") == f"{SITE}spec.html#_overview_2"


def test_a_page_of_its_own_has_an_address_without_the_tree(origin):
    origin.commit(MANUAL)
    source = docs_of(origin).source
    assert published_url(source, None, "docs/how to/memory.rst", "pinned") == f"{SITE}how%20to/memory.html#pinned"
    assert published_url(source, None, "README.md") is None


def test_the_next_commit_parses_only_what_changed(origin):
    first = origin.commit(MANUAL)
    origin.replace("docs/install.md", "Reboot", "Restart")
    docs = docs_of(origin)
    before, after = docs.tree(first).documents, docs.tree().documents
    assert [path for path in after if after[path] is not before[path]] == ["docs/install.md"]


def test_crlf_and_a_bom_change_nothing(origin):
    first = origin.commit(MANUAL)
    origin.commit({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in MANUAL.items()})
    docs = docs_of(origin)
    assert docs.tree().sections == docs.tree(first).sections


def test_unknown_markup_is_searchable_and_what_is_not_text_is_left_out(origin):
    origin.commit({"docs/a.tex": "\\emph{Flywheels} store momentum.\n", "docs/b.md": b"\0\1", "docs/c.svg": "<svg/>"})
    docs = docs_of(origin)
    assert list(docs.tree().documents) == ["docs/a.tex"]
    assert find(docs, "Do flywheels store momentum?")[0].path == "docs/a.tex"


def test_files_that_include_each_other_are_read_once(origin):
    origin.commit({f"docs/{a}.adoc": f"== {a}\n\ninclude::{b}.adoc[]\n" for a, b in ("ab", "bc", "cb")})
    assert [len(book.paths) for book in docs_of(origin).tree().books] == [3]


def test_an_unknown_commit_is_named(origin):
    origin.commit(MANUAL)
    with pytest.raises(MirrorError, match="no commit 'nowhere'"):
        find(docs_of(origin), "Reboot", ref="nowhere")
