import pytest

from tests.mirrored import REPO, Manual
from tests.support import HIP, days_ago, fresh, post, store, thread
from triage.models import Job
from triage.services import jobs
from triage.services.analysis import job
from triage.services.database.setup import register_sources
from triage.sources import Sources

pytestmark = pytest.mark.usefixtures("sources")
TYPO = {"title": "Typo in the docs", "body": "docs/install/build.rst has a typo: 'recieve' should be 'receive'."}


def analyzed_at(item):
    job.analyze_due(HIP)
    return fresh(item).analysis.analyzed_at


def test_an_item_is_pending_and_then_classified_and_linked_without_a_mirror():
    item = store(thread(1, **TYPO))
    assert (item.analysis_state, item.category, item.status) == ("pending", "", "needs_triage")
    assert job.analyze_due(HIP) is None
    item = fresh(item)
    assert (item.analysis_state, item.category) == ("done", "syntax_error")
    assert [place.path for place in item.places.all()] == ["docs/install/build.rst"]


def test_analysis_is_repeated_only_when_its_inputs_change(settings):
    item = store(thread(1, **TYPO))
    first = analyzed_at(item)
    store(thread(1, assignees=("ana",), updated_at=days_ago(4), **TYPO))
    assert analyzed_at(item) == first
    store(thread(1, comments=(post("ana", "See README.md"),), updated_at=days_ago(3), **TYPO))
    assert (second := analyzed_at(item)) > first
    settings.FILE_SOURCES = Sources(settings.FILE_SOURCES[HIP].model_copy(update={"maintainers": ("reporter",)}))
    register_sources()
    assert analyzed_at(item) > second
    assert fresh(item).status == "confirmed"


@pytest.mark.parametrize(
    ("author", "hidden", "paths"),
    [("ana", "", ["docs/faq.md"]), ("ana", "spam", []), ("helper[bot]", "", []), ("Triage-Robot", "", [])],
)
def test_only_a_persons_visible_comment_leads_to_a_place(settings, tmp_path, author, hidden, paths):
    manual = Manual(settings, tmp_path, bots=["triage-robot"])
    manual.origin.commit({"docs/faq.md": "# Questions\n\nAsk away.\n"})
    comments = (post(author, "See docs/faq.md", hidden=hidden),)
    item = manual.sync(store(thread(1, repo=REPO, title="Typo", comments=comments)))
    assert [place.path for place in item.places.all()] == paths


def test_history_waits_for_the_mirrors_first_try():
    jobs.request("mirror", HIP)
    items = [store(thread(1, state="closed")), store(thread(2))]
    assert job.analyze_due(HIP) and job.analyze_due(HIP)
    assert [fresh(item).analysis_state for item in items] == ["pending", "done"]
    Job.objects.update(tried_at=days_ago(0))
    assert job.analyze_due(HIP) is None


def test_an_edit_during_the_analysis_is_analysed_next(monkeypatch):
    analyze_item, item = job.analyze_item, store(thread(1))

    def edit_then_analyze(*arguments):
        store(thread(1, updated_at=days_ago(1), **TYPO))
        return analyze_item(*arguments)

    monkeypatch.setattr(job, "analyze_item", edit_then_analyze)
    assert job.analyze_due(HIP)
    assert job.analyze_due(HIP) is None
    assert fresh(item).category == "syntax_error"


def test_a_thread_that_breaks_the_status_rules_is_stored_all_the_same(monkeypatch):
    monkeypatch.setattr("triage.services.items.derived_columns.judge", None)
    monkeypatch.setattr("triage.services.items.fix_links.fix_claims", None)
    items = [store(thread(1)), store(thread(2, kind="pull")), store(thread(3, kind="pull", state="merged"))]
    assert [item.status for item in items] == ["needs_triage", "needs_review", "merged"]
    assert "could not be read" in items[0].status_reason


def test_an_item_is_analysed_again_if_the_mirror_arrives_meanwhile(monkeypatch, settings):
    analyze_item, item = job.analyze_item, store(thread(1, kind="pull"))

    def analyze_as_the_mirror_arrives(*arguments):
        job.mirror_updated(settings.FILE_SOURCES[HIP], docs_changed=True)
        return analyze_item(*arguments)

    monkeypatch.setattr(job, "analyze_item", analyze_as_the_mirror_arrives)
    job.analyze_due(HIP)
    assert fresh(item).analysis_due_at
