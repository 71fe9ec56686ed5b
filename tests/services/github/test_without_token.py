import pytest

from tests.standin.sample import START, fill
from tests.support import make_item
from triage.github import rest
from triage.models import Item, Job, Repository
from triage.models.github import Collection, Walk
from triage.queries.health import lacks_history
from triage.services.github import rest_collector

DOCS = "acme/docs"


@pytest.fixture(autouse=True)
def no_token(site, settings):
    settings.GITHUB_TOKEN = ""


def test_the_first_hour_gives_every_source_a_queue_beside_two_huge_ones(site, github, monkeypatch):
    # With pages of 2, 100 open threads take as many requests as 5,000 do.
    for module in (rest, rest_collector):
        monkeypatch.setattr(module, "MAX_PAGE_SIZE", 2)
    monkeypatch.setattr(rest_collector, "CROWDED", 10)
    huge, small = ["big/one", "big/two"], [f"small/n{n}" for n in range(5)]
    site.configure(*({"repo": name, "category_labels": {"Docs": "docs"}} for name in huge + small))
    for name in huge:
        fill(github, name, 100, state="open")
        github.upsert(name, 1, labels=["docs"])
    for name in small:
        fill(github, name, 4, state="open")
    assert len(site.run()) <= 60 - 7
    counts = {name: Item.objects.filter(repository__name=name).count() for name in huge + small}
    assert [counts[name] for name in small] == [4] * 5
    assert all(counts[name] >= 30 and site.item(1, name) and site.item(100, name) for name in huge)
    assert "older open items" in Collection.objects.get(repository__name="big/one").note

    github.upsert("big/two", 101, title="Half an hour later")
    site.run()
    assert site.item(101, "big/two")
    assert len(github.requests) <= 60
    assert not Job.objects.exclude(error="").exists()


def test_what_a_list_leaves_out_is_unread_until_there_is_budget_for_it(site, github):
    fill(github, DOCS, 10)
    github.limit = 6
    site.run()
    assert [site.item(n).thread.unread for n in (3, 4, 10)] == [("reviews", "files"), ("comments",), ()]
    assert site.item(3).thread.head_sha == "b" * 40
    assert "of 3 open items; closed items. With GITHUB_TOKEN" in Collection.objects.get().note

    github.limit = None
    site.run()
    assert not any(item.thread.unread for item in Item.objects.open())
    assert (len(site.item(4).thread.comments), site.item(9).status) == (4, "ready_to_merge")
    assert (site.item(1).thread.state, site.item(1).thread.merge_sha) == ("merged", "b" * 40)
    assert Collection.objects.get().note == ""


def test_a_part_too_long_for_the_budget_stays_unread_rather_than_cut(site, github):
    github.upsert(DOCS, 1, kind="pull", updated_at=START, files=[{"path": f"{n}.md"} for n in range(301)])
    site.run()
    assert (site.item(1).thread.unread, site.item(1).thread.files) == (("files",), ())
    assert not any(request.endswith("/files") for request in site.run())


def test_a_later_pass_brings_comments_pushes_and_closures(site, github):
    fill(github, DOCS, 10)
    site.run()
    github.upsert(DOCS, 10, comments=[{"author": None, "body": "Still wrong"}])
    github.upsert(DOCS, 3, head_sha="c" * 40)
    github.upsert(DOCS, 4, state="closed")
    site.run()
    assert [(post.author, post.body) for post in site.item(10).thread.comments] == [(None, "Still wrong")]
    assert (site.item(3).thread.head_sha, site.item(4).state) == ("c" * 40, "closed")


def test_the_daily_reading_finds_deleted_and_transferred_issues(site, github):
    fill(github, DOCS, 10)
    site.run()
    github.delete(DOCS, 4)
    github.delete(DOCS, 10, transfer_to="acme/tools")
    github.limit = 25  # too few to count the open items at each pass
    github.next_hour()
    site.pass_time(days=1)
    site.run()
    assert (site.item(4).gone, site.item(10).gone) == ("deleted", "transferred")


def test_adding_a_token_fills_in_everything(site, github, settings):
    fill(github, DOCS, 12)
    github.limit = 6
    site.run()
    settings.GITHUB_TOKEN, github.limit = "any", None
    site.run()
    assert len(site.data()) == 12
    assert site.data() == site.clean_data()


def test_removing_the_token_loses_nothing_and_its_return_catches_up(site, github, settings):
    fill(github, DOCS, 12)
    github.upsert(DOCS, 9, checks="FAILURE", review_requests=["acme/editors"])
    settings.GITHUB_TOKEN = "any"
    site.run()
    before = site.data()
    settings.GITHUB_TOKEN = ""
    site.run()
    assert site.data() == before

    github.upsert(DOCS, 1, title="Edited after the merge")
    site.run()
    assert site.item(1).thread.files == before["acme/docs#1"][0].files != ()
    settings.GITHUB_TOKEN = "any"
    site.run()
    assert site.data() == site.clean_data()


def test_a_spent_limit_is_waited_for_without_a_request(site, github):
    fill(github, DOCS, 4)
    github.limit = 2
    site.run()
    assert site.run(steps=1) == []
    github.next_hour()
    github.upsert(DOCS, 4, title="Edited")
    site.run()
    assert site.item(4).title == "Edited"


@pytest.mark.parametrize("token", ["", "any"])
def test_a_pull_request_is_filled_in_though_the_issues_list_gave_it_a_later_date(site, github, settings, token):
    pull = github.upsert(DOCS, 1, kind="pull", updated_at="2024-01-01T00:00:09Z")
    site.run(steps=2)
    pull["updated_at"], settings.GITHUB_TOKEN = "2024-01-01T00:00:00Z", token
    site.run()
    assert site.item(1).thread.head_sha == "b" * 40


def test_a_restored_item_that_github_has_deleted_does_not_wait_for_the_daily_list(site):
    site.run()
    make_item(1, repo=DOCS)
    site.run()
    assert site.item(1).gone == "deleted"


@pytest.mark.parametrize("tokens", [("", "any"), ("any", "")], ids=["added", "removed"])
@pytest.mark.parametrize("steps", [1, 4, 2000])
def test_history_is_whole_after_the_token_changes_at_any_point(site, github, settings, tokens, steps):
    fill(github, DOCS, 6)
    settings.GITHUB_TOKEN = tokens[0]
    site.run(steps=steps)
    assert lacks_history() == (steps < 2000)
    settings.GITHUB_TOKEN = tokens[1]
    site.run(steps=1)
    assert lacks_history() == (steps < 2000)
    site.run()
    assert (lacks_history(), Item.objects.count()) == (False, 6)


def test_history_that_was_left_missing_beside_a_whole_one_is_mended(site, settings):
    settings.GITHUB_TOKEN = "any"
    site.run()
    Walk(repository=Repository.objects.get(source_name=DOCS), name="rest closed").begin(None)
    site.run()
    assert not lacks_history()


def test_without_the_token_changes_are_read_from_where_it_left_off(site, github, settings):
    settings.GITHUB_TOKEN = "any"
    site.run()
    Collection.objects.update(current_at=site.days_ago(3))
    github.upsert(DOCS, 1, state="closed", updated_at=site.days_ago(2))
    settings.GITHUB_TOKEN = ""
    site.run()
    assert site.item(1).state == "closed"


def test_a_deleted_open_issue_is_noticed_at_the_next_pass_while_requests_are_plenty(site, github):
    fill(github, DOCS, 4)
    site.run()
    github.delete(DOCS, 4)
    site.run()
    assert site.item(4).gone == "deleted"
    assert len(site.run()) == 2


def test_a_retired_api_version_is_not_taken_for_a_missing_repository(site, github):
    site.run()
    github.api_versions = {"2030-01-01"}
    site.run(steps=1)
    assert "Upgrade doc-triage" in site.job().error
    assert Repository.objects.get(source_name=DOCS).private is False
