import subprocess
import textwrap

import pytest

from tests.reviews import FLUSH, PAGE, REPO, TEXT, Spec
from tests.support import make_item
from triage.diff import pulls
from triage.models import Item, Job
from triage.models.changes import PullChanges
from triage.services.analysis.job import make_due
from triage.services.changes import comparing, job
from triage.services.docs.mirror_updates import update_mirror


def changes(client, number):
    return client.get(f"/api/v1/items/{REPO}/{number}/changes")


def runs(client, number):
    sections = changes(client, number).json()["sections"]
    return [(run["op"], run["text"].strip()) for each in sections for run in each["runs"] if run["op"] != "same"]


@pytest.mark.parametrize("state", ["open", "merged"])
def test_the_api_gives_the_changed_words_by_section(spec, client, state):
    spec.pull(1, (FLUSH, textwrap.fill(FLUSH.replace("must", "may"), 30)), state=state)
    spec.sync()
    body = changes(client, 1).json()
    assert [body[key] for key in ("words_added", "words_removed", "words_moved", "only_reformats")] == [1, 1, 0, False]
    (section,) = body["sections"]
    assert (section["path"], section["section"]) == (PAGE, "API > Queues")
    assert section["callouts"] == [{"kind": "requirement", "before": "must", "after": "may"}]
    assert runs(client, 1) == [("removed", "must"), ("added", "may")]


def test_line_ends_and_a_bom_only_reformat(spec, client):
    spec.pull(1, files={PAGE: "\ufeff" + TEXT.replace("\n", "\r\n")})
    spec.sync()
    assert changes(client, 1).json()["only_reformats"]


@pytest.mark.parametrize("files", [{"docs/figure.png": b"\x89PNG\0"}, {PAGE: None, "docs/new.md": TEXT}, {PAGE: b"\0"}])
def test_a_change_that_has_no_words_is_never_called_a_reformat(spec, client, files):
    spec.pull(1, files=files)
    spec.sync()
    body = changes(client, 1).json()
    assert (body["only_reformats"], body["sections"]) == (False, [])


def test_a_picture_that_is_text_is_listed_as_not_compared(spec, client):
    spec.origin.commit({"docs/figure.svg": "<svg/>\n"})
    spec.pull(1, files={"docs/figure.svg": "<svg><g/></svg>\n"})
    spec.sync()
    body = changes(client, 1).json()
    assert (body["only_reformats"], [file["compared"] for file in body["files"]]) == (False, [False])


def test_a_small_change_outside_the_docs_is_shown_too(spec, client):
    spec.pull(1, files={"Makefile": "all: html\n"})
    spec.sync()
    assert runs(client, 1) == [("added", "all: html")]


def test_after_a_push_the_old_changes_are_not_shown_and_the_new_ones_follow(spec, client):
    spec.pull(1, ("must", "may"))
    spec.sync()
    spec.pull(1, ("must", "should"))
    assert "not been compared yet" in changes(client, 1).json()["error"]
    job.compare_pulls(REPO)
    assert "not in the mirror" in changes(client, 1).json()["error"]
    spec.sync()
    assert runs(client, 1) == [("removed", "must"), ("added", "should")]


def test_a_pull_request_past_the_limit_says_so(spec, client, monkeypatch):
    monkeypatch.setattr(pulls, "MAX_CHANGED_LINES", 3)
    item = spec.pull(1, ("queue", "list"))
    spec.sync()
    assert "more than 3 lines" in changes(client, 1).json()["error"]
    page = client.get(item.get_absolute_url()).text
    assert "more than 3 lines" in page and f"{item.url}/files" in page


def test_one_that_fails_holds_up_no_other(spec, client, monkeypatch):
    broken, _ = spec.pull(2, ("must", "may")), spec.pull(1, ("must", "can"))
    real = comparing.compare_pull
    monkeypatch.setattr(
        comparing, "compare_pull", lambda *given: 1 / 0 if given[3] == broken.thread.head_sha else real(*given)
    )
    spec.sync()
    assert "ZeroDivisionError" in changes(client, 2).json()["error"]
    assert changes(client, 1).status_code == 200


def test_an_issue_has_no_changes(spec, client):
    make_item(1, repo=REPO)
    assert changes(client, 1).status_code == 404
    assert client.get(f"/api/v1/items/{REPO}/1").json()["applies"] is None


def test_closed_pull_requests_wait_for_the_analysis_and_open_ones_only_for_theirs(spec):
    spec.pull(1, ("must", "may"))
    spec.pull(2, ("must", "can"), state="closed")
    make_due(Item.objects.filter(id=make_item(3, repo=REPO, state="closed").id))
    spec.sync()
    assert [row.item.number for row in PullChanges.objects.all()] == [1]


def test_an_idle_pass_starts_no_git_and_writes_nothing(spec, monkeypatch, django_assert_max_num_queries):
    for number, state in enumerate(["open", "closed", "open"], 1):
        spec.pull(number, ("must", "may"), state=state)
    spec.sync()
    monkeypatch.setattr(subprocess, "Popen", None)
    with django_assert_max_num_queries(12) as captured:
        assert job.compare_pulls(REPO) is None
    assert all(query["sql"].startswith("SELECT") for query in captured)


def test_an_updated_mirror_asks_for_the_job(spec):
    update_mirror(REPO)
    assert Job.objects.filter(name="changes", key=REPO, due_at__isnull=False).exists()


def test_a_shallow_source_gets_changes_and_conflicts(db, data_dir, settings, tmp_path, client):
    spec = Spec(settings, tmp_path, shallow=True)
    spec.origin.commit({"src/main.c": "int main;\n"})
    spec.pull(1, ("must", "may"))
    spec.pull(2, ("compleeted", "completed"))
    spec.origin.commit({PAGE: TEXT.replace("must", "shall"), "src/main.c": "long main;\n"})
    spec.sync()
    assert runs(client, 1) == [("removed", "must"), ("added", "may")]
    assert [client.get(f"/api/v1/items/{REPO}/{number}").json()["applies"] for number in (1, 2)] == [
        "conflict",
        "clean",
    ]
