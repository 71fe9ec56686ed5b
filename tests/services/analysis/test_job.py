import pytest

from tests.mirrored import FAULTY, REPO, Manual
from tests.support import HIP, OPENCL, days_ago, fresh, post, store, thread
from triage.models import Item, Job
from triage.models.github import Sighting
from triage.services import jobs
from triage.services.analysis import job
from triage.services.database.setup import register_sources
from triage.services.jobs import scheduler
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


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(job, "MAX_STEP_ITEMS", 1)
    monkeypatch.setattr(job, "MIN_SHARED_BACKLOG", 2)


def analyzed():
    return list(Item.objects.exclude(analysis=None).order_by("analysis__analyzed_at").values_list("number", flat=True))


def test_new_history_does_not_interrupt_another_sources_but_an_open_item_does(small_steps):
    def step():
        return scheduler.run_next(Job.objects.filter(name="analyze"))

    for number in (1, 2, 3):
        store(thread(number, state="closed"))
    step(), step()
    store(thread(4, repo=OPENCL, state="closed"))
    store(thread(5, repo=OPENCL))
    step()
    store(thread(6, repo=OPENCL, state="closed"))
    while step():
        pass
    assert analyzed() == [1, 2, 5, 3, 4, 6]


def test_a_long_backlog_is_shared_from_its_far_end(small_steps):
    for number in range(1, 6):
        store(thread(number, state="closed"))
    job.analyze_due(HIP)
    while scheduler.run_next(Job.objects.filter(name="backlog")):
        pass
    assert analyzed() == [1, 5, 4]
    while job.analyze_due(HIP):
        pass
    assert analyzed() == [1, 5, 4, 2, 3]


def test_a_slow_worker_does_not_overwrite_the_analysis_of_a_later_edit(monkeypatch):
    item, analyze_batch = store(thread(1, title="Crash in the driver", body="It segfaults.")), job._analyze_batch

    def overtaken(*arguments):
        outdated = analyze_batch(*arguments)
        monkeypatch.setattr(job, "_analyze_batch", analyze_batch)
        store(thread(1, updated_at=days_ago(1), **TYPO))
        job.analyze_due(HIP)
        return outdated

    monkeypatch.setattr(job, "_analyze_batch", overtaken)
    job.analyze_due(HIP)
    assert fresh(item).category == "syntax_error"


@pytest.mark.parametrize("outline", [True, False])
def test_an_outline_that_turns_out_to_be_docs_is_read_in_the_same_pass(outline):
    Sighting.objects.create(item=store(thread(1, **TYPO)), read_at=days_ago(0), outline=outline)
    job.analyze_due(HIP)
    assert Job.objects.filter(name="collect", key=HIP, due_at__isnull=False).exists() == outline


@pytest.mark.parametrize(("form", "is_kept"), [("> {}", True), ("```\n{}\n```", False)])
def test_an_issue_that_quotes_the_docs_is_not_hidden_as_noise(settings, tmp_path, form, is_kept):
    manual, crash = Manual(settings, tmp_path), "My program crashes with a segfault on this GPU driver."
    item = manual.sync(manual.file_issue(title="Segfault at runtime", body=f"{crash}\n\n{form.format(FAULTY)}"))
    assert (item.category != "not_docs") == is_kept
    assert (item.doubtful and item.analysis.label.reasons[0].startswith("quotes our docs: “The flush")) == is_kept


def test_a_collector_that_is_waiting_is_not_woken_for_an_outline():
    Sighting.objects.create(item=store(thread(1, **TYPO)), read_at=days_ago(0), outline=True)
    waiting = Job.objects.create(name="collect", key=HIP, due_at=days_ago(-1))
    job.analyze_due(HIP)
    assert Job.objects.get(id=waiting.id).due_at == waiting.due_at


def test_the_later_jobs_are_asked_for_whoever_saves_the_last_item(small_steps, monkeypatch):
    items, analyze_batch = [store(thread(number, state="closed")) for number in (1, 2, 3)], job._analyze_batch

    def overtaken(*arguments):
        Item.objects.exclude(id=items[-1].id).update(analysis_due_at=None)
        return analyze_batch(*arguments)

    monkeypatch.setattr(job, "_analyze_batch", overtaken)
    job.share_backlog(HIP)
    assert Job.objects.filter(name="releases", key=HIP, due_at__isnull=False).exists()
