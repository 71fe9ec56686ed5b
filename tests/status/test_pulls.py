import pytest

from tests.support import HIP, days_ago, post, thread
from triage.records import ChangedFile
from triage.sources import Source
from triage.status import judge

SOURCE = Source(repo=HIP, project="HIP", status_labels={"agenda": "for_discussion", "confirmed": "confirmed"})


def status(*reviews, source=SOURCE, **fields):
    return judge(thread(1, kind="pull", reviews=reviews, **fields), source)


def review(author, verdict, days, association="MEMBER", body=""):
    return post(author, body, days, association, verdict=verdict)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "needs_review"),
        ({"state": "merged", "labels": ("agenda",)}, "merged"),
        ({"state": "closed"}, "closed"),
        ({"draft": True}, "draft"),
        ({"title": "WIP: a new page"}, "draft"),
        ({"title": "[docs][Do not merge] Try a theme"}, "draft"),
        ({"title": "Draft of the wipe extension"}, "needs_review"),
        ({"conflicts": True}, "changes_requested"),
        ({"checks_failing": True}, "changes_requested"),
        ({"review_decision": "APPROVED"}, "ready_to_merge"),
        ({"labels": ("agenda",)}, "for_discussion"),
        ({"labels": ("confirmed",)}, "needs_review"),
    ],
)
def test_without_reviews(fields, expected):
    assert status(**fields).status == expected


def test_changes_are_requested_until_the_author_pushes_or_replies():
    asked = review("ana", "CHANGES_REQUESTED", 3, body="Use a table.")
    found = status(asked, review("bo", "APPROVED", 2), pushed_at=days_ago(4))
    assert (found.turn, found.waiting_since) == ("author", days_ago(3))
    assert found.reason == "Changes requested by @ana: “Use a table.”"
    pushed = status(asked, review("bo", "APPROVED", 2), pushed_at=days_ago(1))
    assert (pushed.status, pushed.waiting_since) == ("needs_review", days_ago(1))
    assert status(asked, comments=(post("reporter", "Why?"),)).status == "needs_review"


def test_a_request_in_a_comment_counts_until_somebody_approves():
    asked = (post("ana", "Looks good. Could you rebase?", 3),)
    assert status(comments=asked).reason == "@ana asked: “Could you rebase?”"
    assert status(review("ana", "APPROVED", 2), comments=asked).status == "ready_to_merge"
    assert status(comments=(post("ana", "@bo please add your review."),)).status == "needs_review"


def test_a_reviewers_last_verdict_stands():
    first = review("ana", "CHANGES_REQUESTED", 4)
    assert status(first, review("ana", "APPROVED", 3), review("ana", "COMMENTED", 2)).status == "ready_to_merge"
    assert status(review("ana", "APPROVED", 3), review("ana", "DISMISSED", 2)).status == "needs_review"


def test_approvals_by_bots_and_bystanders_are_no_approval():
    assert status(review("Copilot", "APPROVED", 1)).reason == "Nobody has reviewed it."
    assert status(review("kim", "APPROVED", 1, "NONE"), review_decision="REVIEW_REQUIRED").status == "needs_review"


def test_an_approval_names_the_gates_that_are_left():
    gated = SOURCE.model_copy(update={"gate": "a gatekeeper"})
    found = status(
        review("ana", "APPROVED", 2), source=gated, review_decision="REVIEW_REQUIRED", review_requests=("o/docs",)
    )
    assert (found.status, found.waiting_since) == ("ready_to_merge", days_ago(2))
    assert (
        found.reason == "Approved by @ana. GitHub requires another review, asked of @o/docs. It waits for a gatekeeper."
    )


def test_unread_reviews_are_not_called_absent():
    assert (
        status(unread=("reviews", "comments")).reason == "Open for review. Its comments and reviews have not been read."
    )


def test_an_open_change_to_docs_that_moved_says_where_they_are():
    left = Source(repo=HIP, project="HIP", docs=["/docs/"], moved_to={"repo": "a/b", "prefix": "hip/"})
    assert status(source=left, files=(ChangedFile(path="docs/a.md"),)).reason.endswith("now live in a/b, under hip/.")
    assert "a/b" not in status(source=left, files=(ChangedFile(path="src/a.c"),)).reason
    assert "a/b" not in status(source=left, state="merged").reason


def test_a_push_in_the_same_second_does_not_answer_a_review():
    assert status(review("ana", "CHANGES_REQUESTED", 2), pushed_at=days_ago(2)).status == "changes_requested"
