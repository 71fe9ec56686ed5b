import json
from urllib.parse import urlencode

import pytest

from tests.standin import Fault
from triage.models import Job
from triage.models.github import Hint
from triage.web.webhook import MAX_DELIVERY_BYTES

DOCS = "acme/docs"


@pytest.mark.parametrize("token", ["any", ""])
def test_a_delivery_has_the_thread_read_again(site, github, settings, deliver, token):
    settings.GITHUB_TOKEN, settings.REQUIRE_SIGN_IN = token, True
    github.upsert(DOCS, 5, title="Just filed", comments=[{"body": "More"}])
    asked = len(github.requests)
    assert deliver(issue={"number": 5}).status_code == 202
    assert len(github.requests) == asked
    site.run("refresh", ask=False)
    assert (site.item(5).title, site.item(5).thread.comments[0].body) == ("Just filed", "More")


def test_late_deliveries_bring_no_old_text_and_share_one_request(site, github, deliver):
    github.upsert(DOCS, 4, title="Newest")
    assert (
        deliver(action="closed", issue={"number": 4, "title": "Old\0\ud83d", "state": "closed"}).text == "Accepted.\n"
    )
    deliver(action="deleted", issue={"number": 4})
    deliver("pull_request_review", pull_request={"number": 3})
    assert len(site.run("refresh", ask=False)) == 1
    assert (site.item(4).title, site.item(4).state, site.item(4).gone) == ("Newest", "open", "")


def test_a_replayed_delivery_is_ignored(deliver):
    deliver(guid="one", issue={"number": 4})
    assert b"delivered before" in deliver(guid="one", issue={"number": 4}).content
    assert Hint.objects.count() == 1


def test_a_hint_outlasts_a_fault(site, github, deliver):
    github.upsert(DOCS, 4, title="Edited", comments=[{"body": "Me too"}] * 101)
    github.faults = [Fault("drop"), Fault("secondary", skip=1)]
    deliver(issue={"number": 4})
    site.run("refresh", ask=False)
    assert len(site.item(4).thread.comments) == 101


def test_a_deletion_and_a_failed_check_arrive_though_they_move_no_date(site, github, deliver):
    github.delete(DOCS, 4)
    github.change_quietly(DOCS, 3, checks="FAILURE")
    deliver(action="deleted", issue={"number": 4})
    deliver("check_suite", check_suite={"pull_requests": [{"number": 3}]})
    site.run("refresh", ask=False)
    assert (site.item(4).gone, site.item(3).thread.checks_failing) == ("deleted", True)


@pytest.mark.parametrize(("ref", "fetches"), [("heads/main", True), ("tags/v2", True), ("heads/wip", False)])
def test_a_push_to_the_docs_asks_for_the_mirror(deliver, ref, fetches):
    deliver("push", ref=f"refs/{ref}")
    assert Job.objects.filter(name="mirror", key=DOCS).exists() == fetches


def test_a_form_is_read_like_json(deliver):
    payload = json.dumps({"repository": {"full_name": "ACME/Docs"}, "issue": {"number": 4}})
    deliver(body=urlencode({"payload": payload}).encode())
    assert Hint.objects.get().number == 4


@pytest.mark.parametrize(
    ("delivery", "status", "words"),
    [
        ({"event": "ping"}, 200, "Ready"),
        ({"repository": {"id": 1, "full_name": "other/repo"}}, 202, "not a source"),
        ({"secret": "wrong"}, 401, "does not match"),
        ({"guid": ""}, 400, "X-GitHub-Delivery"),
        ({"body": b"{"}, 400, "Invalid JSON"),
        ({"body": b"[" * 100_000}, 400, "Invalid JSON"),
        ({"issue": {"number": 2**40}}, 400, "issue.number"),
        ({"body": b" " * (MAX_DELIVERY_BYTES + 1)}, 413, "bytes at most"),
    ],
)
def test_other_deliveries_are_answered_and_change_nothing(deliver, delivery, status, words):
    response = deliver(**{"issue": {"number": 4}} | delivery)
    assert (response.status_code, words in response.text, Hint.objects.count()) == (status, True, 0)


def test_without_a_secret_the_webhook_is_off(deliver, settings):
    settings.WEBHOOK_SECRET = ""
    assert deliver(secret="", issue={"number": 4}).status_code == 404
