from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from tests.support import HIP, days_ago, fresh, make_item, post, store
from triage.models import Decision, Item, User
from triage.models.decisions import in_force, latest
from triage.records import Location
from triage.services.items.decide import Changes, DecisionError, decide, undo
from triage.services.items.store import mark_gone

pytestmark = pytest.mark.usefixtures("sources")
INTRO = Location(repo=HIP, path="docs/a.rst", commit="a" * 40, section="Intro", start_line=1, end_line=9, weak=True)
USAGE = replace(INTRO, section="Usage", start_line=10, end_line=20)


@pytest.fixture
def choose(maintainer):
    def choose(*items, by=maintainer, **changes):
        return list(Decision.objects.filter(batch=decide(by, items, Changes(**changes))))

    return choose


def places(item):
    return [(place.section, place.start_line, place.source) for place in fresh(item).places.all()]


def test_a_decided_category_outlasts_new_analysis_until_it_is_withdrawn(choose):
    item = make_item(1, "not_docs", doubtful=True)
    choose(item, category="clarification")
    item = make_item(1, "maintenance", title="Edited", updated_at=days_ago(1))
    assert (item.category, item.category_source, item.doubtful) == ("clarification", "person", False)
    choose(item, category=None)
    assert (fresh(item).category, fresh(item).category_source) == ("maintenance", "model")


def test_a_decided_status_yields_only_to_closing_and_reopening(choose):
    item = make_item(1)
    choose(item, status="parked")
    assert make_item(1, comments=(post("ana", "Please retry."),), updated_at=days_ago(3)).status == "parked"
    assert make_item(1, state="closed").status == "closed"
    item = make_item(1, updated_at=days_ago(1))
    assert item.status == "needs_triage"
    choose(item, status="confirmed")
    assert (fresh(item).status, fresh(item).status_reason) == ("confirmed", "Set by mira.")


def test_undo_restores_the_decision_before(choose, maintainer):
    item = make_item(1)
    choose(item, priority="low")
    second = choose(item, priority="urgent")
    undo(maintainer, second)
    assert fresh(item).priority == "low"
    with pytest.raises(DecisionError, match="nothing left"):
        undo(maintainer, second)


def test_undo_leaves_what_a_colleague_decided_since(choose, maintainer):
    item = make_item(1)
    mine = choose(item, category="clarification", priority="high")
    choose(item, by=User.objects.create_user("ola"), category="new_content")
    undo(maintainer, mine)
    assert (fresh(item).category, fresh(item).priority) == ("new_content", "")


def test_a_bulk_decision_is_made_on_all_or_none(choose):
    with pytest.raises(DecisionError, match="but not “Needs info”"):
        choose(make_item(1), make_item(2, kind="pull"), status="needs_info")
    assert not Decision.objects.exists()


def test_the_log_cannot_be_edited(choose):
    (line,) = choose(make_item(1), note="First")
    with pytest.raises(TypeError):
        line.save()


def test_a_path_too_long_to_index_is_no_place(choose):
    item = make_item(1, places=[replace(INTRO, path="é" * 1001), USAGE])
    assert places(item) == [("Usage", 10, "model")]
    with pytest.raises(ValueError, match="at most 500"):
        choose(item, add_place={"repo": HIP, "path": "a" * 501})


def test_verdicts_on_places_hold_when_the_lines_shift(choose):
    item = make_item(1, places=[INTRO, USAGE])
    choose(item, remove_place=vars(INTRO))
    choose(item, add_place=vars(USAGE))
    make_item(1, places=[replace(INTRO, end_line=14, commit="b" * 40), replace(USAGE, start_line=15, commit="b" * 40)])
    assert places(item) == [("Usage", 15, "person")]
    make_item(1, places=[])
    assert places(item) == [("Usage", 10, "person")]


def test_a_snooze_ends_with_a_persons_activity_but_not_a_bots(choose):
    item = make_item(1)
    choose(item, snooze=timezone.now().date() + timedelta(days=7))
    assert make_item(1, comments=(post("stale[bot]", days=-1),), updated_at=days_ago(-1)).snoozed
    assert make_item(1, comments=(post("ana", days=-1, hidden="spam"),), updated_at=days_ago(-2)).snoozed
    assert not make_item(1, comments=(post("ana", days=-1),), updated_at=days_ago(-3)).snoozed


def test_a_duplicate_can_be_closed_and_never_forms_a_ring(choose):
    first, second = make_item(1), make_item(2)
    choose(second, duplicate_of="#1")
    assert (fresh(second).duplicate_of, fresh(second).status) == (first, "can_close")
    with pytest.raises(DecisionError, match="duplicate of itself"):
        choose(first, duplicate_of="rocm/HIP#2")


def test_mine_is_what_i_took_and_what_github_assigned_to_me(choose, maintainer):
    choose(make_item(1), owner="MIRA")
    make_item(2, assignees=("Mira-GH",))
    make_item(3, assignees=("ola",))
    assert sorted(item.number for item in Item.objects.assigned_to(maintainer.handle)) == [1, 2]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "nothing to decide"),
        ({"note": " \n"}, "needs some text"),
        ({"owner": "nobody"}, "No maintainer is called nobody"),
        ({"duplicate_of": "#404"}, "not among the collected"),
        ({"duplicate_of": "that one"}, "does not name an item"),
        ({"snooze": "2020-01-01"}, "after today"),
        ({"status": "fixed"}, "but not “Fixed”"),
        ({"add_place": {"repo": "acme/docs", "path": "a"}}, "not a source"),
        ({"add_place": {"repo": HIP, "path": "a", "start_line": 9, "end_line": 2}}, "in that order"),
    ],
)
def test_a_bad_decision_says_why(choose, changes, message):
    with pytest.raises(DecisionError, match=message):
        choose(make_item(1), **changes)


def test_a_tombstone_keeps_its_decisions_and_can_come_back(choose):
    item = make_item(1)
    choose(item, category="clarification")
    mark_gone(item.repository, [1], "deleted")
    assert not Item.objects.present().exists()
    assert store(item.thread).category == "clarification"
    assert Item.objects.present().get() == item


def test_the_later_of_a_status_and_a_duplicate_mark_gives_the_status(choose):
    _, item = make_item(1), make_item(2)
    choose(item, status="confirmed")
    choose(item, duplicate_of="#1")
    assert fresh(item).status == "can_close"
    choose(item, status="parked")
    assert fresh(item).status == "parked"


def test_the_query_and_the_loaded_log_agree_on_what_counts(maintainer):
    items, random, values = [make_item(1), make_item(2)], Random(1), {"priority": "low", "skip_backport": False}
    for _ in range(40):
        line = {"user": maintainer, "created_at": days_ago(random.randrange(3))}  # with ties, and out of order
        field, undoable = random.choice(list(values)), in_force(Decision.objects.all())
        if undoable and random.random() < 0.3:
            undone = random.choice(undoable)
            Decision.objects.create(item=undone.item, field="undo", undoes=undone, **line)
        else:
            value = random.choice([None, values[field]])
            Decision.objects.create(item=random.choice(items), field=field, value=value, **line)
        assert list(Decision.objects.in_force()) == in_force(Decision.objects.all())
        expected = {latest(item.decisions.all()).get(field) for item in items} - {None}
        assert set(Decision.objects.current(field)) == expected
