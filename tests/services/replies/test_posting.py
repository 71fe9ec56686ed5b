from datetime import timedelta

import pytest
from django.utils import timezone

from tests.services.github.conftest import DOCS
from tests.standin import Fault
from triage.models import User
from triage.models.replies import ContentRequest, Reply
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.replies import outbox, rate_limit


def outcome(reply):
    reply.refresh_from_db()
    return reply.state, reply.error


def test_a_reply_waits_for_undo_and_is_then_posted_and_closes(desk):
    reply = desk.send(reason="not_planned")
    desk.step()
    assert desk.github.writes == []
    desk.run()
    assert desk.comments() == [f"Fixed, thanks.\n\nSent on behalf of @mira-gh.\n\n<!-- doc-triage {reply.key.hex} -->"]
    assert (desk.thread()["state"], desk.thread()["state_reason"]) == ("closed", "not_planned")
    assert outcome(reply) == ("posted", "") and reply.url.endswith("/issues/1#issuecomment-1")
    desk.site.run("refresh", ask=False)
    assert desk.site.item(1).state == "closed"


def test_a_comment_leaves_it_open_and_a_pull_request_is_closed_without_a_word(desk):
    desk.send(1, action="comment")
    closing = desk.send(3, body="")
    desk.run()
    assert [(desk.thread(n)["state"], len(desk.comments(n))) for n in (1, 3)] == [("open", 1), ("closed", 0)]
    assert outcome(closing) == ("posted", "")


@pytest.mark.parametrize("proof", [{"github_id": 7}, {"is_staff": True}, {"username": "docs-robot"}], ids=str)
def test_the_owner_of_the_token_signs_nothing(desk, proof):
    owner = User.objects.create_user(**{"username": "robin", "github_login": "Docs-Robot"} | proof)
    desk.step()
    desk.send(user=owner)
    desk.run()
    assert "on behalf" not in desk.comments()[0]


def test_a_typed_login_is_believed_only_while_there_is_nobody_else(desk):
    desk.step()
    desk.user.github_login = "docs-robot"
    assert outbox.signature_of(desk.user) == ""
    User.objects.create_user("robin")
    assert desk.send().signature == "Sent on behalf of mira."


def test_an_unsigned_reply_is_held_when_the_token_changes_hands(desk, settings, monkeypatch):
    desk.step()
    reply = desk.send(user=User.objects.create_user("robin", github_login="docs-robot", is_staff=True))
    settings.GITHUB_TOKEN = "another"
    monkeypatch.setattr("tests.standin.rest.OWNER", "somebody-else")
    desk.run()
    assert outcome(reply)[0] == "held" and desk.github.writes == []


FAULTS = [{"kind": kind} for kind in ("drop", "truncate", "500", "502", "html", "secondary")]
FAULTS += [{"kind": "502", "applied": True}, {"kind": "504", "applied": True}, {"kind": "502", "times": 3}]


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["POST", "PATCH", "GET"])
@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_it_is_posted_exactly_once_through_any_fault(desk, verb, fault):
    reply = desk.send()
    desk.github.faults = [Fault(**fault, verb=verb, path="/issues/1")]
    desk.run(seconds=200)
    assert desk.github.struck[fault["kind"]]
    assert (len(desk.comments()), desk.thread()["state"], outcome(reply)) == (1, "closed", ("posted", ""))


def test_the_marker_is_found_on_a_later_page(desk):
    desk.github.upsert(DOCS, 1, comments=[{"body": f"Ping {n}"} for n in range(420)])
    desk.site.run()
    desk.send()
    desk.github.faults = [Fault("drop", verb="POST", path="/comments")]
    desk.run()
    assert len(desk.comments()) == 1 and desk.thread()["state"] == "closed"


def test_a_request_that_takes_effect_late_is_neither_repeated_nor_cancelled(desk):
    reply = desk.send(action="comment")
    desk.github.faults = [Fault("504", verb="POST", path="/comments")]
    desk.run(seconds=22)
    with pytest.raises(outbox.ThreadChanged, match="too late"):
        outbox.cancel([reply])
    desk.add_comment(author="docs-robot", body=f"Fixed, thanks.\n\n<!-- doc-triage {reply.key.hex} -->")
    desk.run()
    assert len(desk.comments()) == 1 and outcome(reply) == ("posted", "")


def test_one_that_was_cancelled_in_an_outage_turns_out_to_be_posted(desk):
    reply = desk.send()
    desk.github.faults = [Fault("drop", verb="POST", path="/comments")]
    desk.pass_time(10)
    desk.step()
    desk.github.faults = [Fault("502", every=1)]
    desk.run(seconds=30)
    outbox.cancel([reply])
    desk.github.faults = []
    desk.run()
    assert outcome(reply) == ("posted", "It had reached GitHub before it was cancelled.")
    assert desk.thread()["state"] == "open"


def test_only_one_of_two_workers_gets_the_claim(desk):
    first, second = desk.send(), Reply.objects.get()
    assert (first.claim(), second.claim()) == (True, False)


@pytest.mark.parametrize(
    ("number", "changes", "why"),
    [
        (1, [{"comments": [{"author": "sam", "body": "Still wrong."}]}], "@sam commented"),
        (1, [{"state": "closed"}], "It has been closed"),
        (1, [{"state": "closed"}, {"state": "open"}], "It has been reopened"),
        (3, [{"head_sha": "c" * 40}], "Its author has pushed"),
        (3, [{"state": "merged"}], "It has been merged"),
        (3, [{"reviews": [{"author": "sam", "state": "APPROVED"}]}], "@sam commented"),
    ],
)
def test_news_holds_a_reply_and_refuses_one_once_it_is_collected(desk, number, changes, why):
    seen, reply = desk.site.item(number).updated_at, desk.send(number)
    for change in changes:
        desk.github.upsert(DOCS, number, **change)
    desk.run()
    assert outcome(reply) == ("held", f"{why} since you looked.") and desk.github.writes == []
    desk.site.run("refresh", ask=False)
    with pytest.raises(outbox.ThreadChanged, match=why):
        desk.send(number, seen=seen)
    again = desk.send(number, action="comment")
    desk.run()
    assert outcome(again) == ("posted", "")


def test_labels_bots_spam_and_ones_own_words_are_no_news(desk):
    seen = desk.site.item(1).updated_at
    desk.send(body="Looking.", action="comment")
    desk.run()
    desk.github.upsert(DOCS, 1, labels=["typo"], assignees=["mira-gh"])
    for post in ({"author": "ci[bot]"}, {"author": "Mira-GH"}, {"author": "seller", "hidden": "spam"}):
        desk.add_comment(**post)
    desk.site.run()
    reply = desk.send(seen=seen)
    desk.run()
    assert outcome(reply) == ("posted", "")


def test_an_answer_by_mail_that_quotes_our_reply_is_news(desk):
    desk.send(body="Any news?", action="comment")
    desk.run()
    reply = desk.send()
    quoted = "".join(f"> {line}" for line in desk.comments()[0].splitlines(keepends=True))
    desk.add_comment(author="sam", body=f"Yes, wait!\n\n{quoted}")
    desk.run()
    assert outcome(reply) == ("held", "@sam commented since you looked.")


def test_a_colleagues_reply_through_the_same_token_is_news(desk):
    colleague = User.objects.create_user("sam")
    desk.send(action="comment", user=colleague)
    with pytest.raises(outbox.ThreadChanged, match="sam has just sent a reply"):
        desk.send()
    desk.run()
    reply = desk.send()
    desk.run()
    assert outcome(reply)[0] == "held" and len(desk.comments()) == 1


def test_a_thread_that_is_reopened_after_a_lost_answer_is_not_closed_again(desk):
    reply = desk.send()
    desk.github.faults = [Fault("drop", verb="PATCH")]
    while desk.thread()["state"] == "open":
        desk.pass_time(1)
        desk.step()
    desk.github.upsert(DOCS, 1, state="open")
    desk.run()
    assert (outcome(reply)[0], desk.thread()["state"]) == ("held", "open")


def test_a_refusal_keeps_the_text_and_does_not_stop_the_next_reply(desk):
    desk.github.change_quietly(DOCS, 1, locked=True)
    locked, other = desk.send(1), desk.send(2)
    desk.run()
    assert outcome(locked)[0] == "failed" and "issue is locked" in locked.error and locked.body == "Fixed, thanks."
    assert (desk.thread(1)["state"], outcome(other)[0]) == ("open", "posted")


@pytest.mark.parametrize(("token", "cause"), [("readonly", "may not write to acme/docs"), ("bad", "rejects the token")])
def test_a_token_that_cannot_write_is_named_as_the_cause(desk, settings, token, cause):
    settings.GITHUB_TOKEN, reply = token, desk.send()
    desk.run()
    assert outcome(reply)[0] == "failed" and cause in reply.error


@pytest.mark.parametrize(("home", "words"), [(None, "deleted"), ("acme/other", "transferred to acme/other#1")])
def test_a_thread_that_has_gone_gets_nothing(desk, home, words):
    reply = desk.send()
    desk.github.delete(DOCS, 1, transfer_to=home)
    desk.run()
    assert outcome(reply) == ("failed", f"It has been {words}.") and desk.github.writes == []


@pytest.mark.parametrize("write_back", [{"replies": False}, {"mode": "off"}, {"mode": "dry_run"}])
def test_withdrawing_the_opt_in_stops_what_waits(desk, write_back):
    reply = desk.send()
    desk.opt_in(**write_back)
    desk.run()
    assert outcome(reply)[0] in ("failed", "held") and desk.github.writes == []


def test_a_dry_run_stays_one(desk):
    desk.opt_in(mode="dry_run")
    reply = desk.send()
    desk.opt_in()
    desk.run()
    assert outcome(reply) == ("dry_run", "") and desk.github.writes == []


def test_undo_and_a_repeated_request(desk):
    assert desk.send() == desk.send()
    outbox.cancel(list(Reply.objects.all()))
    desk.run()
    assert desk.github.writes == []
    reply = desk.send(action="comment")
    desk.run()
    assert desk.send(action="comment") == reply and len(desk.comments()) == 1


@pytest.mark.parametrize("was_posted", [False, True])
def test_a_restore_posts_nothing_and_finds_what_was_posted_since_the_backup(desk, was_posted):
    desk.send()
    lines = backup().decode().splitlines()
    if was_posted:
        desk.run()
    Reply.objects.all().delete()
    writes = desk.github.writes
    restore(lines, {})
    desk.run()
    assert desk.github.writes == writes
    assert Reply.objects.values_list("state", "body").get() == ("posted" if was_posted else "held", "Fixed, thanks.")


def test_requests_keep_to_githubs_pace(desk):
    desk.send(1), desk.send(2)
    desk.pass_time(10)
    desk.step()
    ContentRequest.objects.update(at=timezone.now() + timedelta(minutes=1))  # however slow this machine is
    desk.step()
    assert len(desk.github.writes) == 1
    ContentRequest.objects.all().delete()
    first = timezone.now() - timedelta(minutes=30)
    ContentRequest.objects.bulk_create(ContentRequest(at=first) for _ in range(rate_limit.MAX_PER_HOUR))
    assert rate_limit.next_turn() == first + timedelta(hours=1)
