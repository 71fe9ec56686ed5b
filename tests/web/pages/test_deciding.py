import json

import pytest
from django.test import Client

from tests.support import HIP, fresh, make_item
from triage.models import Decision, User
from triage.records import Location
from triage.services.items.overruling import last_decision_id

pytestmark = pytest.mark.usefixtures("sources")
HTMX = {"HX-Request": "true"}


def press(client, items, decision, **typed):
    form = {"item": [f"{item.id}:{item.category}" for item in items], "decision": decision, **typed}
    return client.post("/decide", form, headers=HTMX)


def undo(client, response):
    batches = json.loads(response["HX-Trigger-After-Swap"])["decided"]["undo"]
    return client.post("/undo", {"batches": batches}, headers=HTMX)


@pytest.mark.parametrize(
    ("decision", "typed", "words"),
    [
        ("confirm", {}, "confirmed the category Syntax error"),
        ("category:not_docs", {}, "changed the category from Syntax error to Not docs"),
        ("status:parked", {}, "changed the status from Needs triage to Parked"),
        ("priority:high", {}, "set the priority to High"),
        ("owner:mira", {}, "made mira the owner"),
        ("snooze:activity", {}, "snoozed until new activity"),
        ("snooze", {"snooze": "2999-01-01"}, "snoozed until 2999-01-01"),
        ("duplicate_of", {"duplicate_of": " #9 "}, "marked it as a duplicate of ROCm/hip#9"),
        ("note", {"note": "Ask Ana"}, "left a note"),
        ('add_place:{"repo": "ROCm/hip", "path": "docs/a.rst"}', {}, "chose the place “docs/a.rst”"),
        ('remove_place:{"repo": "ROCm/hip", "path": "a", "section": "A > B"}', {}, "removed the place “B”"),
    ],
)
def test_each_decision_works_in_bulk_shows_in_the_history_and_can_be_undone(signed_in, decision, typed, words):
    items = [make_item(number, places=[Location(repo=HIP, path="a", section="A > B")]) for number in (1, 2, 9)][:2]
    response = press(signed_in, items, decision, **typed)
    assert f"2 items: {words}." in response.text
    assert undo(signed_in, response).status_code == 200
    for item in items:
        event = signed_in.get(item.get_absolute_url()).context["history"][0]
        assert (event.who, event.words, event.undoing.user.username) == ("mira", words, "mira")


def test_confirming_records_the_category_that_each_item_showed(signed_in):
    shown = [make_item(1), make_item(2, "clarification")]
    make_item(2, "maintenance")
    response = press(signed_in, shown, "confirm")
    assert [(fresh(item).category, fresh(item).category_source) for item in shown] == [
        ("syntax_error", "person"),
        ("clarification", "person"),
    ]
    undo(signed_in, response)
    assert {fresh(item).category_source for item in shown} == {"model"}


@pytest.mark.parametrize(
    ("decision", "typed", "words"),
    [
        ("confirm", {}, "no category to confirm"),
        ("status:needs_info", {}, "but not “Needs info”"),
        ("category:typo", {}, "“typo” is not a category"),
        ("colour:red", {}, "Reload it"),
        ("note", {"note": " "}, "empty"),
        ("snooze", {"snooze": "2001-01-01"}, "after today"),
        ("snooze", {"snooze": "31.02."}, "“31.02.” is not a day"),
        ("note", {"note": "x" * 10_001}, "The note may have 10,000 characters at most."),
        ("duplicate_of", {"duplicate_of": "#77"}, "not among"),
        ("add_place:{", {}, "Reload it"),
        ("priority:low", {"item": "x"}, "Reload it"),
        ("priority:low", {"item": "9" * 30}, "Reload it"),
        ("priority:low", {"item": "999999"}, "unknown"),
        ("priority:low", {"item": []}, "Select an item"),
    ],
)
def test_a_decision_that_does_not_fit_every_item_is_recorded_on_none(signed_in, decision, typed, words):
    response = press(signed_in, [make_item(1), make_item(2, None, kind="pull")], decision, **typed)
    assert response.status_code == 400
    assert words in response.text
    assert not Decision.objects.exists()


@pytest.fixture
def colleague(db):
    client = Client()
    client.force_login(User.objects.create_user("jonas"))
    return client


def test_confirming_on_a_stale_page_leaves_a_colleagues_correction(signed_in, colleague):
    shown = [make_item(1), make_item(2)]
    press(colleague, shown[1:], "category:clarification")
    response = press(signed_in, shown, "confirm")
    assert (response.status_code, "hip#2: jonas changed the category" in response.json()["words"]) == (409, True)
    assert (fresh(shown[1]).category, Decision.objects.count()) == ("clarification", 1)


@pytest.mark.parametrize(
    ("theirs", "mine", "told"),
    [
        ("owner:jonas", "owner:mira", True),
        ("priority:high", "priority:", True),
        ("priority:high", "priority:high", False),
        ("priority:high", "owner:mira", False),
        ("note:One", "note:Two", False),
    ],
)
def test_whoever_overrules_a_colleague_is_told(signed_in, colleague, theirs, mine, told):
    item = make_item(1)
    press(colleague, [item], theirs)
    assert (
        "This replaces what jonas decided." in press(signed_in, [item], mine, last_decision=last_decision_id()).text
    ) == told


PLACE = '{"repo": "ROCm/hip", "path": "%s"}'


@pytest.mark.parametrize(
    ("theirs", "mine", "warned"),
    [
        ("category:clarification", "category:not_docs", True),
        ("status:parked", "status:needs_info", True),
        ("status:parked", "status:", True),
        ("status:parked", "duplicate_of:#2", True),
        ("duplicate_of:#2", "status:parked", True),
        ("duplicate_of:#2", "duplicate_of:#3", True),
        ("owner:jonas", "owner:mira", True),
        ("snooze:activity", "snooze:", True),
        ("note:One", "note:Two", True),
        ("skip_backport:true", "skip_backport:", True),
        (f"add_place:{PLACE % 'a'}", f"remove_place:{PLACE % 'a'}", True),
        (f"add_place:{PLACE % 'a'}", f"add_place:{PLACE % 'b'}", True),
        ("duplicate_of:#2", "duplicate_of:ROCm/hip#2", False),
        ("status:parked", "status:parked", False),
        ("status:parked", "priority:high", False),
    ],
)
def test_an_unseen_decision_is_overruled_only_after_a_warning(signed_in, colleague, theirs, mine, warned):
    item, *_ = [make_item(number) for number in (1, 2, 3)]
    press(colleague, [item], theirs)
    response = press(signed_in, [item], mine, last_decision=0)
    assert response.status_code == (409 if warned else 200)
    if warned:
        assert "hip#1: jonas" in response.json()["words"] and Decision.objects.count() == 1
        [consent] = response.json()["choices"].values()
        assert press(signed_in, [item], mine, **consent).status_code == 200
        assert Decision.objects.count() == 2


def test_an_unseen_undo_counts_but_not_a_decision_that_came_and_went(signed_in, colleague):
    item = make_item(1)
    undo(colleague, press(colleague, [item], "priority:low"))
    mine = press(signed_in, [item], "priority:high", last_decision=0)
    seen = last_decision_id()
    undo(colleague, mine)
    warning = press(signed_in, [item], "priority:high", last_decision=seen).json()["words"]
    assert "jonas undid “set the priority to High”" in warning


def test_consent_covers_only_what_the_warning_named(signed_in, colleague):
    item = make_item(1)
    press(colleague, [item], "priority:low")
    consent = press(signed_in, [item], "priority:high").json()["choices"]["Overrule"]
    press(colleague, [item], "priority:urgent")
    assert "to Urgent" in press(signed_in, [item], "priority:high", **consent).json()["words"]


@pytest.mark.parametrize(
    "decision", ["priority:high", "owner:mira", "note:Soon", "confirm", f"add_place:{PLACE % 'a'}"]
)
def test_deciding_what_is_so_already_records_nothing_and_says_so(signed_in, decision):
    item = make_item(1)
    press(signed_in, [item], decision)
    assert "nothing changed" in press(signed_in, [item], decision).text
    assert "nothing changed" in press(signed_in, [item], "snooze:").text
    assert Decision.objects.count() == 1


def test_confirming_on_a_page_that_lags_behind_keeps_ones_own_correction(signed_in):
    item = make_item(1)
    press(signed_in, [item], "category:clarification")
    press(signed_in, [item], "confirm")
    assert fresh(item).category == "clarification"


def test_an_undo_leaves_what_a_colleague_decided_since(signed_in, colleague):
    item = make_item(1)
    mine = press(signed_in, [item], "priority:low")
    press(colleague, [item], "priority:urgent", last_decision=last_decision_id())
    words = undo(signed_in, mine).text
    assert "Undone" not in words and "Nothing changed for hip#1: jonas changed the priority" in words
    assert fresh(item).priority == "urgent"
    assert "nothing left to undo" in undo(signed_in, mine).text


@pytest.mark.parametrize("address", ["/decide", "/undo", "/places", "/views", "/views/1/delete"])
@pytest.mark.parametrize("headers", [HTMX, {}])
def test_a_visitor_is_refused_and_never_redirected(client, address, headers):
    response = client.post(address, {"item": make_item(1).id, "decision": "priority:low"}, headers=headers)
    assert response.status_code == 403
    assert "not signed in" in response.text
    assert not Decision.objects.exists()


def test_a_form_without_its_token_is_refused_in_words(maintainer):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(maintainer)
    response = press(strict, [make_item(1)], "priority:low")
    assert (response.status_code, "Reload it" in response.text) == (403, True)


@pytest.mark.parametrize(
    ("back", "goes_to"), [("/queue?kind=pull",) * 2, ("//example.org", "/queue"), ("decide", "/queue")]
)
def test_a_plain_form_returns_only_to_a_page_of_ours(signed_in, back, goes_to):
    response = signed_in.post("/decide", {"item": make_item(1).id, "decision": "priority:low", "back": back})
    assert response.url == goes_to


def test_the_picker_puts_the_section_of_that_name_first(signed_in, sections):
    def found(words):
        response = signed_in.post("/places", {"item": item.id, "words": words}, headers=HTMX)
        return [section.heading for section, _ in response.context["sections"]]

    item = make_item(1)
    assert found("PINNED guide.rst") == found("pinned") == ["Memory > Pinned memory", "Memory > Pinned memory > Flags"]
    assert found("%") == found("") == []
