"""Comments and reviews that are minimized on GitHub."""

import pytest

from tests.standin.sample import START
from triage.models import Item, search
from triage.services.github.job import read_all_again

DOCS = "acme/docs"
THANKS, SPAM = {"body": "Thanks"}, {"body": "Cheap watches"}
either_way = pytest.mark.parametrize("token", ["any", ""])


def reasons(item):
    return [post.hidden for post in item.thread.comments]


def found(words):
    return Item.objects.filter(id__in=search.matching(words)).exists()


@either_way
def test_a_hidden_comment_has_its_reason_and_cannot_be_searched_for(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    github.upsert(DOCS, 1, comments=[THANKS, *(SPAM | {"hidden": why} for why in ("spam", "OFF_TOPIC", ""))])
    site.run()
    assert reasons(site.item(1)) == ["", "spam", "off-topic", "unspecified"]
    assert (found("thanks"), found("watches")) == (True, False)


def test_a_hidden_review_stays_hidden_when_the_token_is_removed(site, github, settings):
    reviews = [SPAM | {"state": "COMMENTED", "hidden": "abuse", "created_at": START}]
    github.upsert(DOCS, 1, kind="pull", reviews=reviews, updated_at=START)
    site.run()
    settings.GITHUB_TOKEN = ""
    github.upsert(DOCS, 1, reviews=[*reviews, {"state": "APPROVED"}])
    site.run()
    assert [review.hidden for review in site.item(1).thread.reviews] == ["abuse", ""]


@pytest.mark.parametrize("state", ["open", "closed"])
@pytest.mark.parametrize(("token", "hours"), [("any", 1), ("", 24)])
def test_hiding_and_showing_are_noticed_though_they_move_no_date(site, github, settings, token, hours, state):
    settings.GITHUB_TOKEN = token
    github.upsert(DOCS, 1, comments=[SPAM], updated_at=site.days_ago(3))
    site.run()
    github.upsert(DOCS, 1, state=state, updated_at=site.days_ago(2))
    github.upsert(DOCS, 2, updated_at=site.days_ago(1))
    site.run()
    for hidden in ("spam", None):
        github.change_quietly(DOCS, 1, comments=[SPAM | {"hidden": hidden}])
        site.pass_time(hours=hours)
        site.run()
        assert (reasons(site.item(1)), found("watches")) == ([hidden or ""], not hidden)


@either_way
@pytest.mark.parametrize("how", ["delivery", "full sync"])
def test_a_delivery_or_a_full_sync_notices_at_once(site, github, settings, deliver, token, how):
    settings.GITHUB_TOKEN = token
    site.run()
    github.change_quietly(DOCS, 4, comments=[SPAM | {"hidden": "spam"}])
    if how == "delivery":
        deliver("issue_comment", action="edited", issue={"number": 4})
        site.run("refresh", ask=False)
    else:
        read_all_again([DOCS])
        site.run()
    assert reasons(site.item(4)) == ["spam"]
