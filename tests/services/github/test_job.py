from datetime import date, timedelta

import pytest

from tests.standin.sample import START, fill
from tests.support import make_item
from triage.models import Item, Repository
from triage.models.github import Allowance, Collection
from triage.records import ChangedFile, Location, Post, Ref, Thread
from triage.services.analysis.text_input import TextInput
from triage.services.github.job import read_all_again, start_pass
from triage.services.items.decide import Changes, decide

DOCS, TOOLS = "acme/docs", "acme/tools"


def test_a_pull_request_arrives_whole(site, github):
    github.upsert(
        DOCS,
        2,
        kind="pull",
        title="Fix a typo",
        body="Fixes #1",
        author="helper[bot]",
        updated_at=START,
        labels=["editorial"],
        assignees=["mira"],
        milestone="Rev 2",
        draft=True,
        comments=[{"author": None, "body": "Why?"}],
        reviews=[{"author": "mira", "association": "MEMBER", "state": "APPROVED"}, {"state": "PENDING"}],
        review_requests=["sam", "acme/editors"],
        review_decision="APPROVED",
        mergeable="CONFLICTING",
        checks="FAILURE",
        files=[{"path": "docs/old.md", "status": "removed", "additions": 0, "deletions": 9}],
        closes=[1],
    )
    site.run()
    assert site.item(2).thread == Thread(
        repo=DOCS,
        number=2,
        kind="pull",
        title="Fix a typo",
        body="Fixes #1",
        author="helper[bot]",
        created_at=START,
        updated_at=START,
        labels=("editorial",),
        assignees=("mira",),
        milestone="Rev 2",
        draft=True,
        comments=(Post(author=None, body="Why?", created_at=START),),
        reviews=(Post(author="mira", association="MEMBER", verdict="APPROVED", created_at=START),),
        review_requests=("sam", "acme/editors"),
        review_decision="APPROVED",
        conflicts=True,
        checks_failing=True,
        pushed_at=START,
        base_ref="main",
        base_sha="a" * 40,
        head_sha="b" * 40,
        files=(ChangedFile(path="docs/old.md", status="removed", deletions=9),),
        closes=(Ref(DOCS, 1),),
    )


@pytest.mark.parametrize("token", ["any", ""])
def test_text_that_a_database_would_refuse_is_cleaned(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    github.upsert(DOCS, 1, title="a\0b\ud83d", body="one\r\ntwo 😀" + "x" * 65_000, comments=[{"body": "\0c"}])
    site.run()
    thread = site.item(1).thread
    assert (thread.title, thread.body, thread.comments[0].body) == ("ab", "one\ntwo 😀" + "x" * 65_000, "c")


@pytest.mark.parametrize("token", ["any", ""])
def test_who_merged_a_pull_request_is_stored(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    for number, login in enumerate(["mira", "queue[bot]", None], start=1):
        github.upsert(DOCS, number, kind="pull", state="merged", merged_by=login, updated_at=START)
    site.run()
    assert [site.item(number).thread.merged_by for number in (1, 2, 3)] == ["mira", "queue[bot]", None]


def test_long_threads_are_not_cut_and_share_their_further_pages(site, github):
    files = [{"path": f"docs/{n}.md"} for n in range(3000)]
    github.upsert(DOCS, 1, kind="pull", files=files, updated_at=START)
    talk = [{"body": str(n), "state": "COMMENTED"} for n in range(250)]
    fill(github, DOCS, 5, start=2, kind="pull", state="open", comments=talk, reviews=talk[:101])
    requests = site.run()
    assert [file.path for file in site.item(1).thread.files] == [file["path"] for file in files]
    assert [post.body for post in site.item(6).thread.comments] == [post["body"] for post in talk]
    assert len(site.item(6).thread.reviews) == 101
    assert len(requests) == 2 + 1 + 29  # the changes, the one list that is not empty, and the further pages


def test_every_source_has_its_open_items_before_any_history(site, github):
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    fill(github, DOCS, 30)
    fill(github, TOOLS, 150, state="open", kind="issue")
    site.run(steps=3 + 4)
    assert Item.objects.open().count() == Item.objects.count() == 10 + 150
    assert Collection.objects.filter(current_at__isnull=False).count() == 2
    assert site.job().progress.startswith("Reading closed ")
    site.run(ask=False)
    assert Item.objects.count() == 180


def test_history_comes_newest_first_while_updates_keep_flowing(site, github):
    fill(github, DOCS, 250, kind="pull", state="merged")
    site.run(steps=5)
    assert sorted(Item.objects.values_list("number", flat=True)) == list(range(211, 251))
    assert site.job().progress == "Reading closed pull requests: 40 of 250"
    github.upsert(DOCS, 300, title="Just filed")
    site.pass_time(minutes=3)
    site.run(steps=2, ask=False)
    assert (site.item(300).title, Item.objects.count()) == ("Just filed", 41)


def test_history_stops_at_history_since_and_goes_on_when_that_is_moved(site, github):
    site.configure({"repo": DOCS, "history_since": date(2024, 1, 3)})
    fill(github, DOCS, 60)
    site.run()
    assert min(Item.objects.filter(state="closed").values_list("number", flat=True)) == 48
    assert site.item(3).state == "open"
    assert len(site.run()) == 1
    site.configure({"repo": DOCS})
    site.run()
    assert Item.objects.count() == 60


def test_a_pass_with_no_change_is_one_request_and_touches_nothing(site, github):
    fill(github, DOCS, 30)
    site.run()
    Item.objects.update(analysis_due_at=None)
    before = list(Item.objects.values())
    assert len(site.run()) == 1
    assert list(Item.objects.values()) == before
    assert (Allowance.current().left, Allowance.current().limit) == (5000 - len(github.requests), 5000)


def test_a_later_pass_reads_only_what_changed(site, github):
    fill(github, DOCS, 30)
    site.run()
    github.upsert(DOCS, 4, state="closed")
    github.upsert(DOCS, 2, state="open")
    assert len(site.run()) == 2
    assert (site.item(4).state, site.item(2).state) == ("closed", "open")


@pytest.mark.parametrize("token", ["any", ""])
def test_a_pass_after_a_stopped_one_reads_what_has_changed_since(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    github.upsert(DOCS, 1, updated_at=START)
    site.run()
    for number in range(2, 3 if token else 103):  # more than one request's work
        github.upsert(DOCS, number, state="closed")
    site.run(steps=1)
    github.upsert(DOCS, 1, title="Edited meanwhile")
    start_pass([DOCS])
    site.run()
    assert site.item(1).title == "Edited meanwhile"


def test_more_changes_than_a_page_holds_are_all_read(site, github):
    github.upsert(DOCS, 1, updated_at=START)
    site.run()
    fill(github, DOCS, 230, start=2)
    site.run()
    assert Item.objects.count() == 231


def test_a_second_edit_in_the_same_second_is_not_missed(site, github):
    first = github.upsert(DOCS, 1, title="First")
    site.run()
    github.upsert(DOCS, 1, title="Second", updated_at=first["updated_at"])
    site.run()
    assert site.item(1).title == "Second"


def test_a_date_in_the_future_does_not_hide_later_changes(site, github):
    fill(github, DOCS, 3)
    github.upsert(DOCS, 9, updated_at=START + timedelta(days=9000))
    site.run()
    github.upsert(DOCS, 2, title="Edited")
    site.run()
    assert site.item(2).title == "Edited"


def test_changes_that_move_no_date_are_found_by_the_slower_readings(site, github):
    fill(github, DOCS, 9)
    site.run()
    github.change_quietly(DOCS, 3, checks="FAILURE")
    github.change_quietly(DOCS, 2, author=None)
    site.pass_time(hours=1)
    site.run()
    assert (site.item(3).thread.checks_failing, site.item(2).author) == (True, "reporter")
    site.pass_time(days=30)
    site.run()
    assert site.item(2).thread.author is None


def test_everything_can_be_read_again_on_demand(site, github):
    fill(github, DOCS, 9)
    site.run()
    github.repo(DOCS).threads[2]["author"] = None
    read_all_again([DOCS])
    site.run()
    assert site.item(2).thread.author is None


@pytest.mark.parametrize("number", [2, 4], ids=["closed", "open"])
def test_a_deleted_issue_becomes_a_tombstone_at_the_next_pass(site, github, maintainer, number):
    fill(github, DOCS, 20)
    site.run()
    decide(maintainer, [site.item(number)], Changes(category="clarification"))
    github.delete(DOCS, number)
    site.run()
    assert (site.item(number).gone, site.item(number).category) == ("deleted", "clarification")
    github.delete(DOCS, number + 6)
    github.upsert(DOCS, 50, state=site.item(number).state, updated_at=START + timedelta(days=5))
    site.run()
    assert site.item(number + 6).gone == "deleted"
    assert len(site.run()) == 1


def test_a_deleted_closed_issue_is_noticed_at_the_next_pass_under_history_since_too(site, github):
    site.configure({"repo": DOCS, "history_since": date(2024, 1, 2)})
    fill(github, DOCS, 30)
    site.run()
    github.delete(DOCS, 26)
    site.run()
    assert site.item(26).gone == "deleted"
    assert len(site.run()) == 1


def test_a_transferred_issue_says_where_it_went(site, github):
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    fill(github, DOCS, 6)
    github.repo(TOOLS)
    site.run()
    github.delete(DOCS, 4, transfer_to=TOOLS)
    site.run()
    assert (site.item(4).gone, site.item(4).sighting.moved_to) == ("transferred", "acme/tools#1")
    assert site.item(1, TOOLS).title == site.item(4).title


@pytest.mark.parametrize("token", ["any", ""])
def test_a_renamed_repository_is_followed_even_when_its_name_is_reused(site, github, settings, maintainer, token):
    settings.GITHUB_TOKEN = token
    fill(github, DOCS, 6)
    site.run()
    decide(maintainer, [site.item(4)], Changes(priority="high"))
    github.rename(DOCS, "acme/manual")
    github.reuse_name(DOCS)
    github.upsert("acme/manual", 7, title="After the move")
    site.run()
    assert str(site.item(7)) == "acme/manual#7"
    assert site.item(4, "acme/manual").priority == "high"
    assert site.item(4).fixed_by == ["acme/manual#3"]
    assert TextInput(repo="acme/manual", kind="issue", title="Typo").source.repo == DOCS


def test_a_source_listed_under_its_new_name_keeps_its_decisions(site, github, maintainer):
    fill(github, DOCS, 6)
    site.run()
    decide(maintainer, [site.item(4)], Changes(priority="high"))
    github.rename(DOCS, "acme/manual")
    site.configure({"repo": "acme/manual"})
    site.run()
    assert site.job("analyze", "acme/manual").due_at
    assert (Repository.objects.get().name, site.item(4, "acme/manual").priority) == ("acme/manual", "high")


def test_verdicts_on_places_hold_when_the_source_is_listed_under_its_new_name(site, github, maintainer):
    def found_in(repo):
        return [Location(repo=repo, path="docs/wrong.md"), Location(repo=repo, path="docs/right.md")]

    site.run()
    item = make_item(1, repo=DOCS, places=found_in(DOCS))
    wrong, right = ({"repo": DOCS, "path": place.path} for place in found_in(DOCS))
    decide(maintainer, [item], Changes(remove_place=wrong, add_place=right))
    site.configure({"repo": "acme/manual", "former_names": [DOCS]})
    item = make_item(1, repo=DOCS, places=found_in("acme/manual"))
    assert list(item.places.values_list("repo", "path", "source")) == [("acme/manual", "docs/right.md", "person")]


def test_a_fix_that_uses_a_new_name_is_linked_once_that_is_known(site, github):
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    github.upsert(DOCS, 1)
    github.upsert(TOOLS, 2, kind="pull", body="Fixes acme/manual#1", updated_at=START)
    site.run()
    github.rename(DOCS, "acme/manual")
    site.run()
    assert site.item(1).fixed_by == ["acme/tools#2"]


def test_a_reused_name_can_be_listed_without_taking_the_renamed_repositorys_items(site, github):
    github.upsert(DOCS, 1, title="Old")
    site.run()
    github.rename(DOCS, "acme/manual")
    site.run()
    site.configure({"repo": "acme/manual"})
    github.reuse_name(DOCS)
    github.upsert(DOCS, 1, title="New")
    site.configure({"repo": DOCS}, {"repo": "acme/manual"})
    site.run()
    assert (site.item(1, "acme/manual").title, site.item(1).title) == ("Old", "New")


def test_one_repository_listed_twice_is_an_error_that_names_both(site, github):
    github.rename(DOCS, "acme/manual")
    site.configure({"repo": DOCS}, {"repo": "acme/manual"})
    site.run()
    assert "acme/manual and acme/docs are one repository" in site.job(key="acme/manual").error


def test_a_part_that_the_token_may_not_see_is_unknown_rather_than_empty(site, github):
    fill(github, DOCS, 4)
    github.hidden = {("files", 3)}
    site.run()
    assert (site.item(3).thread.unread, site.item(1).thread.unread) == (("files",), ())


def test_a_token_that_cannot_see_teams_reads_all_else(site, github, settings):
    settings.GITHUB_TOKEN = "noorg"
    github.upsert(DOCS, 1, kind="pull", review_requests=["sam", "acme/editors"])
    site.run()
    assert site.item(1).thread.review_requests == ("sam",)


def test_a_conflict_is_remembered_while_github_works_it_out_again(site, github):
    pull = github.upsert(DOCS, 1, kind="pull", mergeable="CONFLICTING", updated_at=START)
    site.run()
    pull["mergeable"] = "UNKNOWN"
    site.pass_time(hours=1)
    site.run()
    assert site.item(1).thread.conflicts
    site.pass_time(hours=1)
    github.after(2, lambda: pull.update(mergeable="MERGEABLE"))
    site.run()
    assert not site.item(1).thread.conflicts
