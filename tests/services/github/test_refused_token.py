"""An organization refuses the token that the others accept."""

import pytest

from tests.standin.sample import fill
from triage.models import Item, Job
from triage.models.github import Allowance, Collection
from triage.services.github.job import start_pass

DOCS, OTHER = "acme/docs", "other/tools"


@pytest.fixture
def refusing(site, github):
    site.configure({"repo": DOCS}, {"repo": OTHER})
    fill(github, DOCS, 6)
    fill(github, OTHER, 6)
    github.refusing = {"acme"}


def test_its_repository_is_read_without_the_token_and_the_page_says_so(site, github, refusing, client):
    site.run()
    assert (Item.objects.count(), Job.objects.exclude(error="").count()) == (12, 0)
    assert not any(str(github.repo(OTHER).id) in request for request in github.requests)
    assert (Allowance.current().limit, Allowance.of("").limit) == (5000, 60)
    page = client.get("/sources").text
    assert (page.count("refuses the token"), page.count("forbids access via")) == (1, 1)
    notes = [source["note"] for source in client.get("/api/v1/sources").json()["sources"]]
    assert "refuses the token" in notes[0]
    assert notes[1] is None


@pytest.mark.parametrize("cure", ["time", "sync", "new token"])
def test_the_token_is_used_again_once_it_is_accepted(site, github, settings, refusing, cure):
    site.run()
    github.refusing = set()
    if cure == "time":
        Collection.objects.update(refused_at=site.days_ago(1))
    elif cure == "sync":
        start_pass([DOCS])
    else:
        settings.GITHUB_TOKEN = "another"
    site.run()
    assert Collection.objects.get(repository__name=DOCS).token_refusal == ""
    assert site.data() == site.clean_data()


def test_passes_come_as_without_a_token_when_requests_are_short(site, github, refusing):
    site.run()
    site.run()
    Allowance.objects.filter(limit=60).update(remaining=10)
    github.upsert(DOCS, 4, title="Edited")
    Collection.objects.update(refused_at=site.days_ago(1))
    assert not any(request.startswith("GET") for request in site.run())
    start_pass([DOCS])
    site.run()
    assert site.item(4).title == "Edited"


def test_a_refusal_that_begins_later_loses_no_change(site, github, deliver):
    github.refusing = {"acme"}
    github.upsert(DOCS, 4, title="By webhook")
    github.upsert(DOCS, 2, title="By polling")
    deliver(issue={"number": 4})
    site.run("refresh", ask=False)
    assert site.item(4).title == "By webhook"
    site.run()
    assert site.item(2).title == "By polling"


def test_a_private_repository_has_no_fallback_and_is_hidden(site, github, refusing):
    github.repo(DOCS).visibility = "private"
    site.run()
    assert "no public repository acme/docs" in site.job().error
    assert Collection.objects.get(repository__name=DOCS).repository.private is None
