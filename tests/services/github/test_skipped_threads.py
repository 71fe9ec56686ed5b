"""One thread never stops a source."""

import pytest

from tests.standin import Fault
from tests.standin.sample import fill
from triage.models import Item, Repository
from triage.models.github import Collection, SetAside
from triage.queries.skipped_threads import set_aside_threads
from triage.services.github.job import start_pass

DOCS = "acme/docs"
OPEN_PULL, MERGED_PULL, OPEN_ISSUE = 9, 13, 4


def lacking():
    return {each.number: each.lacks for each in set_aside_threads(Repository.objects.get(source_name=DOCS))}


@pytest.fixture
def without_files(site, github):
    """Neither GraphQL nor REST can list the files of one open pull request."""
    fill(github, DOCS, 24)
    github.poisoned = {("files", OPEN_PULL)}
    github.faults = [Fault("422", every=1, path=f"/pulls/{OPEN_PULL}/files")]


@pytest.mark.parametrize("number", [OPEN_PULL, MERGED_PULL, OPEN_ISSUE])
def test_what_graphql_cannot_serve_comes_by_rest(site, github, number):
    fill(github, DOCS, 24)
    github.poisoned = {(part, number) for part in ("comments", "reviews", "files")}
    site.run()
    assert (site.job().error, lacking()) == ("", {})
    github.poisoned = set()
    assert site.data() == site.clean_data()


@pytest.mark.parametrize("token", ["any", ""])
def test_a_part_that_nothing_can_serve_is_set_aside_and_shown(site, github, settings, client, without_files, token):
    settings.GITHUB_TOKEN = token
    site.run()
    assert (Item.objects.count(), site.job().error, lacking()) == (24, "", {OPEN_PULL: ["files"]})
    assert (site.item(OPEN_PULL).thread.unread, site.item(OPEN_PULL).status) == (("files",), "ready_to_merge")
    assert f">#{OPEN_PULL}</a> lacks files." in client.get("/sources").text
    assert client.get("/api/v1/sources").json()["sources"][0]["set_aside"][0]["number"] == OPEN_PULL


def test_it_costs_later_passes_no_timeout_and_no_small_pages(site, github, without_files):
    site.run()
    timeouts = github.timeouts
    assert len(site.run()) == 1
    site.pass_time(hours=1)
    site.run()
    assert (github.timeouts, Collection.objects.get().page_size["max_load"]) == (timeouts, None)
    site.pass_time(hours=6)
    site.run()
    assert (github.timeouts, lacking()) == (timeouts + 1, {OPEN_PULL: ["files"]})


@pytest.mark.parametrize("number", [1, 5, 9, 13, 17, 21])
def test_finding_it_in_a_page_takes_few_timeouts_and_sync_leaves_it_alone_once_rest_gave_all(site, github, number):
    for each in range(1, 31):
        github.upsert(DOCS, each, kind="pull")
    github.poisoned = {("files", number)}
    site.run()
    assert (github.timeouts, Item.objects.count(), lacking()) == (4, 30, {})  # the page, a batch, the thread, the part
    site.pass_time(minutes=5)
    start_pass([DOCS])
    site.run()
    assert github.timeouts == 4


def test_it_still_gets_its_news_and_is_whole_once_github_can_serve_it(site, github, without_files):
    site.run()
    github.upsert(DOCS, OPEN_PULL, comments=[{"body": "Ping"}])
    site.run()
    assert site.item(OPEN_PULL).thread.comments[0].body == "Ping"
    github.poisoned, github.faults = set(), []
    start_pass([DOCS])
    site.run()
    assert (site.item(OPEN_PULL).thread.unread, SetAside.objects.count()) == ((), 0)


def test_a_thread_of_which_nothing_can_be_read_holds_up_no_other(site, github):
    fill(github, DOCS, 24)
    github.poisoned, github.faults = {("title", OPEN_ISSUE)}, [Fault("500", every=1, path=f"/issues/{OPEN_ISSUE}")]
    site.run()
    assert (Item.objects.count(), site.job().error, lacking()) == (23, "", {OPEN_ISSUE: ["everything"]})
    assert len(site.run()) == 1
    github.delete(DOCS, OPEN_ISSUE)
    start_pass([DOCS])
    site.run()
    assert lacking() == {}


def test_in_a_monorepo_a_pull_request_without_files_keeps_its_conversation(site, github, without_files):
    site.configure({"repo": DOCS, "scope": {"paths": ["/docs/"], "words": ["hip"]}})
    site.run()
    assert (Item.objects.count(), site.item(OPEN_PULL).thread.unread) == (24, ("files",))


def test_without_a_token_a_part_that_always_gets_a_500_is_set_aside(site, github, settings):
    settings.GITHUB_TOKEN = ""
    fill(github, DOCS, 10)
    github.faults = [Fault("500", every=1, path=f"/issues/{OPEN_ISSUE}/comments")]
    site.run()
    assert (Item.objects.count(), site.job().error, lacking()) == (10, "", {OPEN_ISSUE: ["comments"]})


@pytest.mark.parametrize("token", ["any", ""])
def test_an_outage_sets_nothing_aside(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    fill(github, DOCS, 10)
    github.faults = [Fault("502", skip=3 if not token else 1, times=99)]
    site.run()
    assert ("HTTP 502" in site.job().error, SetAside.objects.count()) == (True, 0)


def test_a_webhook_for_such_a_thread_does_not_block_the_next(site, github, deliver):
    github.poisoned = {("comments", 2)}
    for number in (2, 4):
        github.upsert(DOCS, number, title="Edited")
        deliver(issue={"number": number})
    site.run("refresh", ask=False)
    assert (site.item(2).title, site.item(4).title, site.job("refresh").error) == ("Edited", "Edited", "")
