import pytest

from tests.support import HIP, days_ago, post, thread
from triage.sources import Source, load_sources
from triage.status import judge

SOURCE = Source(repo=HIP, project="HIP")
ANSWER = "You need to pass the length in bytes."


def maintainer(body, days=1):
    return post("ana", body, days)


def reporter(body, days=1):
    return post("reporter", body, days, "NONE")


def status(*comments, **fields):
    return judge(thread(1, comments=comments, **fields), SOURCE)


@pytest.mark.parametrize(
    "words",
    [
        "Great, that works for me now.",
        "Thank you for explaining it so patiently.",
        "The install page loads again.",
        "Ah, now I understand, cheers.",
        "I had overlooked the footnote, sorry.",
        "With the length in bytes it runs fine.",
        "Solved!",
        "It works after I changed the length.",
    ],
)
def test_the_reporter_settles_it_in_everyday_words(words):
    found = status(maintainer(ANSWER, 2), reporter(words))
    assert (found.status, found.reason) == ("can_close", f"@reporter wrote: “{words}”")


@pytest.mark.parametrize(
    "words",
    [
        "That works, but the guide ought to say so.",
        "Thanks for explaining. Why does the table say words, then?",
        "Thanks for explaining. I still think the page is misleading.",
        "The install page is down again.",
        "It doesn't work for me.",
        "Thanks, I'll try it on Monday.",
    ],
)
def test_the_reporter_who_wants_more_has_not_settled_it(words):
    assert status(maintainer(ANSWER, 2), reporter(words)).status == "confirmed"


def test_bare_thanks_settle_an_answer_and_not_a_promise():
    found = status(maintainer(ANSWER, 2), reporter("Thank you!"))
    assert (found.status, found.waiting_since) == ("can_close", days_ago(1))
    assert found.reason == f"@ana answered: “{ANSWER}” @reporter replied: “Thank you!”"
    promise = maintainer(f"{ANSWER} I'll add that to the guide.", 2)
    assert status(promise, reporter("Thank you!")).status == "confirmed"
    assert status(promise, reporter("Thanks for the explanation.")).status == "confirmed"


def test_a_maintainer_who_understands_has_settled_nothing():
    assert status(reporter("I mean the second table.", 2), maintainer("Ah, now I understand.")).status == "confirmed"


@pytest.mark.parametrize("words", ["Solved", "All completed", "done!", "Resolved ✅", "FIXED"])
def test_an_ending_of_a_word_or_two(words):
    found = status(maintainer(words))
    assert (found.status, found.reason) == ("can_close", f"@ana wrote: “{words}”")


@pytest.mark.parametrize(
    "words",
    [
        "Duplicate https://github.com/acme/manual/issues/31",
        "duplicate: https://github.com/acme/manual/issues/31#issuecomment-7",
        "Duplicate\r\nhttps://github.com/acme/manual/issues/31",
        "Duplicate of [an older report](https://github.com/acme/manual/issues/31)",
    ],
)
def test_duplicate_with_an_address(words):
    assert status(maintainer(words)).status == "can_close"
    assert status(maintainer(words), state="closed").reason.startswith("Closed as a duplicate.")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("The table was corrected after your report.", "can_close"),
        ("This is fixed in 6.3, if I read the history right.", "can_close"),
        ("I'm closing this, so ping me if it comes back.", "can_close"),
        ("After a second look, this is a duplicate of #3.", "can_close"),
        ("If you have time, could you attach the trace?", "needs_info"),
        ("After you reinstall, can you post the output?", "needs_info"),
        ("Does it help if you lower the block size?", "needs_info"),
        ("We can close this after the patch is merged.", "confirmed"),
        ("If the page is fixed, this can be closed.", "confirmed"),
        ("It will be fixed after the next sync.", "confirmed"),
    ],
)
def test_a_nearby_if_or_after_cancels_only_what_depends_on_it(words, expected):
    assert status(maintainer(words)).status == expected


def test_a_maintainer_can_postpone_it_and_the_reporter_cannot():
    words = "We decided to postpone this to the next major version."
    found = status(maintainer(f"We talked it over. {words}"))
    assert (found.status, found.turn, found.reason) == ("parked", "nobody", f"@ana wrote: “{words}”")
    assert status(reporter(words)).status == "needs_triage"
    assert status(maintainer(words, 2), reporter("Why can't it go in now?")).status == "confirmed"


def test_an_ending_outlasts_a_maintainers_remark_and_not_a_new_task():
    ended = maintainer("The link has been repaired.", 2)
    assert status(ended, post("bo", "The old address dated from the wiki.")).status == "can_close"
    assert status(ended, post("bo", "We should update the PDF as well.")).status == "confirmed"


def test_a_bystanders_ending_needs_standing_or_agreement():
    words = "This was fixed by the March update."
    assert status(post("kim", words, 2, "NONE")).status == "needs_triage"
    assert status(post("kim", words, 2, "CONTRIBUTOR")).status == "can_close"
    assert status(post("kim", words, 2, "NONE"), maintainer("Indeed, thank you!")).reason == f"@kim wrote: “{words}”"


def test_a_closing_outranks_a_request_in_the_same_comment():
    assert status(maintainer("I'm closing this one. Could you send us the log by mail?")).status == "can_close"


def test_the_end_of_a_very_long_comment_is_read():
    found = status(maintainer("Some background. " * 400 + "The page has been corrected."))
    assert found.reason == "@ana wrote: “The page has been corrected.”"


def test_the_default_sources_park_what_sycl_labels_for_its_next_version():
    source = load_sources()["KhronosGroup/SYCL-Docs"]
    found = judge(thread(1, repo=source.repo, labels=("Waiting for PR", "SYCL-Next")), source)
    assert (found.status, found.reason) == ("parked", "Labelled “SYCL-Next”.")


def test_something_that_works_on_the_way_to_the_cause_is_no_ending():
    details = "The trace shows the allocator being entered twice from the loader, with the same handle each time. " * 3
    assert status(reporter(f"{details}With that flag it works.")).status == "needs_triage"
    assert status(reporter(f"{details}With that flag it works. I'm closing this.")).status == "can_close"
    assert status(reporter("With that flag it works.", 2), maintainer(details)).status == "confirmed"
