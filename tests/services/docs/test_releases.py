"""The `releases` job, and the pages and routes that show what it stores."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from markdown_it import MarkdownIt

from tests.pulls import PAGE
from tests.services.docs.conftest import REPO, collect, track
from tests.support import fresh, make_item
from triage.models import Analysis, Decision, Item, Job
from triage.models.analysis import TEXT_FIX
from triage.queries.releases import delivery_of, missing_backports
from triage.records import ChangedFile, TextFix
from triage.services.docs.mirror_cache import mirror_of
from triage.services.items.decide import Changes, decide, undo
from triage.services.items.recompute import recompute

MARKUP = "<img src=x> *a* [b](c) @everyone"


def test_a_shallow_source_gets_the_pull_requests_in_scope_and_their_releases(project, shallow):
    project.fix(1, step=1, how="squash")
    project.release("v1.1")
    project.propose(2, step=2)
    ours = collect(project, 1, files=(ChangedFile(path=PAGE),))
    others = collect(project, 2, files=(ChangedFile(path="other/a.md"),))
    track()
    assert [mirror_of(shallow).has_pull(item.thread) for item in (ours, others)] == [True, False]
    assert (delivery_of(fresh(ours)).tag, missing()) == ("v1.1", [1])


@pytest.fixture
def history(project):
    """#1 is picked by #2 and released, #3 and #4 lack backports, #5 is new content, and #6 is an open pick of #4."""
    project.fix(1, step=1, body="Fixes #10")
    project.fix(2, step=1, base="stable", body="Cherry pick #1 from main")
    project.release("v1.1", "stable")
    for number in (3, 4, 5):
        project.fix(number, step=number, body="Fixes #11" * (number == 3))
    project.propose(6, step=4, base="stable", body="Backport of #4")
    special = {3: {"title": MARKUP, "category": "semantic_error"}, 5: {"category": "new_content"}}
    items = {number: collect(project, number, **special.get(number, {})) for number in project.threads}
    items |= {number: make_item(number, repo=REPO, state="closed") for number in (10, 11)}
    track()
    return {number: fresh(item) for number, item in items.items()}


def missing(**more):
    return [row.item.number for row in missing_backports(**more)]


def test_picks_are_folded_and_counted_once(history):
    assert (history[2].original, history[6].original) == (history[1], history[4])
    assert sorted(Item.objects.counted().filter(kind="pull").values_list("number", flat=True)) == [1, 3, 4, 5, 6]
    assert [(row.item.number, row.branch, row.open_pick) for row in missing_backports("Acme")] == [
        (3, "stable", None),
        (4, "stable", history[6]),
    ]


def test_a_fixed_item_says_whether_it_is_released(history):
    assert {number: delivery_of(history[number]).words for number in (1, 10, 3, 11, 6)} == {
        1: "Released in v1.1",
        10: "Released in v1.1",
        3: "Merged, not released yet",
        11: "Merged, not released yet",
        6: "",
    }


def test_an_issue_fixed_in_the_text_alone_is_released_with_its_commit(project):
    commit = project.origin.replace(PAGE, "step 1 ", "stage 1 ")
    fix = TextFix(repo=REPO, commit=commit, subject="", committed_at=project.origin.now, path=PAGE, before="", after="")
    issue = make_item(1, repo=REPO)
    Analysis.objects.update(text_fix_json=TEXT_FIX.dump_python(fix, mode="json"))
    recompute([issue.id])
    project.release("v1.1")
    track()
    assert delivery_of(fresh(issue)).tag == "v1.1"


def test_a_release_changes_only_the_items_that_it_holds(project, history):
    project.merge(6)
    collect(project, 6)
    project.release("v1.2", "stable")
    before = dict(Item.objects.values_list("number", "changed_at"))
    track()
    assert {item.number for item in Item.objects.all() if item.changed_at != before[item.number]} == {4, 6}
    assert (missing(), delivery_of(history[4]).tag) == ([3], "v1.2")


def test_a_dismissal_is_a_decision_that_lasts_until_it_is_taken_back(project, history, maintainer):
    decide(maintainer, [history[3]], Changes(skip_backport=True))
    project.release("v1.2", "stable")
    track()
    assert (missing(), missing(dismissed=True), delivery_of(history[3]).dismissed) == ([4], [3], True)
    withdrawal = decide(maintainer, [history[3]], Changes(skip_backport=None))
    assert missing() == [3, 4]
    undo(maintainer, list(Decision.objects.filter(batch=withdrawal)))
    assert missing() == [4]
    decide(maintainer, [history[5]], Changes(category="syntax_error"))
    assert missing() == [4, 5]


def test_the_backports_page_lists_and_dismisses(history, signed_in):
    page = signed_in.get("/backports").text
    assert "&lt;img src=x&gt;" in page
    assert "Its pick #6 is open" in page
    assert 'value="skip_backport:true"' in page
    signed_in.post("/decide", {"item": history[4].id, "decision": "skip_backport:true"})
    assert "Reword step 4" not in signed_in.get("/backports").text
    assert "Reword step 4" in signed_in.get("/backports?dismissed=true").text
    assert signed_in.get("/backports?project=Nope").status_code == 404


def test_the_pages_never_call_an_unread_branch_complete(project, client):
    assert "has not been read from git yet" in client.get("/releases").text
    assert "Nothing is missing" not in client.get("/backports").text
    project.origin.git("branch", "--delete", "stable")
    track()
    page = client.get("/backports").text
    assert "has no branch <code>stable</code>" in page
    assert "Nothing is missing" not in page


def test_backports_give_no_all_clear_while_the_mirror_fails(project, client):
    track()
    Job.objects.all().delete()
    Job.objects.bulk_create(Job(name=name, key=REPO, succeeded_at=timezone.now()) for name in ("collect", "mirror"))
    assert "Nothing is missing" in client.get("/backports").text
    assert "No changes." in client.get("/releases?format=md").text
    Job.objects.filter(name="mirror").update(error="git cannot fetch")
    assert "Nothing is missing" not in client.get("/backports").text
    assert "No changes" not in client.get("/releases?format=md").text + client.get("/releases").text
    for address in ("/backports", "/releases", "/releases?format=md", "/api/v1/backports"):
        assert f"The mirror of {REPO} is failing" in client.get(address).text


def test_the_change_log_has_direct_commits_and_says_what_it_could_not_trace(project, client):
    for number, how in enumerate(("merge", "squash", "rebase"), 1):
        project.fix(number, step=number, how=how)
        collect(project, number)
    project.origin.replace(PAGE, "step 7 ", "stage 7 ", "Mend step seven")
    project.origin.commit({"src/a.c": "int a;"}, "No docs")
    project.release("v1.1")
    project.origin.replace(PAGE, "step 8 ", "stage 8 ", "Mend step eight")
    make_item(20, repo=REPO, kind="pull", state="merged", closed_at=timezone.now())
    track()

    def commits(**query):
        return [each["subject"] for each in client.get(f"/api/v1/releases/{REPO}", query).json()["commits"]]

    assert (commits(until="v1.1"), commits()) == (["Mend step seven"], ["Mend step eight"])
    for address in ("/releases", "/releases?format=md"):
        assert "Mend step eight" in client.get(address).text and "Not listed: 1 that" in client.get(address).text


def test_the_oldest_tag_is_not_called_the_release_of_a_fix(project):
    project.origin.git("tag", "--delete", "v1.0")
    project.fix(1, step=1)
    project.release("v3.3")
    item = collect(project, 1)
    track()
    assert delivery_of(fresh(item)).words == "Already in v3.3, the oldest known release"


def test_the_change_log_is_by_category_and_keeps_titles_as_text(history, client):
    markdown = client.get("/releases?format=md").text
    assert [line[3:] for line in markdown.splitlines() if line.startswith("## ")] == [
        "Corrections",
        "Clarifications",
        "New content",
    ]
    assert "&lt;img src=x&gt; *a* [b](c) @\u2060everyone" in MarkdownIt().render(markdown)
    assert "fixes #11" in markdown
    assert "Since v1.1" in client.get("/releases").text
    assert client.get("/releases?since=v1.1&until=v1.0").status_code == 400
    assert client.get("/releases?repo=other/repo").status_code == 404


@pytest.mark.parametrize(
    ("query", "numbers"),
    [({}, [3, 4, 5]), ({"until": "v1.1"}, [1]), ({"since": "v1.0"}, [3, 1, 4, 5]), ({"until": "v1.0"}, [])],
)
def test_the_api_gives_the_changes_between_releases(history, client, query, numbers):
    assert [change["number"] for change in client.get(f"/api/v1/releases/{REPO}", query).json()["changes"]] == numbers


def test_the_api_lists_releases_and_backports(history, client):
    assert [tag["name"] for tag in client.get("/api/v1/releases").json()["items"][0]["tags"]] == ["v1.0", "v1.1"]
    first = client.get("/api/v1/backports?project=acme&limit=1").json()
    second = client.get(first["next"]).json()
    assert [(row["item"]["number"], row["open_pick"]) for row in first["items"] + second["items"]] == [
        (3, None),
        (4, f"{REPO}#6"),
    ]
    routes = ("backports?project=nope", f"releases/{REPO}?until=v9", "releases/other/repo")
    assert [client.get(f"/api/v1/{route}").status_code for route in routes] == [422, 422, 404]


def test_more_fixes_take_no_more_queries(project, history, client):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for address in ("/backports", "/releases", "/api/v1/backports", f"/api/v1/releases/{REPO}"):
                assert client.get(address).status_code == 200
        return len(captured)

    queries()
    before = queries()
    for number in (7, 8, 9):
        project.fix(number, step=number)
        collect(project, number)
    track()
    assert queries() == before
