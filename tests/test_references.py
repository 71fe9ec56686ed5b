import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import HIP, post, thread
from triage.records import Ref
from triage.references import Claim, fix_claims
from triage.sources import Source

SOURCE = Source(repo=HIP, project="HIP", bots=["ROCm-CI"])
URL = f"https://github.com/{HIP}"


def claimed(body, **fields):
    pull = thread(99, kind="pull", body=body, **fields)
    return {claim.issue.number: claim.partial for claim in fix_claims(pull, SOURCE)}


def named(comment, author="ana", **fields):
    issue = thread(99, comments=(post(author, comment, **fields),))
    return {claim.pull.number: claim.partial for claim in fix_claims(issue, SOURCE)}


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("Fixes #1", [1]),
        ("CLOSES: #1.", [1]),
        ("This should resolve issue #1", [1]),
        ("Fix for issue#1", [1]),
        ("**Fixes** GH-1", [1]),
        ("[fix][#1] Sort the table", [1]),
        ("Fixes #1, #2 and #3", [1, 2, 3]),
        ("Fixes #1, fixes #2 closes #3", [1, 2, 3]),
        ("Fixes #1\r\nFixes #2\r\n", [1, 2]),
        ("\ufeffFixes #1", [1]),
        ("Fixes:\n\n- #1\n- #2\n\nSee #3", [1, 2]),
        ("This fixes the following issues:\n* #1\n* #2", [1, 2]),
        ("The old text was unclear.  This closes\n#1 for good.", [1]),
        (f"Closes {URL}/issues/1#issuecomment-7 and [the other]({URL}/issues/2)", [1, 2]),
        ("Fixes #1, but does not fix #2", [1]),
        ("Fixes #1\n\n#2 is left for later", [1]),
        ("This fixes the two typos reported in #1", [1]),
        ("Not a big change, fixes #1", [1]),
        ("- [x] Fixes #1\n- [ ] Fixes #2", [1]),
    ],
)
def test_a_pull_request_claims_a_whole_fix(body, numbers):
    assert claimed(body) == dict.fromkeys(numbers, False)


@pytest.mark.parametrize(
    "body",
    [
        "A partial fix for #1",
        "Partly resolves #1",
        "Fixes #1 (partially)",
        "Fixes part of #1",
        "Fixes the second point of #1",
        "This addresses one of the problems reported in #1",
        "Addresses #1",
        "Fixes some of the typos reported in #1",
        "Contributes to #1",
        "A first step towards #1",
        "This does not fully fix #1",
    ],
)
def test_a_pull_request_claims_a_part(body):
    assert claimed(body) == {1: True}


@pytest.mark.parametrize(
    "body",
    [
        "See #1",
        "`Fixes #1`",
        "```\nFixes #1\n```",
        "~~~\nFixes #1",
        "> Fixes #1",
        "<!-- For example:\n\nFixes #1 -->",
        "~~Fixes #1~~",
        "This doesn’t fix #1",
        "I am not sure whether this closes #1",
        "Does this fix #1?",
        "Closes internal issue #1",
        "Closes https://gitlab.example.org/ROCm/hip/issues/1",
        "Fix a regression from #1",
        "Prefixes #1",
        "Fixes #1st and #0",
        "Fixes SWDEV#1",
        "Very close to #1",
        "Follows #5, which fixed #1",
        'Revert "Fix #1"',
        "Fixes #99",
        "Fixes #123456789012345678901234567890",
    ],
)
def test_a_pull_request_claims_nothing(body):
    assert claimed(body) == {}


def test_claims_cross_repositories_and_keep_the_name_as_written():
    pull = thread(9, kind="pull", body="Fixes Old-Org/HIP#4 and https://github.com/a/b.c/issues/5.")
    assert [claim.issue for claim in fix_claims(pull, SOURCE)] == [Ref("Old-Org/HIP", 4), Ref("a/b.c", 5)]


def test_the_title_and_the_authors_comments_count_but_not_other_peoples():
    comments = (post("reporter", "This also fixes #2."), post("ana", "I think this fixes #3."))
    assert claimed("", title="Fix #1: a typo", comments=comments) == {1: False, 2: False}


def test_githubs_closing_reference_is_partial_if_the_text_says_so():
    pull = thread(9, kind="pull", body="Partially fixes #1", closes=(Ref(HIP.upper(), 1), Ref(HIP, 2)))
    assert fix_claims(pull, SOURCE) == [Claim(Ref(HIP, 1), pull.ref, True), Claim(Ref(HIP, 2), pull.ref, False)]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("Fixed by #1.", {1: False}),
        (f"This was corrected on main in {URL}/pull/1/files", {1: False}),
        ("I believe PR #1 should take care of this.", {1: False}),
        ("I opened #1 to fix it.", {1: False}),
        ("I have opened #1 for this.", {1: False}),
        ("The fix is in #1", {1: False}),
        (f"PR created: {URL}/pull/1", {1: False}),
        ("Partly fixed by #1", {1: True}),
        ("#1 fixes the first half of this.", {1: True}),
        ("This was not fixed by #1.", {}),
        ("#1 did not fix it.", {}),
        ("Was this fixed by #1?", {}),
        ("Introduced by #1.", {}),
        ("> Fixed by #1\n\nAre you sure?", {}),
    ],
)
def test_a_comment_names_an_issues_fix(comment, expected):
    assert named(comment) == expected


def test_a_bot_names_no_fix():
    assert named("Similar reports were fixed by #1.", "helper[bot]") == {}


PIECES = st.sampled_from(
    ["fixes", "#7", "a/b#8", "not", "`", "\n", "\n\n", ">", ":", "-", "<!--", "-->", "[", "\ufffc"]
)


@given(st.lists(PIECES | st.text("ab #1", max_size=4), max_size=30).map(" ".join))
def test_claims_are_only_of_what_is_written_whatever_the_line_ends_and_case(body):
    found = claimed(body)
    assert all(f"#{number}" in body for number in found)
    assert claimed(body.replace("\n", "\r\n").upper()) == found


def test_a_very_long_text_is_read_at_both_ends_and_around_its_logs():
    filler, log = "Some words.\n" * 1000, "```\n" + "Fixes #9\n" * 1000 + "```\n"
    assert list(claimed(f"Fixes #2\n\n{filler}\nFixes #3\n\n{filler}\nFixes #4")) == [2, 4]
    assert list(claimed(f"{log}Fixes #3\n{log}")) == [3]


@pytest.mark.parametrize("bot", ["rocm-ci", "ROCM-CI", "Copilot", "github-actions", "helper[bot]"])
def test_a_bots_comment_makes_no_claim_but_its_own_pull_request_does(bot):
    assert named("Fixed by #2", bot) == {}
    assert claimed("Fixes #1", author=bot, comments=(post(bot, "Also fixes #2"),)) == {1: False}


def test_a_hidden_comment_makes_no_claim():
    assert named("Fixed by #2") == {2: False}
    assert named("Fixed by #2", hidden="outdated") == {}
    assert claimed("", comments=(post("reporter", "Fixes #1", hidden="outdated"),)) == {}
