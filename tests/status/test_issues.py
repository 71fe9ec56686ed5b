import pytest

from tests.support import HIP, days_ago, post, thread
from triage.records import TextFix
from triage.sentences import sentences
from triage.sources import Source
from triage.status import Fix, first_response, judge, last_resolution

SOURCE = Source(
    repo=HIP,
    project="HIP",
    maintainers=["Private"],
    bots=["ci"],
    release_branches=["stable"],
    status_labels={"agenda": "for_discussion", "later": "parked", "confirmed": "confirmed"},
    category_labels={"clarification": "clarification"},
)
TEXT_FIX = TextFix(
    repo=HIP, commit="abc1234ff", subject="Mend", committed_at=days_ago(3), path="a", before="x", after="y"
)


def reporter(body, days=1):
    return post("reporter", body, days, "NONE")


def status(*comments, fixes=(), text_fix=None, **fields):
    return judge(thread(1, comments=comments, **fields), SOURCE, fixes, text_fix)


def fix(state, partial=False, number=7, **fields):
    pull = thread(number, kind="pull", state=state, **fields)
    return Fix(pull, judge(pull, SOURCE), partial)


@pytest.mark.parametrize(
    "words",
    [
        "Please retry with the latest release.",
        "Could you share a small reproducer?",
        "Can you please point me to the page?",
        "Which version are you on?",
        "Does this still happen on 6.2?",
        "Have you tried clearing the cache?",
        "@Reporter, is the second paragraph the one that confused you?",
        "Let us know which section you mean.",
        "We need more information to act on this.",
        "It should be fixed in 6.2, could you confirm?",
        "It would help if you could paste the error.",
        "Would you mind posting the full log?",
    ],
)
def test_a_request_to_the_reporter_makes_it_their_turn(words):
    found = status(post("ana", f"Thanks! {words}", 2))
    assert (found.status, found.turn, found.waiting_since) == ("needs_info", "reporter", days_ago(2))
    assert found.reason == f"@ana asked: “{words}”"


@pytest.mark.parametrize(
    "words",
    [
        "Fixed in 6.1.1.",
        "Thanks, fixed!",
        "This has been corrected on the docs branch.",
        "It's fixed now.",
        "The typo was fixed last week.",
        "This should be resolved now.",
        "The fix has landed.",
        "It should be fixed in the 3.0.18 revision.",
        "We have corrected it.",
        "I am closing this issue and moving on.",
        "We agreed to close this issue.",
        "I think this can be closed.",
        "Closing for now, please reopen if it still happens.",
        "Duplicate of #12.",
        "Let's close this one.",
        "This is working as intended.",
        "We won't change this.",
        "No spec change is needed.",
        "That is out of scope for this specification.",
    ],
)
def test_a_maintainers_ending_is_quoted(words):
    found = status(post("ana", f"I had a look. {words}"))
    assert (found.status, found.reason) == ("can_close", f"@ana wrote: “{words}”")


@pytest.mark.parametrize(
    "words",
    [
        "Should we reword it?",
        "What do others think?",
        "@bo, could you check the table?",
        "@org/team please confirm.",
        "Could you send a pull request?",
        "@reporter would you like to open a PR?",
        "If it happens again, please share the log.",
        "Let me know if you have more questions.",
        "This is not fixed yet.",
        "This will be fixed in the next release.",
        "This should be fixed.",
        "It should be fixed in the next revision.",
        "This needs to be clarified.",
        "We can close this once the headers are updated.",
        "When the PR is merged, this can be closed.",
        "I don't think this can be closed.",
        "Can this be closed?",
        "I thought this was fixed.",
        "The typo is fixed, but the table still needs work.",
        "Fixed on main. Keeping this open for the backport.",
        "This is partially fixed.",
        "Closing brace is missing, indeed.",
        "The size is fixed at compile time.",
        "Fixed size arrays are allowed.",
        "That function was added in 2.0.",
        "There is a duplicate entry in the table.",
        "The stream must be closed first.",
        "It does not work as expected.",
        "> This is fixed.\n\nNo.",
        "The page says `Fixed in 1.2`.",
    ],
)
def test_any_other_answer_keeps_it_in_the_maintainers_queue(words):
    found = status(post("ana", words))
    assert (found.status, found.turn) == ("confirmed", "maintainer")


def test_the_reporters_reply_ends_the_wait_and_a_bystanders_or_a_bots_does_not():
    asked = post("ana", "Please attach the log.", 3)
    assert status(asked, post("kim", "Me too", 2, "NONE"), post("ci", "Ping", 1)).status == "needs_info"
    assert status(asked, post("ana", "Thanks, found it.")).status == "confirmed"
    answered = status(asked, reporter("Thanks, here it is."))
    assert (answered.status, answered.waiting_since) == ("confirmed", days_ago(1))
    assert answered.reason == "@ana answered, and then @reporter replied: “Thanks, here it is.”"


def test_pings_do_not_shorten_the_wait():
    found = status(post("ana", "Agreed.", 4), reporter("Any news?", 3), post("kim", "Me too", 1, "NONE"))
    assert found.waiting_since == days_ago(3)


def test_a_question_in_reply_to_a_colleague_is_not_for_the_reporter():
    assert status(post("bo", "I see it too.", 2), post("ana", "Are you on main?")).status == "confirmed"


def test_a_question_that_revives_a_silent_thread_is_for_the_reporter():
    old_answer, question = post("bo", "Set the variable first.", 400), post("ana", "Could you try the latest release?")
    assert status(old_answer, question, created_at=days_ago(401)).status == "needs_info"


def test_thanks_leave_an_ending_standing_and_a_protest_does_not():
    ended = post("ana", "Fixed in 6.1.", 2)
    assert status(ended, reporter("Great, thank you!")).status == "can_close"
    assert status(ended, reporter("Thanks, but the link is dead.")).status == "confirmed"
    assert status(ended, post("kim", "I get the same error on 6.1", 1, "NONE")).status == "confirmed"
    assert status(ended, reporter("Thanks. The link is dead again.")).status == "confirmed"
    assert status(ended, state_reason="reopened").status == "confirmed"


def test_the_reporter_can_end_it_and_a_bystander_cannot():
    assert status(reporter("Never mind, I misread it.")).status == "can_close"
    assert status(post("kim", "This can be closed.", 1, "NONE")).status == "needs_triage"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "needs_triage"),
        ({"labels": ("bug", "Clarification", "status: triage", "Stale")}, "needs_triage"),
        ({"labels": ("C spec",)}, "confirmed"),
        ({"assignees": ("ana",)}, "confirmed"),
        ({"milestone": "3.1"}, "confirmed"),
        ({"association": "COLLABORATOR"}, "confirmed"),
        ({"author": "private"}, "confirmed"),
        ({"labels": ("Agenda", "confirmed")}, "for_discussion"),
        ({"labels": ("later",)}, "parked"),
    ],
)
def test_without_comments(fields, expected):
    assert status(**fields).status == expected


def test_a_bot_is_no_response_and_a_listed_maintainer_is():
    bots = (post("ci", "Thanks", 4), post("stale[bot]", "Hello", 3))
    assert status(*bots).status == "needs_triage"
    comments = (*bots, reporter("Anybody?", 3), post("private", "Yes.", 2, "NONE"))
    assert status(*comments).status == "confirmed"
    assert first_response(thread(1, comments=comments), SOURCE) == days_ago(2)


def test_a_label_outranks_the_conversation_but_not_a_fix():
    assert status(post("ana", "Please retry."), labels=("confirmed",)).status == "confirmed"
    assert status(labels=("confirmed",), fixes=[fix("merged")]).status == "probably_fixed"
    assert status(labels=("agenda",), fixes=[fix("merged")]).reason == "Labelled “agenda”. Its fix, #7, has merged."


def test_a_fix_in_progress_takes_the_turn_of_its_pull_request():
    found = status(fixes=[fix("open", repo="a/b")])
    assert (found.status, found.turn) == ("fix_in_progress", "reviewer")
    assert found.reason == "a/b#7 would fix this, and needs a review."


def test_an_open_backport_does_not_hide_a_merged_fix():
    assert status(fixes=[fix("merged"), fix("open", number=8, base_ref="stable")]).status == "probably_fixed"


def test_changed_text_is_probably_a_fix_and_names_the_commit():
    found = status(text_fix=TEXT_FIX)
    assert (found.status, found.reason) == ("probably_fixed", "The text that it quotes was changed in abc1234, “Mend”.")


def test_a_partial_abandoned_disputed_or_reopened_fix_is_none():
    assert status(fixes=[fix("merged", partial=True)], text_fix=TEXT_FIX).status == "needs_triage"
    assert status(fixes=[fix("closed")]).reason == "Nobody has answered. #7 was closed without merging."
    assert status(reporter("The page still says 64."), fixes=[fix("merged")]).status == "needs_triage"
    assert status(reporter("The page still says 64.", 4), fixes=[fix("merged")]).status == "probably_fixed"
    assert status(fixes=[fix("merged")], state_reason="reopened").reason.endswith("but the issue was reopened.")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Fixed on the docs branch.", "fixed"),
        ("I have updated the page. Closing.", "fixed"),
        ("The example has been rewritten.", "fixed"),
        ("Closing as completed.", "fixed"),
        ("Closing.", "closed"),
        ("Closing due to inactivity. Reopen it if this was not fixed.", "closed"),
        ("No response for a month, so I am closing this.", "closed"),
        ("Duplicate of #3, which was fixed.", "closed"),
        ("We have no plans to document this.", "closed"),
        ("Please close this if it is resolved.", "closed"),
        ("This seems resolved.", "closed"),
        ("The docs are updated every month.", "closed"),
        ("Use the other function.", "closed"),
    ],
)
def test_a_closed_issue_is_fixed_only_with_evidence(words, expected):
    assert status(post("ana", words, 2), state="closed", state_reason="completed").status == expected


def test_other_evidence_about_a_closed_issue():
    def closed(*comments, **more):
        return status(*comments, state="closed", **more).status

    assert closed(fixes=[fix("merged")]) == closed(text_fix=TEXT_FIX) == "fixed"
    assert closed(fixes=[fix("open")]) == closed(fixes=[fix("merged")], state_reason="not_planned") == "closed"
    assert closed(post("ana", "Fixed.", 4), reporter("It is still wrong.", 3)) == "closed"
    assert closed(post("ana", "Fixed.", 4), post("ana", "Closing.", 3)) == "fixed"
    assert closed(post("stale[bot]", "Closed because of inactivity."), text_fix=TEXT_FIX) == "closed"


def test_reasons_admit_that_comments_are_unread():
    assert status(unread=("comments",)).reason == "An outside report. Its comments have not been read."
    assert status(unread=("comments",), state="closed").reason.endswith("Its comments have not been read.")


def test_a_run_of_pleasantries_is_read_without_backtracking():
    assert status(post("ana", "ok, " * 200 + "then")).status == "confirmed"


def test_a_long_comment_is_quoted_briefly_and_a_deleted_author_is_named():
    reason = status(post(None, "word " * 13_000)).reason
    assert reason.startswith("A deleted user answered: “word word") and reason.endswith("word…”") and len(reason) < 200


@pytest.mark.parametrize(
    ("words", "counts"),
    [
        ("Discussed in the May 2nd teleconference: keep it.", True),
        ("We discussed this on today's call.", True),
        ("Notes from the F2F: no objections.", True),
        ("WG call: somebody will draft it.", True),
        ("The working group decided to wait.", True),
        ("This should be discussed in the next teleconference.", False),
        ("It has not been discussed in a call.", False),
        ("The name is resolved at the function call.", False),
        ("As noted in the spec, the call blocks.", False),
    ],
)
def test_the_last_resolution_is_the_latest_note_of_a_call(words, counts):
    earlier, later = post("ana", "Discussed in the March meeting.", 3), post("bo", words, 2)
    found = last_resolution(thread(1, comments=(earlier, later, post("ana", "Any news?"))), SOURCE)
    assert found == (later if counts else earlier)


def test_minutes_are_found_behind_long_talk_of_api_calls():
    minutes, talk = post("ana", "Discussed in the March meeting.", 3), post("bo", "The call blocks. " * 300, 2)
    assert last_resolution(thread(1, comments=(minutes, *[talk] * 50)), SOURCE) == minutes


def test_the_search_for_minutes_parses_little_of_a_costly_thread():
    comments = tuple(post("eve", f"Note {number} on a call " + "[a](" * 1900) for number in range(100))
    sentences.cache_clear()
    assert last_resolution(thread(1, comments=comments), SOURCE) is None
    assert sentences.cache_info().misses == 2


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("Could you share a small reproducer?", {}),
        ("This is still wrong.", {"text_fix": TEXT_FIX}),
        ("This is fixed now.", {"state": "closed"}),
        ("Closing as a duplicate of #3.", {"state": "closed", "kind": "pull"}),
    ],
)
def test_a_hidden_comment_does_not_count(words, fields):
    assert status(post("ana", words), **fields) != status(**fields)
    assert status(post("ana", words, hidden="spam"), **fields) == status(**fields)


def test_a_hidden_post_is_no_response_and_no_review():
    hidden = post("ana", "Looks good.", verdict="APPROVED", hidden="abuse")
    assert first_response(thread(1, comments=(hidden,)), SOURCE) is None
    assert status(kind="pull", reviews=(hidden,)).status == "needs_review"


@pytest.mark.parametrize(("days", "expected"), [(4, "fixed"), (2, "closed")])
def test_a_refusal_outranks_a_change_of_the_quoted_text_only_if_it_came_later(days, expected):
    assert status(post("ana", "We won't fix this.", days), text_fix=TEXT_FIX, state="closed").status == expected
