from dataclasses import replace

from tests.support import days_ago, thread
from triage.match.bags import Rarity
from triage.match.fingerprints import fingerprint_fix, fingerprint_issue
from triage.match.ranking import Candidate, rank
from triage.match.reasons import IssueWording
from triage.records import EditedPassage, Location

FAULTY = "The barrier returns zero when the wait list is empty."
PASSAGE = EditedPassage(path="api.md", section="API > Barriers", before=FAULTY, after=FAULTY.replace("zero", "success"))
ELSEWHERE = EditedPassage(path="api.md", section="API > Images", before="A row pitch.", after="A slice pitch.")
ISSUE = thread(1, title="Barrier result looks wrong", body=f"> {FAULTY}\n\nIs it not success?", created_at=days_ago(90))
PLACE = Location(repo=ISSUE.repo, path="api.md", section="Renamed > Barriers")
PULL = thread(2, kind="pull", title="Correct the barrier result", author="writer", created_at=days_ago(80))


def candidate(passages=(PASSAGE,), secondary=False, **fields):
    return Candidate(fingerprint_fix(replace(PULL, **fields), passages), secondary)


def ranked(*candidates):
    rarity = Rarity([each.fingerprint.summary.words for each in candidates])
    return dict(rank(fingerprint_issue(ISSUE, [PLACE]), candidates, rarity))


def explain(passages, **fields):
    return IssueWording(ISSUE, [PLACE], Rarity([])).explain(replace(PULL, **fields), passages)


def test_the_diff_decides_between_equal_titles():
    found = ranked(candidate([ELSEWHERE], title="Editorial"), candidate(title="Editorial"))
    assert found[1] >= 0.8 > 0.05 > found[0]


def test_what_merged_long_before_the_filing_is_far_less_likely():
    old = {"state": "merged", "created_at": days_ago(900), "closed_at": days_ago(890)}
    earlier, later = (ranked(candidate(title="Add barriers", **dates))[0] for dates in (old, {}))
    assert earlier < 0.8 <= later
    assert earlier / (1 - earlier) < later / (1 - later) / 20


def test_a_backport_does_not_compete_with_its_original():
    assert ranked(candidate(secondary=True, created_at=days_ago(89)), candidate()).keys() == {1}


def test_a_mention_of_the_issue_counts_and_one_of_another_does_not():
    found = ranked(candidate([], body="See #7"), candidate([], body="See #1"))
    assert found[1] > 5 * found[0]


def test_the_reason_quotes_the_text_and_names_the_section_and_the_time():
    reason, passage = explain([ELSEWHERE, PASSAGE])
    assert passage == PASSAGE
    assert reason.startswith(f"It changes “{FAULTY[:-1]}”, which the issue quotes. It edits “Barriers”, which the")
    assert reason.endswith("It was opened 10 days after the issue was filed.")


def test_the_reason_owns_up_to_a_merge_before_the_filing():
    reason, passage = explain([], state="merged", closed_at=days_ago(190))
    assert (passage, reason.endswith("But it merged 3 months before the issue was filed.")) == (None, True)


def test_a_long_passage_is_cut_around_the_change_that_matters():
    filler = "".join(f"Line {number}.\n" for number in range(100))
    _, passage = explain([replace(PASSAGE, before=filler + FAULTY, after=filler + PASSAGE.after)])
    assert passage.before.startswith("…\n")
    assert passage.before.endswith(FAULTY)
    assert passage.after.count("\n") < 30
