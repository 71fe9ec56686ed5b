"""The jobs that update a mirror, and store its sections and passages."""

import shutil
import socket

import pytest

from tests.pulls import PAGE
from tests.repos import prose
from tests.services.docs.conftest import REPO, collect
from tests.support import fresh, make_item
from triage.models import Analysis, Item, Job, Passage, Section
from triage.records import Location
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import update_mirror
from triage.services.docs.passages import fill_passages
from triage.services.docs.releases import track_releases
from triage.services.docs.sections import store_sections
from triage.services.jobs import JobError


def is_due(item):
    due = fresh(item).analysis_due_at is not None
    Item.objects.update(analysis_due_at=None)
    return due


def test_open_issues_are_located_again_only_when_the_docs_may_have_changed(project, settings):
    origin, issue = project.origin, make_item(1, repo=REPO)
    steps = [
        (lambda: None, True),
        (lambda: None, False),
        (lambda: origin.commit({"main.c": "int main;\n"}), False),
        (lambda: origin.record("commit", "--amend", "--message", "Rewritten"), True),
        (lambda: origin.commit({"docs/b.md": "New\n"}), True),
        (lambda: shutil.rmtree(mirror_of(settings.FILE_SOURCES[REPO]).folder), True),
    ]
    for step, expected in steps:
        step()
        update_mirror(REPO)
        assert is_due(issue) == expected
    assert {"sections", "passages", "releases"} <= set(Job.objects.exclude(due_at=None).values_list("name", flat=True))


def test_closed_issues_are_located_again_only_after_a_force_push(project):
    update_mirror(REPO)
    issue = make_item(1, repo=REPO, state="closed")
    project.origin.commit({"docs/b.md": "New\n"})
    update_mirror(REPO)
    assert not is_due(issue)
    project.origin.record("commit", "--amend", "--message", "Rewritten")
    update_mirror(REPO)
    assert is_due(issue)


def test_without_a_mirror_the_job_explains_and_the_others_do_no_harm(project):
    project.fix(1, step=1)
    project.fix(2, step=1, base="stable", body="Backport of #1")
    original, pick = collect(project, 1), collect(project, 2)
    shutil.rmtree(project.origin.folder)
    with pytest.raises(JobError, match="the server has no such repository"):
        update_mirror(REPO)
    assert [job(REPO) for job in (store_sections, fill_passages, track_releases)] == [None] * 3
    assert fresh(pick).original == original


def test_only_a_refusal_makes_the_job_wait_long(project, settings):
    shutil.rmtree(project.origin.folder)
    with pytest.raises(JobError, match="no such repository") as refused:
        update_mirror(REPO)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.GITHUB_SERVER_URL = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(JobError, match="cannot be reached") as unreachable:
            update_mirror(REPO)
    assert refused.value.retry_at
    assert not unreachable.value.retry_at


def test_what_was_found_without_history_is_found_again(project, shallow):
    project.fix(1, step=1)
    origin = project.origin
    origin.git("clone", "--bare", "--depth=1", origin.folder.as_uri(), str(mirror_of(shallow).folder))
    place = Location(repo=REPO, commit=origin.head(), path=PAGE, start_line=1, end_line=1)
    pull = collect(project, 1, places=[place], state="open")
    fill_passages(REPO)
    assert Passage.objects.get().changed_by == ""
    update_mirror(REPO)
    fill_passages(REPO)
    assert (is_due(pull), Passage.objects.get().changed_by) == (True, "Ada")


def test_sections_follow_the_tip(project):
    for text, headings in [("# Queues\n\n## Flush\n", ["Queues", "Queues > Flush"]), ("# Events\n", ["Events"])]:
        tip = project.origin.commit({PAGE: text})
        update_mirror(REPO)
        store_sections(REPO)
        assert list(Section.objects.order_by("start_line").values_list("heading", "commit")) == [
            (h, tip) for h in headings
        ]


def test_places_get_their_passages_and_unused_ones_go(project, monkeypatch):
    monkeypatch.setattr("triage.services.docs.passages.MAX_STEP_PLACES", 1)
    tip = project.origin.commit({"docs/b.md": "# Events\n" + prose("event")}, "Describe events", by="Bo")
    places = [
        Location(repo=REPO, commit=commit, path="docs/b.md", start_line=2, end_line=3, anchor="events")
        for commit in ("f" * 40, tip)
    ]
    make_item(1, repo=REPO, places=places)
    update_mirror(REPO)
    assert [bool(fill_passages(REPO)) for _ in range(2)] == [True, False]
    passage = Passage.objects.get()
    assert (passage.text + "\n", passage.published_url) == (prose("event", 2), "https://docs.example.org/b.html#events")
    assert (passage.changed_commit, passage.changed_subject, passage.changed_by) == (tip, "Describe events", "Bo")
    assert [contact["name"] for contact in passage.ask] == ["Bo"]
    make_item(1, repo=REPO)
    fill_passages(REPO)
    assert not Passage.objects.exists()


def test_a_passage_gets_its_context_even_if_it_was_read_before(project):
    tip = project.origin.commit({"docs/a.adoc": "[NOTE]\n====\nx {leq} y\n====\n", "docs/b.adoc": ":leq: ≤\n:b: c\n"})
    make_item(1, repo=REPO, places=[Location(repo=REPO, commit=tip, path="docs/a.adoc", start_line=3, end_line=3)])
    update_mirror(REPO)
    for _ in range(2):
        Passage.objects.update(context=None)
        fill_passages(REPO)
        assert Passage.objects.get().context == {"lead": "[NOTE]\n====\n", "definitions": {"{leq}": "≤"}}


def test_the_text_before_a_fix_gets_its_context_and_keeps_it(project):
    project.origin.commit({"docs/a.md": "```c\nint teh;\n```\n"})
    commit = project.origin.commit({"docs/a.md": "```c\nint the;\n```\n"})
    item = make_item(1, repo=REPO)
    words = {"before": "int teh;", "after": "int the;", "subject": "Fix", "committed_at": item.created_at.isoformat()}
    Analysis.objects.update(text_fix_json={"repo": REPO, "commit": commit, "path": "docs/a.md", **words})
    update_mirror(REPO)
    for _ in range(2):
        fill_passages(REPO)
        assert Passage.objects.get().context["lead"] == "```c\n"
