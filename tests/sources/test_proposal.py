import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.sources import parse_source
from triage.sources.proposal import Survey, doc_patterns, propose


def keys_for(**facts):
    return propose(Survey(repo="acme/widgets", default_branch="trunk", **facts))[0]


@pytest.mark.parametrize(
    ("paths", "patterns"),
    [
        ("README.md docs/a.rst docs/api/b.rst src/a.c", "/docs/ /*.md"),
        ("Doc/index.rst lib/doc/a.md lib/doc/b.md", "/lib/doc/ /Doc/"),
        ("source/conf.py source/index.rst source/more/a.rst", "/source/"),
        ("chapters/a.adoc chapters/b.adoc chapters/more/c.adoc chapters/build.py", "/chapters/**/*.adoc"),
        ("src/a/README.md src/b/README.md src/c/README.md", ""),
        ("third_party/zlib/docs/a.md .github/docs/a.md tests/docs/a.md docs/logo.png", ""),
        ("[v1]/docs/a.md", r"/\[v1\]/docs/"),
    ],
)
def test_doc_paths(paths, patterns):
    assert doc_patterns(paths.split()) == tuple(patterns.split())


def test_labels_are_matched_whole_and_keep_their_spelling():
    keys = keys_for(labels=["Type: Documentation", "docker", "S-needs-repro", "not confirmed", "On Hold", "bug"])
    assert keys["category_labels"] == {"Type: Documentation": "docs"}
    assert keys["status_labels"] == {"S-needs-repro": "needs_info", "On Hold": "parked"}


def test_a_bug_is_an_error_in_the_docs_only_where_there_is_nothing_else():
    keys = keys_for(labels=["bug"], paths=["docs/a.md", "docs/b.md", "Makefile"])
    assert (keys["docs_only"], keys["category_labels"]) == (True, {"bug": "semantic_error"})


def test_a_large_repository_is_shallow():
    assert keys_for(kilobytes=2_000_000)["shallow"]
    assert "shallow" not in keys_for(kilobytes=50_000)


@pytest.mark.parametrize(
    ("tags", "pattern"),
    [("v1.0 v1.1 nightly", "v[0-9]*"), ("rocm-6.1.0 rocm-6.2.0 v0.1", "rocm-[0-9]*"), ("nightly", None)],
)
def test_release_tags(tags, pattern):
    assert keys_for(tags=tags.split()).get("release_tags") == pattern


NAMES = st.sampled_from(["docs", "a.md", "conf.py"]) | st.text("ab .*![]{},#\\~:é\t", min_size=1, max_size=5)
PATHS = st.lists(NAMES.filter(lambda name: name.strip(".")), min_size=1, max_size=4).map("/".join)


@given(st.lists(PATHS, max_size=20), st.lists(st.text(min_size=1, max_size=20), max_size=5))
def test_a_proposal_is_always_a_valid_source(paths, labels):
    keys = keys_for(paths=[*paths, *(f"{path}/docs/a.md" for path in paths)], labels=labels)
    assert parse_source(keys | {"repo": "acme/widgets"}).branch == "trunk"
