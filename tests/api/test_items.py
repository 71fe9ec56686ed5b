from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.support import HIP, OPENCL, days_ago, make_item, post
from triage.models import Item, Passage, Repository
from triage.models.analysis import passage_key
from triage.queries.queue import Queue
from triage.records import Location
from triage.services.database.setup import register_sources
from triage.services.items.store import mark_gone
from triage.sources import Sources

PLACE = Location(
    repo=HIP,
    path="docs/how-to/memory.rst",
    commit="a" * 40,
    section="Memory",
    start_line=3,
    end_line=9,
    reason="quotes",
)


def walk(client, between=lambda: None, **query):
    page, numbers = client.read("/items", **query), []
    while True:
        numbers += [item["number"] for item in page["items"]]
        if not page["next"]:
            return numbers
        between()
        page = client.read(page["next"])


def test_an_item_has_the_promised_fields_in_the_list_and_alone(anyone):
    make_item(1, places=[PLACE, Location(repo=HIP, path="README.md", reason="names it")], state="closed")
    make_item(2, kind="pull", state="merged", body="Fixes #1")

    page = anyone.read("/items", kind="issue")

    assert (page["count"], page["next"]) == (1, None)
    (item,) = page["items"]
    promised = {
        "repo": HIP,
        "number": 1,
        "kind": "issue",
        "title": "Report 1",
        "url": "http://127.0.0.1:9/ROCm/hip/issues/1",
        "state": "closed",
        "analysis": "done",
        "category": "syntax_error",
        "category_source": "model",
        "confidence": 0.9,
        "places_note": None,
        "reasons": ["says 'typo'"],
        "status": "fixed",
        "waiting_since": None,
        "fixes": [],
        "fixed_by": ["ROCm/hip#2"],
    }
    assert promised.items() <= item.items()
    assert [(p["path"], p["commit"], p["section"], p["start_line"], p["end_line"]) for p in item["places"]] == [
        ("docs/how-to/memory.rst", "a" * 40, "Memory", 3, 9),
        ("README.md", None, None, None, None),
    ]
    alone = anyone.read("/items/ROCm/hip/1")
    assert all(place.items() <= full.items() for place, full in zip(item.pop("places"), alone["places"], strict=True))
    assert item.items() <= alone.items()
    assert anyone.read("/items/ROCm/hip/2")["state"] == "closed"


def test_an_item_that_waits_for_analysis_is_listed_without_a_category(anyone):
    make_item(1, category=None)
    (item,) = anyone.read("/items")["items"]
    assert (item["analysis"], item["category"], item["confidence"], item["reasons"]) == ("pending", None, None, [])


def test_only_noise_is_hidden_unless_asked_for(writer):
    original = make_item(1, kind="pull", state="merged")
    Item.objects.filter(id=make_item(2, kind="pull", state="merged").id).update(original=original)
    make_item(3)
    make_item(4, category="not_docs")
    writer.call("patch", "/items/ROCm/hip/3", {"snooze": "activity"})

    assert [(i["number"], i["backport_of"], i["snooze"]) for i in writer.read("/items")["items"]] == [
        (3, None, "activity"),
        (2, "ROCm/hip#1", None),
        (1, None, None),
    ]
    assert writer.numbers(category="not_docs") == [4]
    assert writer.numbers(category="all") == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"project": "opencl"}, [3]),
        ({"repo": "rocm/HIP"}, [2, 1]),
        ({"kind": "pull"}, [2]),
        ({"state": "closed"}, [2]),
        ({"status": ["merged", "needs_triage"], "project": "HIP"}, [2, 1]),
        ({"category": "clarification"}, [3]),
        ({"q": "CL_INVALID_VALUE"}, [3]),
        ({"q": "#2"}, [2]),
        ({"path": "docs/how-to/"}, [1]),
        ({"path": "docs/how-to/memory.rst"}, [1]),
        ({"path": "docs/how"}, []),
    ],
)
def test_filters(anyone, query, expected):
    make_item(1, places=[PLACE])
    make_item(2, kind="pull", state="merged", places=[replace(PLACE, path="docs/index.rst")])
    make_item(3, repo=OPENCL, category="clarification", body="When is CL_INVALID_VALUE returned?")
    assert anyone.numbers(**query) == expected


def test_changed_since_finds_what_was_decided_since(writer):
    make_item(1), make_item(2)
    since = timezone.now().isoformat()
    assert writer.numbers(changed_since=since) == []
    writer.call("patch", "/items/ROCm/hip/1", {"priority": "high"})
    assert writer.numbers(changed_since=since) == [1]


def test_former_names_and_any_letter_case_work(anyone):
    make_item(1)
    Repository.objects.filter(name=HIP).update(aliases=["rocm/hip", "old-owner/hip"])
    assert anyone.read("/items/Old-Owner/HIP/1")["repo"] == anyone.read("/items/rocm/hip/1")["repo"] == HIP
    assert anyone.numbers(repo="OLD-owner/hip") == [1]


def test_a_tombstone_says_so(anyone):
    Item.objects.filter(id=make_item(1).id).update(gone="transferred")
    response = anyone.call("get", "/items/ROCm/hip/1")
    assert response.status_code == 410
    assert "ROCm/hip#1 was transferred" in response.json()["error"]
    assert anyone.numbers() == []


def test_the_item_alone_has_its_conversation(anyone):
    make_item(1, body="It says <b>teh</b>.", labels=("bug",), comments=(post("mira-gh", "Thanks."),))
    item = anyone.read("/items/ROCm/hip/1")
    assert (item["body"], item["labels"], item["comments"][0]["body"]) == ("It says <b>teh</b>.", ["bug"], "Thanks.")


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("newest", [1, 5, 4, 3, 2]),
        ("oldest", [2, 3, 4, 5, 1]),
        ("active", [5, 4, 1, 3, 2]),
        ("quiet", [2, 3, 1, 4, 5]),
        ("waiting", [2, 3, 1, 4, 5]),
    ],
)
@pytest.mark.parametrize("limit", [1, 2, 5])
def test_a_walk_gives_each_item_once_despite_ties_and_missing_dates(anyone, sort, expected, limit):
    make_item(1, created_at=days_ago(3), updated_at=days_ago(3))
    make_item(2), make_item(3), make_item(4, state="closed"), make_item(5, state="closed")
    assert walk(anyone, sort=sort, limit=limit) == expected


@pytest.mark.parametrize(("sort", "expected"), [("priority", [4, 2, 5, 1, 3]), ("unsure", [5, 2, 3, 4, 1])])
@pytest.mark.parametrize("limit", [1, 2, 5])
def test_ranked_orders_are_the_queues_and_can_be_walked(anyone, sort, expected, limit):
    for number, confidence, priority in [(1, 0.9, ""), (2, 0.4, "high"), (3, 0.4, "low"), (4, 0.41, "urgent")]:
        make_item(number, confidence=confidence)
        Item.objects.filter(number=number).update(priority=priority)
    make_item(5, category=None)
    assert walk(anyone, sort=sort, limit=limit) == expected
    assert [item.number for item in Queue(sort=sort).ordered()] == expected


def test_a_cursor_of_another_order_is_refused(anyone):
    response = anyone.get("/api/v1/items?sort=priority&cursor=1_1")
    assert (response.status_code, response.json()["error"]) == (
        422,
        "cursor: This cursor belongs to another sort order.",
    )


def test_every_page_of_a_search_counts_all_of_it(anyone):
    for number in range(1, 6):
        make_item(number, places=[PLACE, replace(PLACE, section="Other")])
    make_item(6)
    pages = [anyone.read("/items", q="report", path="docs", limit=2)]
    while pages[-1]["next"]:
        pages.append(anyone.read(pages[-1]["next"]))
    assert [(page["count"], len(page["items"])) for page in pages] == [(5, 2), (5, 2), (5, 1)]


def test_the_item_alone_has_its_passage_and_its_relations(anyone):
    Passage.objects.create(key=passage_key(PLACE), text="Teh text.", ask=[{"name": "@noor", "reason": "wrote it"}])
    make_item(1, places=[PLACE], kind="pull", title="Fix the memory page")
    make_item(2, places=[PLACE], kind="pull", title="Fix the memory page")
    item = anyone.read("/items/ROCm/hip/1")
    assert (item["places"][0]["passage"]["text"], item["places"][0]["passage"]["ask"][0]["name"]) == (
        "Teh text.",
        "@noor",
    )
    assert [each["item"] for some in item["related"].values() for each in some] == ["ROCm/hip#2"]


def test_a_walk_holds_while_items_arrive_change_and_leave(writer):
    for number in range(1, 8):
        make_item(number)
    arrivals, departures = iter(range(100, 110)), iter(range(7, 0, -1))

    def churn():
        make_item(next(arrivals), created_at=days_ago(0))
        make_item(1, title=f"Edited {timezone.now()}", updated_at=timezone.now())
        writer.call("patch", f"/items/ROCm/hip/{next(departures)}", {"category": "not_docs"})

    assert walk(writer, churn, limit=2, project="HIP") == [7, 6, 5, 4, 3, 2, 1]


def test_an_item_names_its_backports_and_duplicates(writer):
    original, pick, _ = make_item(1, kind="pull"), make_item(2, kind="pull"), make_item(3, kind="pull")
    original.backports.add(pick)
    writer.call("patch", "/items/ROCm/hip/3", {"duplicate_of": "#1"})
    item = writer.read("/items/ROCm/hip/1")
    assert (item["backports"], item["duplicates"]) == (["ROCm/hip#2"], ["ROCm/hip#3"])


def test_a_longer_page_takes_no_more_queries(writer):
    for number in range(1, 13):
        make_item(number, places=[PLACE])
        writer.call("patch", f"/items/ROCm/hip/{number}", {"owner": "mira"})
    for number in range(2, 13):
        writer.call("patch", f"/items/ROCm/hip/{number}", {"duplicate_of": f"#{number - 1}"})

    def queries(limit):
        with CaptureQueriesContext(connection) as captured:
            assert len(writer.numbers(limit=limit)) == limit
        return len(captured)

    assert queries(11) == queries(2)


def test_a_walk_of_changes_names_what_has_left(anyone, settings):
    old, deleted, _ = (make_item(number) for number in (1, 2, 3))
    make_item(4, repo="intel/llvm")
    mark_gone(old.repository, [1], "deleted")
    since = timezone.now().isoformat()
    mark_gone(deleted.repository, [2], "deleted")
    settings.FILE_SOURCES = Sources(*(each for each in settings.FILE_SOURCES.values() if each.repo != "intel/llvm"))
    register_sources()

    def removed(**query):
        return [(each["item"], each["reason"]) for each in anyone.read("/items", **query)["removed"]]

    assert removed(changed_since=since) == [("ROCm/hip#2", "deleted"), ("intel/llvm#4", "source_removed")]
    assert removed(changed_since=since, project="HIP") == [("ROCm/hip#2", "deleted")]
    assert removed() == []


@pytest.mark.parametrize("state", ["open", "all"])
def test_a_search_is_counted_and_paged(anyone, state):
    for number in range(1, 5):
        make_item(number, title="Events" if number < 4 else "Queues", created_at=days_ago(10 + number))
    first = anyone.read("/items", q="events", state=state, limit=2)
    assert (first["count"], [item["number"] for item in first["items"]]) == (3, [1, 2])
    cursor = parse_qs(urlsplit(first["next"]).query)["cursor"][0]
    assert anyone.numbers(q="events", state=state, limit=2, cursor=cursor) == [3]
    assert anyone.read("/items", q="nowhere", state=state)["count"] == 0
