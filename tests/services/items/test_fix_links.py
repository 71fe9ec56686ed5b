import pytest

from tests.support import HIP, days_ago, fresh, make_item
from triage.services.items.decide import Changes, decide
from triage.services.items.store import mark_gone

pytestmark = pytest.mark.usefixtures("sources")
MONOREPO = "ROCm/rocm-systems"


def test_an_issue_follows_its_fix_in_another_repository_under_a_former_name():
    fix = {"repo": MONOREPO, "kind": "pull", "title": "hip: mend it", "body": "Fixes ROCm-Developer-Tools/HIP#1"}
    pull = make_item(7, draft=True, **fix)
    issue = make_item(1)
    assert (pull.fixes, issue.fixed_by) == ([f"{HIP}#1"], [f"{MONOREPO}#7"])
    assert (issue.status, issue.turn) == ("fix_in_progress", "author")
    make_item(7, state="merged", **fix)
    assert fresh(issue).status == "probably_fixed"
    assert make_item(1, state="closed").status == "fixed"


@pytest.mark.parametrize("change", [{"body": "Unrelated"}, {"body": "Fixes #1", "state": "closed"}])
def test_a_withdrawn_fix_lets_go_of_the_issue(change):
    issue = make_item(1)
    make_item(2, kind="pull", body="Fixes #1")
    make_item(2, kind="pull", updated_at=days_ago(1), **change)
    assert (fresh(issue).status, fresh(issue).fixed_by) == ("needs_triage", [])


def test_a_deleted_fix_lets_go_of_the_issue():
    issue, pull = make_item(1), make_item(2, kind="pull", body="Fixes #1")
    mark_gone(pull.repository, [2], "deleted")
    assert fresh(issue).fixed_by == []


def test_a_pull_request_is_not_fixed_by_another():
    later = make_item(2, kind="pull", body="Fixes #1")
    assert make_item(1, kind="pull").fixed_by == fresh(later).fixes == []


def test_a_decision_on_the_fix_moves_the_issues_turn(maintainer):
    issue, pull = make_item(1), make_item(2, kind="pull", body="Fixes #1")
    decide(maintainer, [pull], Changes(status="for_discussion"))
    assert fresh(issue).turn == "working_group"
