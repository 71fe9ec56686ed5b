"""Whether a repository is private is known before its threads are stored, and stays true to GitHub."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.standin import Fault
from tests.standin.sample import fill
from triage.models import Item, Repository

DOCS = "acme/docs"


def private():
    return Repository.objects.get(source_name=DOCS).private


@pytest.mark.parametrize(
    ("token", "visibility", "expected"),
    [("any", "public", False), ("any", "private", True), ("any", "internal", True), ("", "public", False)],
)
def test_the_first_request_tells_before_any_thread_is_stored(site, github, settings, token, visibility, expected):
    settings.GITHUB_TOKEN, github.repo(DOCS).visibility = token, visibility
    fill(github, DOCS, 4)
    site.run(steps=1)
    assert (private(), Item.objects.count()) == (expected, 0)


@pytest.mark.parametrize(("token", "expected"), [("any", True), ("stranger", None), ("", None)])
def test_the_next_pass_notices_a_change_either_way(site, github, settings, token, expected):
    settings.GITHUB_TOKEN = token
    fill(github, DOCS, 4)
    site.run()
    github.repo(DOCS).visibility = "private"
    site.run(steps=1)
    assert (private(), Item.objects.filter(gone="").count()) == (expected, 4)
    github.repo(DOCS).visibility = "public"
    site.run()
    assert (private(), site.job().error) == (False, "")


def test_a_change_is_noticed_in_the_middle_of_a_walk(site, github):
    fill(github, DOCS, 4)
    site.run(steps=1)
    github.repo(DOCS).visibility = "private"
    site.run(steps=1, ask=False)
    assert private() is True


def test_when_requests_are_short_the_list_of_changes_tells(site, github, settings):
    settings.GITHUB_TOKEN, github.limit = "", 20
    site.run()
    assert len(site.run()) == 1
    github.repo(DOCS).visibility = "private"
    assert site.run(steps=1) == [f"GET /repositories/{github.repo(DOCS).id}/issues"]
    assert private() is None
    assert site.job().due_at > timezone.now() + timedelta(minutes=29)


@pytest.mark.parametrize("token", ["any", ""])
def test_an_unknown_visibility_is_asked_for_first_however_few_requests_are_left(site, github, settings, token):
    settings.GITHUB_TOKEN, github.limit = token, 8
    site.run()
    Repository.objects.update(private=None)
    site.run(steps=1)
    assert private() is False


def test_an_outage_hides_nothing(site, github):
    site.run()
    github.faults = [Fault("500", every=1)]
    site.run()
    assert private() is False


def test_a_delivery_hides_at_once_but_only_github_shows_again(site, github, deliver):
    deliver("repository", action="privatized", repository={"full_name": DOCS, "private": True})
    assert private() is True
    deliver("repository", action="publicized", repository={"full_name": DOCS, "private": False})
    assert private() is True
    site.run(ask=False)
    assert private() is False


@pytest.mark.parametrize("token", ["stranger", ""])
def test_a_thread_of_a_repository_that_is_out_of_reach_is_not_taken_for_deleted(site, github, settings, deliver, token):
    settings.GITHUB_TOKEN, github.repo(DOCS).visibility = token, "private"
    deliver(issue={"number": 4})
    site.run("refresh", ask=False)
    assert (private(), site.item(4).gone) == (None, "")
