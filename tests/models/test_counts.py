import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from triage.models import Item, Repository
from triage.models.count_triggers import is_counting, stop_counting
from triage.models.visibility import Reader, reading_as
from triage.queries.facets import facets
from triage.queries.filters import ItemFilter
from triage.queries.trends import trends
from triage.services.database.setup import prepare, register_sources

LISTS = [
    ItemFilter(),
    ItemFilter(state="open", snoozed=False, folded=False),
    ItemFilter(state="closed", folded=True, category=["all"]),
    ItemFilter(snoozed=True),
    ItemFilter(doubtful=True, kind=["pull"]),
    ItemFilter(category=["clarification"], priority=["high"], snoozed=False),
]


def columns(draw):
    midnight = datetime.combine(timezone.now().date(), datetime.min.time(), UTC)

    def a_time():
        return midnight - timedelta(days=draw.randrange(1, 400), seconds=draw.choice([0, 1]))

    return {
        "state": draw.choice(["open", "closed"]),
        "kind": draw.choice(["issue", "pull"]),
        "category": draw.choice(["", "not_docs", "clarification", "syntax_error"]),
        "status": draw.choice(["needs_triage", "merged", "closed"]),
        "turn": draw.choice(["maintainer", "nobody"]),
        "priority": draw.choice(["", "high"]),
        "doubtful": draw.random() < 0.3,
        "response": draw.choice(["none", "day", "later"]),
        "gone": draw.choice(["", "", "", "deleted"]),
        "snoozed_until": draw.choice([None, None, a_time(), midnight + timedelta(days=2)]),
        "original": draw.choice([None, Item.objects.first()]),
        "created_at": a_time(),
        "closed_at": draw.choice([None, a_time()]),
    }


def add_items(draw, numbers):
    repositories = list(Repository.objects.all())
    Item.objects.bulk_create(
        Item(repository=draw.choice(repositories), number=number, updated_at=timezone.now(), **columns(draw))
        for number in numbers
    )


def assert_counts_are_right():
    for wanted in LISTS:
        found = facets(wanted)
        assert found.total == wanted.items().count()
        assert found.counts["status"] == Counter(wanted.items().values_list("status", flat=True))
    for projects in ([], ["HIP"]):
        figures = trends(projects)
        weeks = [tally for week in figures.weeks[::5] for tally in (week.opened, week.closed)]
        for tally in (figures.opened, figures.closed, *weeks, *figures.responses.values()):
            assert tally.count == tally.where.items().count()


@pytest.fixture
def draw(sources):
    draw = random.Random(0)
    add_items(draw, range(1, 150))
    return draw


def test_counts_follow_a_change_of_any_one_column(draw):
    for column in columns(draw):
        for item in draw.sample(list(Item.objects.all()), 30):
            Item.objects.filter(id=item.id).update(**{column: columns(draw)[column]})
    assert_counts_are_right()


def test_counts_follow_writes_that_bypass_django(draw):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE triage_item SET original_id = NULL")
        cursor.execute("UPDATE triage_item SET repository_id = %s WHERE number < 40", [Repository.objects.last().id])
        cursor.execute("DELETE FROM triage_item WHERE number > 120")
    assert_counts_are_right()


def test_a_rollback_takes_its_counts_back(draw):
    with transaction.atomic():
        Item.objects.update(category="not_docs")
        transaction.set_rollback(True)
    assert facets(ItemFilter()).total > 0
    assert_counts_are_right()


@pytest.mark.parametrize("change", [{"private": True}, {"private": None}, {"active": False}, {"project": "Other"}])
def test_counts_follow_who_may_see_what(draw, change):
    Repository.objects.filter(source_name="ROCm/hip").update(**change)
    with reading_as(Reader(signed_in=False)):
        assert_counts_are_right()


@pytest.mark.slow
@pytest.mark.parametrize("upgrade", [prepare, lambda: call_command("migrate", verbosity=0)])
def test_items_are_counted_afresh_after_a_migration_that_was_cut_short(transactional_db, data_dir, upgrade):
    register_sources()
    add_items(random.Random(0), range(1, 40))
    stop_counting()
    add_items(random.Random(1), range(40, 80))
    assert not is_counting()
    upgrade()
    add_items(random.Random(2), range(80, 120))
    assert_counts_are_right()
