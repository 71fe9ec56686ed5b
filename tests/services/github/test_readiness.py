"""A pull request's checks and conflicts."""

import pytest

from tests.standin.sample import START

DOCS = "acme/docs"
FAILED, PASSED = {"state": "FAILURE"}, {"state": "SUCCESS"}
OPTIONAL = FAILED | {"name": "coverage", "required": False}


@pytest.mark.parametrize(
    ("checks", "failing"),
    [
        ([PASSED, OPTIONAL], False),
        ([FAILED, OPTIONAL], True),
        ([{"state": "TIMED_OUT"}], True),
        ([{"state": "ERROR", "type": "StatusContext"}], True),
        ([{"state": None}, OPTIONAL], False),
        ([PASSED | {"at": "2024-01-02T00:00:00Z"}, FAILED | {"at": "2024-01-01T00:00:00Z"}], False),
        ([OPTIONAL] * 150 + [FAILED], True),
    ],
    ids=["optional", "required", "timed out", "commit status", "running", "run again", "second page"],
)
def test_only_a_required_check_that_fails_asks_for_changes(site, github, checks, failing):
    github.upsert(DOCS, 1, kind="pull", checks=checks, updated_at=START)
    site.run()
    assert site.item(1).thread.checks_failing == failing
    assert (site.item(1).status == "changes_requested") == failing


def test_a_pull_request_that_github_never_works_out_is_soon_asked_about_only_once(site, github):
    def requests_of_next_hour():
        site.pass_time(hours=1)
        return len(site.run())

    github.upsert(DOCS, 1, kind="pull", updated_at=START)
    site.run()
    usual = requests_of_next_hour()
    github.change_quietly(DOCS, 1, mergeable="UNKNOWN")
    assert [requests_of_next_hour() - usual for _ in range(5)] == [1, 1, 1, 0, 0]
    github.change_quietly(DOCS, 1, mergeable="CONFLICTING")
    requests_of_next_hour()
    assert site.item(1).thread.conflicts
    github.change_quietly(DOCS, 1, mergeable="UNKNOWN")
    assert requests_of_next_hour() == usual + 1
