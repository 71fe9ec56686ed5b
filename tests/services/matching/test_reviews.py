import pytest

from tests.mirrored import PAGE, REPO
from tests.services.matching.conftest import EVENTS, EXACT, VAGUE
from tests.support import fresh
from triage.models import Decision, Repository
from triage.models.matches import LikelyFix, MatchState, StoredFingerprint
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.items.decide import Changes, DecisionError, decide, undo
from triage.services.items.recompute import recompute


def choose(user, item, **changes):
    return list(Decision.objects.filter(batch=decide(user, [item], Changes(**changes))))


def to_review(client):
    return [item["number"] for item in client.get("/api/v1/items?likely_fix=true&category=all").json()["items"]]


def test_an_accepted_pull_request_acts_as_a_linked_fix(project, maintainer, read, client):
    issue, pull = project.report(), project.fix()
    project.run_jobs()
    assert to_review(client) == [1]
    choose(maintainer, issue, accept_fix="#2")
    assert (fresh(issue).status, fresh(issue).fixed_by) == ("fix_in_progress", [str(pull)])
    assert fresh(pull).fixes == [str(issue)]
    assert to_review(client) == []
    project.merge(pull)
    project.origin.git("tag", "v1.0")
    project.run_jobs()
    found = read(issue)
    assert (found["status"], found["release"]["tag"]) == ("probably_fixed", "v1.0")
    assert [(fix["state"], fix["accepted"]) for fix in found["likely_fixes"]] == [("merged", True)]


def test_an_accepted_commit_acts_as_a_fix_even_after_the_issue_closes(project, maintainer, read):
    issue = project.report()
    commit = project.origin.replace(EVENTS, VAGUE, EXACT, "Say when a marker event completes")
    project.origin.git("tag", "v1.0")
    project.run_jobs()
    [line] = choose(maintainer, issue, accept_fix=commit[:8])
    assert line.value == f"{REPO}@{commit}"
    assert fresh(issue).status == "probably_fixed"
    assert commit[:7] in fresh(issue).status_reason
    project.change(issue, state="closed")
    project.run_jobs()
    found = read(issue)
    assert (found["status"], found["release"]["tag"], found["text_fix"]["commit"]) == ("fixed", "v1.0", commit)


def test_an_accepted_commit_is_found_again_after_a_restore(project, maintainer, read):
    issue = project.report()
    commit = project.origin.replace(EVENTS, VAGUE, EXACT, "Say when a marker event completes")
    project.run_jobs()
    choose(maintainer, issue, accept_fix=commit)
    project.change(issue, state="closed")
    saved = backup().decode().splitlines()
    for model in (Decision, LikelyFix, StoredFingerprint, MatchState):
        model.objects.all().delete()
    restore(saved, {})
    assert fresh(issue).status == "closed"
    project.run_jobs()
    assert fresh(issue).status == "fixed"


def test_accepting_outranks_an_earlier_status_but_not_a_later_one(project, maintainer):
    issue, _ = project.report(), project.fix()
    choose(maintainer, issue, status="confirmed")
    lines = choose(maintainer, issue, accept_fix="#2")
    assert fresh(issue).status == "fix_in_progress"
    undo(maintainer, lines)
    assert (fresh(issue).status, fresh(issue).fixed_by) == ("confirmed", [])
    choose(maintainer, issue, accept_fix="#2")
    choose(maintainer, issue, status="parked")
    assert fresh(issue).status == "parked"


def test_a_rejected_fix_comes_back_only_by_an_undo(project, maintainer, read, client):
    issue, pull = project.report(), project.fix()
    project.run_jobs()
    lines = choose(maintainer, issue, reject_fix=str(pull))
    assert (read(issue)["likely_fixes"], to_review(client)) == ([], [])
    merged = project.merge(project.change(pull, body="Reworded."))
    project.run_jobs()
    assert not {fix["commit"] for fix in read(issue)["likely_fixes"]} & {merged.thread.merge_sha, pull.thread.head_sha}
    undo(maintainer, lines)
    assert read(issue)["likely_fixes"][0]["item"] == str(pull)


def test_rejecting_takes_back_an_acceptance(project, maintainer):
    issue, pull = project.report(), project.fix()
    choose(maintainer, issue, accept_fix="#2")
    choose(maintainer, issue, reject_fix="#2")
    assert (fresh(issue).status, fresh(pull).fixes) == ("needs_triage", [])


def test_rejecting_the_change_of_the_quoted_text_ends_probably_fixed(project, maintainer, read):
    issue = project.file_issue()
    project.merge(project.propose(2, "Correct a spelling", PAGE, "submited", "submitted"))
    project.run_jobs()
    assert fresh(issue).status == "probably_fixed"
    choose(maintainer, issue, reject_fix="#2")
    assert (fresh(issue).status, read(issue)["text_fix"]) == ("needs_triage", None)


def test_a_decision_outlasts_the_renaming_of_the_repository(project, maintainer):
    issue, _ = project.report(), project.fix()
    choose(maintainer, issue, accept_fix="#2")
    Repository.objects.update(name="acme/handbook")
    recompute([issue.id])
    assert fresh(issue).fixed_by == ["acme/handbook#2"]


@pytest.mark.parametrize(
    ("number", "name", "words"),
    [
        (1, "#9", "not among the collected items"),
        (1, "#1", "is an issue, not a pull request"),
        (1, "abcdef12", "not among the likely fixes"),
        (1, None, "undo it"),
        (2, "#2", "Only an issue has a fix"),
    ],
)
def test_what_cannot_be_a_fix_is_refused(project, maintainer, number, name, words):
    items = {1: project.report(), 2: project.fix()}
    with pytest.raises(DecisionError, match=words):
        choose(maintainer, items[number], accept_fix=name)


def test_the_page_shows_the_passage_and_its_key_accepts(project, signed_in):
    issue = project.report()
    project.propose(2, "Say when a <b>marker</b> event completes", EVENTS, VAGUE, f"{EXACT} <script>")
    project.run_jobs()
    page = signed_in.get(issue.get_absolute_url()).text
    assert f'value="accept_fix:{REPO}#2" data-key="m"' in page
    assert '<mark class="removed">been handled.</mark>' in page
    assert "<b>marker" not in page
    assert "&lt;script&gt;" in page
    assert "Likely fix</span>" in signed_in.get("/queue?category=all").text
    signed_in.post("/decide", {"item": issue.id, "decision": f"accept_fix:{REPO}#2"})
    page = signed_in.get(issue.get_absolute_url()).text
    assert f"accepted {REPO}#2 as the fix" in page
    assert 'data-key="m"' not in page


def test_a_weak_match_is_folded_away_and_no_key_accepts_it(project, signed_in):
    issue, _ = project.report(), project.fix()
    project.run_jobs()
    LikelyFix.objects.update(confidence=0.01)
    page = signed_in.get(issue.get_absolute_url()).text
    assert f'value="accept_fix:{REPO}#2">' in page.partition("1 guess at the fix")[2]
    assert 'data-key="m"' not in page


@pytest.mark.parametrize("more_lines", [0, 30])
def test_the_passage_is_shown_as_documentation(project, signed_in, more_lines):
    old = VAGUE + "".join(f"\nStep {number} follows." for number in range(more_lines))
    project.origin.commit({EVENTS: f"# Events\n\nEach command has one.\n\n## Marker events\n\n{old}\n"})
    issue = project.report()
    project.propose(2, "Say when a marker event completes", EVENTS, old, f"{EXACT} Call `wait` for that.")
    project.run_jobs()
    card = signed_in.get(issue.get_absolute_url()).text.partition('id="likely-fixes"')[2].partition("</section>")[0]
    assert "passage-rendered" in card and "<code>" in card
