import pytest

from tests.support import HIP, OPENCL, make_item
from triage.models import Decision, Item
from triage.models.github import Write

ITEM = "/items/ROCm/hip/1"


def test_a_patch_outranks_the_model_and_null_withdraws_it(writer):
    make_item(1)

    decided = writer.call("patch", ITEM, {"category": "semantic_error", "priority": "high"}).json()
    assert (decided["category"], decided["category_source"]) == ("semantic_error", "person")
    assert decided["model_category"] == "syntax_error"

    withdrawn = writer.call("patch", ITEM, {"category": None}).json()
    assert (withdrawn["category"], withdrawn["category_source"]) == ("syntax_error", "model")
    assert withdrawn["priority"] == "high"
    assert [(d["user"], d["field"], d["value"], d["was"]) for d in writer.read(f"{ITEM}/decisions")["items"]] == [
        ("mira", "category", "semantic_error", "syntax_error"),
        ("mira", "priority", "high", None),
        ("mira", "category", None, "semantic_error"),
    ]


def test_a_place_can_be_sent_back_as_it_was_read(writer):
    make_item(1)
    (place,) = writer.call("patch", ITEM, {"add_place": {"repo": HIP, "path": "docs/faq.rst"}}).json()["places"]
    assert (place["path"], place["source"]) == ("docs/faq.rst", "person")
    assert writer.call("patch", ITEM, {"remove_place": place}).json()["places"] == []


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"category": "typo"}, "category: Input should be 'syntax_error'"),
        ({"categry": "clarification"}, "categry: Extra inputs"),
        ({"snooze": "soon"}, "snooze: Input should be a valid date"),
        ({"add_place": {"repo": HIP}}, "add_place.path: Field required"),
        ({"priority": "high", "status": "merged"}, "but not “Merged”"),
        ({"note": "x" * 10_001}, "note: "),
        ({}, "nothing to decide"),
        ([], "body: "),
        (None, "body: Field required"),
    ],
)
def test_a_bad_patch_says_why_and_records_nothing(writer, body, words):
    make_item(1)
    response = writer.call("patch", ITEM, body)
    assert response.status_code == 422
    assert words in response.json()["error"]
    assert not Decision.objects.exists()


def test_notes_and_their_undoing_are_for_maintainers_only(anyone, writer, read_only):
    make_item(1)
    writer.call("patch", ITEM, {"note": "Ask legal first", "priority": "low"})
    second = writer.call("patch", ITEM, {"note": "Never mind"}).json()["notes"][1]
    writer.call("post", "/decisions/undo", {"decisions": [second["id"]]})

    assert [note["text"] for note in read_only.read(ITEM)["notes"]] == ["Ask legal first"]
    assert read_only.read("/decisions")["count"] == 4
    assert anyone.read(ITEM)["notes"] is None
    for route in (f"{ITEM}/decisions", "/decisions"):
        page = anyone.read(route)
        assert (page["count"], [line["field"] for line in page["items"]]) == (1, ["priority"])


def test_a_bulk_decision_is_undone_as_one_and_spares_what_came_later(writer):
    make_item(1), make_item(2, repo=OPENCL)
    items = ["rocm/hip#1", f"https://github.com/{OPENCL}/issues/2", "ROCm/hip#1"]
    decided = writer.call("post", "/decisions", {"items": items, "changes": {"priority": "high"}}).json()
    assert [item["priority"] for item in decided["items"]] == ["high", "high"]
    writer.call("patch", ITEM, {"priority": "urgent"})

    undone = writer.call("post", "/decisions/undo", {"batch": decided["batch"]}).json()

    assert (undone["undone"], [item["priority"] for item in undone["items"]]) == (2, ["urgent", None])
    assert [line["undone"] for line in writer.read("/decisions", batch=decided["batch"])["items"]] == [True, True]
    assert writer.call("post", "/decisions/undo", {"batch": decided["batch"]}).status_code == 422


@pytest.mark.parametrize("other", ["ROCm/hip#99", "no/such#1", "#1", "one", "ROCm/hip#2"])
def test_a_bulk_decision_is_all_or_nothing(writer, other):
    make_item(1), make_item(2, state="closed")
    response = writer.call("post", "/decisions", {"items": ["ROCm/hip#1", other], "changes": {"status": "parked"}})
    assert response.status_code == 422
    assert other in response.json()["error"]
    assert not Decision.objects.exists()


@pytest.mark.parametrize(
    ("body", "status"), [({}, 422), ({"decisions": [7]}, 404), ({"batch": "00000000-0000-0000-0000-000000000000"}, 404)]
)
def test_an_undo_must_name_something(writer, body, status):
    assert writer.call("post", "/decisions/undo", body).status_code == status


def test_an_item_shows_what_write_back_did(writer):
    item = make_item(1)
    writer.call("patch", ITEM, {"status": "parked"})
    Write.objects.create(
        item=item, decision=item.decisions.get(), target="label", value="later", adds=True, outcome="done"
    )
    (write,) = writer.read(ITEM)["write_back"]
    assert (write["value"], write["outcome"]) == ("later", "done")


def test_a_tombstone_keeps_its_history_and_takes_no_more(writer):
    item = make_item(1)
    writer.call("patch", ITEM, {"priority": "low"})
    Item.objects.filter(id=item.id).update(gone="deleted")
    assert writer.call("patch", ITEM, {"priority": "high"}).status_code == 410
    assert writer.read(f"{ITEM}/decisions")["count"] == 1
