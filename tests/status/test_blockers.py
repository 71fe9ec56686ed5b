import pytest

from tests.support import post, thread
from triage.sources import Source, SourcesError, parse_source
from triage.status.blockers import awaited_by

SOURCE = Source(repo="a/spec", project="A", blockers={"conformance_test": {"labels": "Needs-CTS", "repos": "a/CTS"}})
URL = "https://github.com/a/cts/pull/7"


def signs(**fields):
    return [each.label or str(each.link) for each in awaited_by(thread(1, repo="a/spec", **fields), SOURCE)]


@pytest.mark.parametrize(
    "words",
    [f"Blocked by {URL}.", f"We merge once [the test]({URL}) is in.", "Waiting for a/CTS#7", f"CTS tests:\n\n{URL}"],
)
def test_a_link_counts_if_its_sentence_says_that_something_waits(words):
    assert signs(body=words) == signs(comments=(post("ana", words),)) == ["a/CTS#7"]


@pytest.mark.parametrize(
    "words", [f"This came up in {URL}.", f"This is no longer blocked by {URL}.", "Blocked by b/other#7.", "Wait for #7"]
)
def test_other_links_do_not(words):
    assert signs(body=words) == []


def test_with_the_label_any_link_counts():
    assert signs(labels=("needs-cts", "bug"), body=f"See {URL}") == ["needs-cts", "a/CTS#7"]


@pytest.mark.parametrize(
    ("blockers", "words"),
    [
        ({"tests": {"label": "x"}}, "conformance_test, implementation"),
        ({"ratification": {"label": "x"}}, "mean labels"),
    ],
)
def test_a_mistake_in_the_sources_file_is_named(blockers, words):
    with pytest.raises(SourcesError, match=words):
        parse_source({"repo": "a/b", "project": "A", "blockers": blockers})
