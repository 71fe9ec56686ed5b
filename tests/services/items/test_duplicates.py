"""Duplicate marks never form a ring that would close all of its items."""

import pytest

from tests.support import HIP, fresh, make_item
from triage.models import Decision
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.items.decide import Changes, DecisionError, decide, undo
from triage.services.items.recompute import recompute

pytestmark = pytest.mark.usefixtures("sources")


@pytest.fixture
def items():
    return [make_item(number) for number in (1, 2, 3)]


@pytest.fixture
def mark(maintainer):
    def mark(*items, of):
        batch = decide(maintainer, items, Changes(duplicate_of=of and str(of)))
        return list(Decision.objects.filter(batch=batch))

    return mark


@pytest.fixture
def ring(items, mark, maintainer):
    """1 -> 2 -> 3 -> 1, as the first release could store it."""
    first, second, third = items
    mark(first, of=second)
    mark(second, of=third)
    Decision.objects.create(item=third, user=maintainer, field="duplicate_of", value=f"{HIP}#1")
    recompute([third.id])


def closable(items):
    return [item.number for item in items if fresh(item).status == "can_close"]


@pytest.mark.parametrize("withdrawn", [True, False], ids=["a withdrawal", "another mark"])
def test_an_undo_that_would_close_a_ring_is_refused(items, mark, maintainer, withdrawn):
    first, second, third = items
    mark(first, of=second)
    later = mark(first, of=None if withdrawn else third)
    mark(second, of=first)
    with pytest.raises(DecisionError, match=f"{first} a duplicate of itself, through {second}"):
        undo(maintainer, later)
    assert not Decision.objects.filter(field="undo").exists()


def test_an_undo_is_judged_by_all_that_it_takes_back(items, mark, maintainer):
    first, second, _ = items
    mark(first, of=second)
    undo(maintainer, mark(first, of=None) + mark(second, of=first))
    assert closable(items) == [1]


def test_a_bulk_decision_that_would_close_a_ring_is_refused_whole(items, mark):
    first, second, third = items
    with pytest.raises(DecisionError, match="itself"):
        mark(first, second, of=first)
    mark(third, of=second)
    with pytest.raises(DecisionError, match="itself"):
        mark(first, second, of=third)
    assert closable(items) == [3]


def test_a_stored_ring_leaves_one_item_open(items, ring, maintainer):
    assert (closable(items), fresh(items[0]).duplicate_of) == ([2, 3], None)
    decide(maintainer, items, Changes(priority="low"))
    assert closable(items) == [2, 3]


def test_breaking_a_stored_ring_makes_its_oldest_mark_count(items, ring, mark):
    mark(items[1], of=None)
    assert closable(items) == [1, 3]


def test_a_restore_that_completes_a_ring_leaves_one_item_open(items, mark):
    first, second, _ = items
    mark(first, of=second)
    saved = backup()
    Decision.objects.all().delete()
    recompute([first.id])
    mark(second, of=first)
    restore(saved.decode().splitlines(), {})
    assert closable(items) == [2]
