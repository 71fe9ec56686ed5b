import pytest

from tests.calls import question, settle, topic_of
from tests.support import OPENCL, SYCL, make_item
from triage.queries.planning import CallPlan
from triage.services.calls.mark_held import hold_call
from triage.services.calls.outcomes import undo_batch
from triage.services.calls.proposals import propose_topics
from triage.services.calls.topics import add_topic, edit_topic, merge_topics
from triage.services.items.decide import Changes, DecisionError, decide

pytestmark = pytest.mark.usefixtures("sources")


def listed():
    return [[item.number for item in topic.items] for topic in CallPlan("SYCL").topics]


def proposed():
    propose_topics(SYCL)
    return [[item.number for item in each.items] for each in CallPlan("SYCL").proposals]


def test_a_proposal_is_taken_with_its_title_and_is_then_no_longer_proposed(maintainer):
    items = [question(1), question(2)]
    question(3, category="syntax_error"), question(4, state="closed"), question(5, repo="intel/llvm")
    assert proposed() == [[1, 2]]
    topic, batch = add_topic(maintainer, "SYCL", items)
    assert (topic.title, listed(), CallPlan("SYCL").proposals, proposed()) == ("Names", [[1, 2]], [], [])
    undo_batch(maintainer, batch)
    assert (listed(), proposed()) == ([], [[1, 2]])


def test_a_dropped_proposal_rests_until_somebody_asks_for_the_call(maintainer):
    items = [question(1), question(2)]
    add_topic(maintainer, "SYCL", items, listed=False)
    hold_call(maintainer, "SYCL")
    assert (listed(), proposed()) == ([], [])
    decide(maintainer, items[:1], Changes(status="for_discussion"))
    assert proposed() == [[1]]


def test_the_chairs_order_holds_and_each_change_can_be_undone(maintainer):
    first, second, third = (topic_of(maintainer, question(number)) for number in (1, 2, 3))
    edit_topic(maintainer, third, position=1)
    question(4, labels=("Agenda",)), proposed(), hold_call(maintainer, "SYCL")
    assert listed() == [[3], [1], [2]]
    merged = merge_topics(maintainer, third, second)
    dropped = edit_topic(maintainer, first, listed=False)
    assert listed() == [[3, 2]]
    undo_batch(maintainer, merged), undo_batch(maintainer, dropped)
    assert listed() == [[3], [1], [2]]
    with pytest.raises(DecisionError, match="undone already"):
        undo_batch(maintainer, merged)


def test_changes_that_make_no_sense_are_refused(maintainer):
    item = question(1)
    topic, batch = add_topic(maintainer, "SYCL", [item])
    settle(maintainer, topic)
    for words, change in {
        "a title or an item": lambda: add_topic(maintainer, "SYCL", [], " "),
        "another topic": lambda: add_topic(maintainer, "SYCL", [item]),
        "belongs to OpenCL": lambda: add_topic(maintainer, "SYCL", [make_item(2, repo=OPENCL)]),
        "two different": lambda: merge_topics(maintainer, topic, topic),
        "has an outcome": lambda: edit_topic(maintainer, topic, listed=False),
        "an outcome since": lambda: undo_batch(maintainer, batch),
    }.items():
        with pytest.raises(DecisionError, match=words):
            change()
    assert listed() == [[1]]
