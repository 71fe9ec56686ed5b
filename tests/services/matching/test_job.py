from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.mirrored import REPO
from tests.services.matching.conftest import EVENTS, EXACT, VAGUE
from tests.support import fresh
from triage import match
from triage.models.matches import LikelyFix, MatchRequest
from triage.services.items.store import mark_gone
from triage.services.matching import rank
from triage.services.matching.job import match_fixes


def test_an_issue_is_matched_to_the_pull_request_that_does_not_name_it(project, read):
    issue = project.report()
    project.fix()
    project.unrelated()
    project.run_jobs()
    [fix] = read(issue)["likely_fixes"]
    assert (fix["item"], fix["state"], fix["commit"], fix["accepted"]) == (f"{REPO}#2", "open", None, False)
    assert fix["confidence"] >= 0.8
    assert "It writes “the earlier commands have finished executing”" in fix["reason"]
    assert VAGUE in fix["passage"]["before"]
    assert EXACT in fix["passage"]["after"]
    assert fresh(issue).status == "needs_triage"


def test_neither_an_unrelated_pull_request_nor_the_commit_that_wrote_the_text_is_a_match(project, read):
    issue = project.report()
    project.unrelated()
    project.run_jobs()
    assert all(fix["confidence"] < 0.2 for fix in read(issue)["likely_fixes"])


def test_a_match_follows_its_pull_request_from_opening_to_merging(project, read):
    issue = project.report()
    project.run_jobs()
    before = fresh(issue).changed_at
    pull = project.fix()
    project.run_jobs()
    assert [fix["state"] for fix in read(issue)["likely_fixes"]] == ["open"]
    assert fresh(issue).changed_at > before
    merged = project.merge(pull)
    project.run_jobs()
    [fix] = read(issue)["likely_fixes"]
    assert (fix["item"], fix["state"], fix["commit"]) == (str(pull), "merged", merged.thread.merge_sha)


def test_a_closed_or_deleted_pull_request_is_dropped_at_once(project, read):
    issue, pull = project.report(), project.fix()
    project.run_jobs()
    closed = project.change(pull, state="closed")
    assert read(issue)["likely_fixes"] == []
    project.change(closed, state="open")
    project.run_jobs()
    assert read(issue)["likely_fixes"]
    mark_gone(pull.repository, [pull.number], "deleted")
    assert read(issue)["likely_fixes"] == []
    project.run_jobs()
    assert not LikelyFix.objects.filter(pull=pull).exists()


def test_a_bare_commit_is_matched(project, read):
    issue = project.report()
    commit = project.origin.replace(EVENTS, VAGUE, EXACT, "Say when a marker event completes")
    project.run_jobs()
    fix = read(issue)["likely_fixes"][0]
    assert (fix["item"], fix["commit"], fix["state"]) == (None, commit, "merged")
    assert fix["confidence"] >= 0.8


def test_a_commit_gives_way_to_its_pull_request_once_that_is_known_to_have_merged(project, read):
    issue, pull = project.report(), project.fix()
    commit = project.origin.merge("pull-2", "Merge the wording")
    project.run_jobs()
    assert read(issue)["likely_fixes"][0]["item"] == str(pull)
    project.change(pull, state="merged", merge_sha=commit, closed_at=project.origin.now)
    project.run_jobs()
    assert [(fix["item"], fix["state"]) for fix in read(issue)["likely_fixes"]] == [(str(pull), "merged")]


def test_a_pull_request_that_names_the_issue_needs_no_review(project, read):
    issue = project.report()
    project.fix(body="Fixes #1")
    project.run_jobs()
    assert (read(issue)["likely_fixes"], read(issue)["fixed_by"]) == ([], [f"{REPO}#2"])


def test_a_closed_issue_has_no_likely_fixes(project, read):
    issue = project.report()
    project.fix()
    project.run_jobs()
    project.change(issue, state="closed")
    assert read(issue)["likely_fixes"] == []
    project.run_jobs()
    assert not LikelyFix.objects.exists()


def test_an_idle_pass_writes_nothing_and_reads_no_fingerprint(project):
    project.report()
    project.fix()
    project.run_jobs()
    project.run_jobs()
    with CaptureQueriesContext(connection) as queries:
        assert match_fixes(REPO) is None
    assert all(query["sql"].startswith("SELECT") and '"summary"' not in query["sql"] for query in queries)


def test_new_rules_match_stored_issues_again(project, read, monkeypatch):
    issue = project.report()
    project.fix()
    project.run_jobs()
    LikelyFix.objects.all().delete()
    monkeypatch.setattr(match, "VERSION", match.VERSION + 1)
    project.run_jobs()
    assert read(issue)["likely_fixes"][0]["item"] == f"{REPO}#2"


def test_an_issue_that_cannot_be_matched_does_not_stop_the_others(project, read, monkeypatch):
    odd, other, real = project.report(1), project.report(4), rank.IssueWording
    project.fix()
    monkeypatch.setattr(rank, "IssueWording", lambda issue, *more: real(None if issue.number == 1 else issue, *more))
    project.run_jobs()
    assert (len(read(odd)["likely_fixes"]), len(read(other)["likely_fixes"])) == (0, 1)
    assert not MatchRequest.objects.exists()
