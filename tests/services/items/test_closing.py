"""What becomes of an issue that is closed while the docs show it as probably fixed."""

from dataclasses import replace

import pytest

from tests.mirrored import PAGE, Manual
from tests.support import days_ago, post, store


@pytest.fixture
def manual(db, data_dir, settings, tmp_path):
    return Manual(settings, tmp_path / "server")


@pytest.fixture
def issue(manual):
    issue = manual.file_issue()
    manual.origin.replace(PAGE, "submited", "submitted", "Mend a typo")
    issue = manual.sync(issue)
    assert issue.status == "probably_fixed"
    return issue


def close(issue, days=2, **fields):
    closed = {"state": "closed", "state_reason": "completed", "closed_at": days_ago(days), "updated_at": days_ago(days)}
    return store(replace(issue.thread, **closed | fields))


def test_it_is_fixed_and_stays_so(manual, issue):
    assert close(issue).status == "fixed"
    assert manual.sync(issue).status == "fixed"
    manual.origin.commit({PAGE: "# All new"})
    close(issue, title="Edited", comments=(post("ana", "Thanks!"),), updated_at=days_ago(1))
    assert manual.sync(issue).status == "fixed"
    assert "Mend a typo" in manual.reanalyze(issue).status_reason


@pytest.mark.parametrize(
    "fields",
    [
        {"state_reason": "not_planned"},
        {"state_reason": "duplicate"},
        {"comments": (post("reporter", "The second typo is still there.", days=3),)},
    ],
)
def test_it_is_only_closed_against_the_evidence(manual, issue, fields):
    assert close(issue, **fields).status == manual.sync(issue).status == "closed"


def test_a_reopening_spends_the_evidence(manual, issue):
    close(issue, days=4)
    assert store(replace(issue.thread, state_reason="reopened", updated_at=days_ago(3))).status == "needs_triage"
    manual.sync(issue)
    assert close(issue).status == "closed"
