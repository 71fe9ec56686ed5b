from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.calls import question, settle, topic_of
from tests.support import SYCL, days_ago, fresh, post, store
from triage.digest.compose import compose
from triage.digest.scope import DigestScope
from triage.drafts.outcomes import long_date
from triage.drafts.reply import Draft
from triage.models import Decision, Repository, User
from triage.models.calls import Call
from triage.models.digests import Subscription
from triage.models.replies import Reply
from triage.models.topics import CallOutcome, OutcomeItem, Topic, TopicEdit
from triage.queries.agenda import agenda
from triage.queries.drafts import draft_reply
from triage.queries.minutes import Minutes
from triage.queries.outcomes import decided_about
from triage.queries.planning import CallPlan
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.calls.mark_held import hold_call
from triage.services.calls.outcomes import AlreadySettled, set_done, undo_batch
from triage.services.calls.topics import add_note, edit_topic
from triage.services.items.decide import Changes, DecisionError, decide
from triage.services.replies import outbox
from triage.sources import Sources, WriteBack

pytestmark = pytest.mark.usefixtures("sources")


@pytest.fixture
def items():
    return [question(1, labels=("Agenda",)), question(2, kind="pull")]


def statuses(items):
    return [fresh(item).status for item in items]


@pytest.mark.parametrize(
    ("given", "expected", "words"),
    [
        ({"kind": "agreed"}, ["confirmed", "changes_requested"], "Agreed, and @mira-gh will write the change."),
        ({"kind": "merge"}, ["fix_in_progress", "ready_to_merge"], "Agreed to merge #2."),
        ({"kind": "needs_information"}, ["needs_info", "changes_requested"], "More information is needed."),
        ({"kind": "no_change"}, ["can_close", "parked"], "Agreed to make no change."),
        ({"kind": "deferred", "until": "3.1"}, ["parked", "parked"], "Deferred to 3.1."),
    ],
)
def test_an_outcome_sets_the_statuses_drafts_the_reply_and_can_be_undone(maintainer, items, given, expected, words):
    topic = topic_of(maintainer, *items)
    add_note(maintainer, topic, "Between us")
    outcome = settle(maintainer, topic, sentence="Because *so*.", **given)
    assert statuses(items) == expected
    assert fresh(items[0]).owner == (maintainer if given["kind"] == "agreed" else None)
    draft = draft_reply(fresh(items[0]), maintainer)
    assert draft.body == f"Discussed in the call of {long_date(timezone.localdate())}. {words}\n\nBecause \\*so\\*."
    assert (draft.action == "close") == (given["kind"] == "no_change")
    undo_batch(maintainer, outcome.key)
    assert (statuses(items), fresh(items[0]).owner) == (["for_discussion", "needs_review"], None)
    assert "Discussed" not in str(draft_reply(fresh(items[0]), maintainer))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"owner": ""}, "who writes it"),
        ({"owner": "nobody"}, "No maintainer is called"),
        ({"kind": "merge"}, "no pull request"),
        ({"kind": "deferred"}, "until when"),
        ({"kind": "deferred", "until": "2001-01-01"}, "after today"),
        ({"kind": "deferred", "until": "1/3/2031"}, "YYYY-MM-DD"),
        ({"only": []}, "at least one"),
    ],
)
def test_an_incomplete_outcome_changes_nothing(maintainer, given, words):
    with pytest.raises(DecisionError, match=words):
        settle(maintainer, topic_of(maintainer, question(1)), **given)
    assert not Decision.objects.exists() and not CallOutcome.objects.exists()


@pytest.mark.parametrize(
    ("kind", "at", "news", "expected"),
    [
        ("agreed", 1, {"pushed_at": days_ago(-1)}, "needs_review"),
        ("merge", 1, {"pushed_at": days_ago(-1)}, "needs_review"),
        ("needs_information", 0, {"comments": (post("reporter", "It is the GPU.", -1, "NONE"),)}, "for_discussion"),
        (
            "needs_information",
            0,
            {"comments": (post("reporter", "Discussed in the call of 2 May.", -1),)},
            "needs_info",
        ),
        ("no_change", 1, {"pushed_at": days_ago(-1)}, "parked"),
    ],
)
def test_a_calls_status_ends_once_what_it_asked_for_has_come(maintainer, items, kind, at, news, expected):
    settle(maintainer, topic_of(maintainer, *items), kind)
    assert store(replace(items[at].thread, **news)).status == expected


def test_an_agreed_issue_follows_the_fix_that_is_written_for_it(maintainer):
    item = question(1)
    settle(maintainer, topic_of(maintainer, item))
    question(2, kind="pull", body="Fixes #1", created_at=days_ago(-1))
    assert fresh(item).status == "fix_in_progress"


def test_what_a_call_agreed_to_merge_no_longer_waits_for_consent(maintainer):
    settle(maintainer, topic_of(maintainer, question(1, kind="pull")), "merge")
    assert agenda("SYCL").awaiting_consent.total == 0


def test_a_later_decision_withdraws_the_drafted_reply(maintainer, items):
    settle(maintainer, topic_of(maintainer, *items), "no_change")
    decide(maintainer, items[:1], Changes(status="confirmed"))
    assert "Discussed" not in str(draft_reply(fresh(items[0]), maintainer))


def test_the_second_of_two_people_is_told_and_a_repeated_request_is_not(maintainer, items):
    topic = topic_of(maintainer, *items)
    assert settle(maintainer, topic, owner="@guest") == settle(maintainer, topic, owner="@guest")
    with pytest.raises(AlreadySettled, match="mira has recorded"):
        settle(User.objects.create_user("noor"), topic, "no_change")


def test_the_items_that_an_outcome_leaves_out_become_the_next_topic(maintainer, items):
    topic = topic_of(maintainer, *items)
    topic_of(maintainer, title="Other business")
    outcome = settle(maintainer, topic, "merge", only=items[1:])
    assert [each.items for each in CallPlan("SYCL").topics] == [items[1:], items[:1], []]
    assert statuses(items) == ["for_discussion", "ready_to_merge"]
    undo_batch(maintainer, outcome.key)
    assert [each.items for each in CallPlan("SYCL").topics] == [items, []]


def test_a_reply_is_drafted_until_the_thread_is_told_and_an_undo_stops_it(maintainer, items, settings):
    write_back = WriteBack(mode="on", replies=True)
    settings.FILE_SOURCES = Sources(settings.FILE_SOURCES[SYCL].model_copy(update={"write_back": write_back}))
    settings.GITHUB_TOKEN = "any"
    outcome = settle(maintainer, topic_of(maintainer, *items))
    pasted = post("mira-gh", draft_reply(fresh(items[1]), maintainer).body, days=-1)
    assert "Discussed" not in str(draft_reply(store(replace(items[1].thread, comments=(pasted,))), maintainer))
    [reply] = outbox.send(maintainer, [outbox.Outgoing(items[0], draft_reply(fresh(items[0]), maintainer))])
    [unrelated] = outbox.send(maintainer, [outbox.Outgoing(fresh(items[1]), Draft("Could you rebase?"))])
    assert undo_batch(maintainer, outcome.key) == []
    assert [Reply.objects.get(id=each.id).state for each in (reply, unrelated)] == ["cancelled", "waiting"]


def test_the_reply_names_no_abandoned_pull_request(maintainer, items):
    topic = topic_of(maintainer, *items, question(3, kind="pull"))
    question(3, kind="pull", state="closed")
    settle(maintainer, topic, "merge", owner="")
    assert draft_reply(fresh(items[0]), maintainer).body.endswith("Agreed to merge #2.")


def test_a_login_is_not_taken_for_the_account_of_a_namesake(maintainer, items):
    outcome = settle(maintainer, topic_of(maintainer, *items), owner="@mira")
    assert (outcome.owner, outcome.owner_login) == (None, "mira")


def test_what_was_said_of_a_private_item_is_not_drafted_for_a_public_thread(maintainer, items):
    secret = question(3, repo="KhronosGroup/SYCL_Reference")
    Repository.objects.filter(id=secret.repository_id).update(private=True)
    settle(maintainer, topic_of(maintainer, items[0], secret), sentence="As for the embargo.")
    assert ["embargo" in draft_reply(fresh(item), maintainer).body for item in (items[0], secret)] == [False, True]


def test_an_action_returns_on_the_agenda_and_in_the_digest_until_it_is_over(maintainer):
    def in_digest():
        listings = compose(DigestScope.of(Subscription(user=maintainer))).listings
        return [line.title for each in listings if "actions" in each.title for line in each.lines]

    item = question(1)
    settle(maintainer, topic_of(maintainer, item))
    errand = settle(maintainer, topic_of(maintainer, title="Book a room"))
    hold_call(maintainer, "SYCL")
    plan = CallPlan("SYCL")
    assert plan.topics == [] and [each.title for each in plan.actions] == in_digest() == [item.title, "Book a room"]
    set_done(errand, True)
    question(1, state="closed")
    assert CallPlan("SYCL").actions == in_digest() == []


def test_a_deferred_topic_returns_on_its_day_or_when_it_is_brought_back(maintainer, items):
    dated, versioned = (topic_of(maintainer, item) for item in items)
    settle(maintainer, dated, "deferred", until=str(timezone.localdate() + timedelta(days=7)))
    settle(maintainer, versioned, "deferred", until="SYCL Next")
    hold_call(maintainer, "SYCL")
    assert (CallPlan("SYCL").topics, len(CallPlan("SYCL").deferred)) == ([], 2)
    Topic.objects.filter(id=dated.id).update(returns_on=timezone.localdate())
    edit_topic(maintainer, versioned, listed=True)
    assert ([each.is_back for each in CallPlan("SYCL").topics], CallPlan("SYCL").deferred) == ([True, False], [])


def test_deferred_topics_that_are_closed_do_not_crowd_out_an_open_one(maintainer, monkeypatch):
    monkeypatch.setattr("triage.queries.topics.MAX_DEFERRED", 1)
    waiting, _ = (settle(maintainer, topic_of(maintainer, question(n)), "deferred", until="SYCL Next") for n in (1, 2))
    hold_call(maintainer, "SYCL")
    question(2, state="closed")
    assert [each.outcome for each in CallPlan("SYCL").deferred] == [waiting]


def test_each_call_has_its_own_minutes_and_a_passage_remembers_them(maintainer):
    first = settle(maintainer, topic_of(maintainer, question(1)), "no_change", sentence="It is clear.")
    calls = [hold_call(maintainer, "SYCL")[0]]
    second = settle(maintainer, topic_of(maintainer, question(2, places=[])))
    calls.append(hold_call(maintainer, "SYCL")[0])
    assert [[each.outcome for each in Minutes("SYCL", call).outcomes] for call in calls] == [[first], [second]]
    question(1, state="closed")
    assert [each.outcome for each in decided_about([question(3)])] == [first]


def test_the_backup_brings_it_all_back(maintainer, items):
    def state():
        plan, minutes = CallPlan("SYCL"), Minutes("SYCL", Call.objects.get())
        notes = [note.note for _, some in minutes.notes for note in some]
        return [(each.title, each.items) for each in plan.topics], len(plan.actions), minutes.markdown, notes

    topic = topic_of(maintainer, *items, title="Größe")
    edit_topic(maintainer, topic_of(maintainer, question(3)), position=1)
    add_note(maintainer, topic, "Between us")
    undo_batch(maintainer, settle(maintainer, topic, "merge", only=items[1:]).key)
    settle(maintainer, topic, sentence="So be it.")
    hold_call(maintainer, "SYCL")
    before, saved = state(), backup().decode().splitlines()
    TopicEdit.objects.exclude(undoes=None).delete()
    for model in (OutcomeItem, CallOutcome, TopicEdit, Topic, Call):
        model.objects.all().delete()
    restore(saved, {})
    assert state() == before
    assert not +restore(saved, {}).added
