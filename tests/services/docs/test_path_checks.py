import pytest

from tests.mirrored import REPO, Manual
from triage.services.docs.mirror_updates import update_mirror
from triage.services.docs.path_checks import unmatched_docs_warning
from triage.sources import Source, Sources


@pytest.mark.parametrize(
    ("docs", "unmatched"),
    [
        (["/docs/"], ""),
        (["/docs/", "/latex/*.tex"], ""),
        (["/docs/", "/dcos/"], "/dcos/"),
        (["/latex/*.tex"], "/latex/*.tex"),
    ],
)
def test_only_an_entry_that_can_give_no_places_is_warned_of(sources, settings, tmp_path, docs, unmatched):
    origin = Manual(settings, tmp_path).origin
    origin.branch("old", "main")
    origin.commit({"latex/book.tex": "Old text.\n"})
    origin.git("update-ref", "refs/pull/1/head", origin.head())
    origin.switch("main")
    source = Source(repo=REPO, project="Acme", branch="main", docs=docs)
    settings.FILE_SOURCES = Sources(source)
    update_mirror(REPO)
    warning = unmatched_docs_warning(source)
    assert f"matches {unmatched}." in warning if unmatched else warning == ""
