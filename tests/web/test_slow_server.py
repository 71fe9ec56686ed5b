"""In a browser: while the server takes its time, the page goes on and loses nothing."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.browser import SlowServer, opened, saved, says
from tests.support import HIP, fresh, make_item
from triage.models import Decision
from triage.models.defects import DefectDecision, StoredDefect
from triage.models.topics import TopicEdit
from triage.queries.topics import on_agenda
from triage.services.calls.topics import add_topic
from triage.web.pages import queue


def log():
    return [(line.item.number, line.field, line.value) for line in Decision.objects.all()]


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(queue, "PAGE_SIZE", 3)


def test_the_next_item_is_there_at_once_and_decisions_keep_their_order(queue_page):
    page, keys, server = queue_page, queue_page.keyboard, SlowServer(queue_page)
    keys.type("j")
    opened(page, 2)
    keys.type("c6")
    opened(page, 3)
    keys.type("z")
    opened(page, 2)
    keys.type("p1p3h1")
    opened(page, 3)
    page.click("text=Report 5")
    opened(page, 5)
    page.dblclick("#decide [data-key=y]")
    keys.type("nNot thiss")
    for key in ("Backspace", "Home", "Delete", "n", "Control+Enter", "c", "ArrowDown", "Enter"):
        keys.press(key)
    assert log() == []
    server.answer()
    saved(page)
    assert log() == [
        *[(2, "category", "not_docs"), (2, "undo", None), (2, "priority", "urgent"), (2, "priority", "low")],
        *[(2, "snooze", "activity"), (5, "category", "syntax_error"), (5, "note", "not this")],
        (5, "category", "semantic_error"),
    ]
    expect(page.locator("#list .row")).to_have_count(4)
    opened(page, 5)


def test_the_next_page_is_there_at_once_too(small_pages, queue_page):
    page, server = queue_page, SlowServer(queue_page)
    page.keyboard.type("jjc6")
    opened(page, 4)
    page.keyboard.type("j")
    opened(page, 5)
    assert "page=2" in page.url
    server.answer()
    saved(page)
    expect(page.locator(".paging")).to_contain_text("4–4 of 4")


def test_keys_and_clicks_wait_in_order_for_a_list_that_has_not_come(queue_page):
    page, keys, server = queue_page, queue_page.keyboard, SlowServer(queue_page)
    keys.type("/#3\nnAb")
    for key in ("Backspace", "c", "ArrowLeft", "x", "Control+Enter"):
        keys.press(key)
    page.click("#decide summary[data-key=p]")
    keys.press("ArrowDown")
    keys.press("Enter")
    server.answer()
    says(page, "High")
    assert log() == [(3, "note", "Axc"), (3, "priority", "high")]


def test_a_failed_save_stays_in_view_and_can_be_sent_again(queue_page):
    page, server = queue_page, SlowServer(queue_page)
    page.keyboard.type("c6p1")
    server.answer(first_with=502)
    says(page, "hip#2: set the priority")
    says(page, "This may not have been saved: hip#1, Category › Not docs")
    expect(page.locator("#list .row")).to_have_count(5)
    opened(page, 2)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#list .row")).to_have_count(4)
    assert log() == [(2, "priority", "urgent"), (1, "category", "not_docs")]
    page.errors.clear()  # the 502


def test_leaving_the_page_waits_for_its_saves(queue_page):
    page, server = queue_page, SlowServer(queue_page)
    page.keyboard.type("p1t")
    page.click("#navigation >> text=Mine")
    server.answer()
    page.wait_for_url("**/queue?assignee=*")
    expect(page.locator("#list .row")).to_have_count(1)


def test_an_item_that_cannot_be_fetched_says_so(signed_in_page, items):
    page = signed_in_page
    page.route("**/items/**", lambda route: route.abort())
    page.goto("/queue")
    expect(page.locator("#pane")).to_contain_text("This item did not load")
    page.unroute("**/items/**")
    page.click("[data-retry]")
    opened(page, 1)
    page.errors.clear()


def test_a_failed_search_for_a_place_chooses_no_earlier_match(queue_page):
    page = queue_page
    page.keyboard.type("wMemory")
    expect(page.locator("#item-sections .option")).to_have_count(3)
    server = SlowServer(page)
    page.keyboard.type(" Flags\n\n")
    server.answer(first_with=502)
    says(page, "was not carried out: [Enter]")
    assert log() == []
    page.errors.clear()  # the 502


def test_the_end_of_a_list_that_could_not_be_refreshed_fetches_it_again(small_pages, signed_in_page, items):
    page = signed_in_page
    page.route("**/queue*", lambda route: route.continue_() if route.request.is_navigation_request() else route.abort())
    page.goto("/queue")
    page.keyboard.type("c6")
    says(page, "The list may be out of date")
    page.unroute("**/queue*")
    page.keyboard.type("jj")
    opened(page, 4)
    page.errors.clear()  # the failed fetches


def test_the_browser_asks_before_the_agenda_is_left_during_a_save(signed_in_page, items, maintainer):
    page, asks = signed_in_page, "() => !dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    add_topic(maintainer, "HIP", items[:1])
    page.goto("/agenda/HIP")
    server = SlowServer(page)
    page.keyboard.type("jx")
    assert page.evaluate(asks)
    server.answer()
    saved(page)
    assert not page.evaluate(asks)


def test_an_emptied_search_stays_empty(queue_page):
    page = queue_page
    make_item(6, state="closed")
    page.keyboard.type("/report\nXc6")
    expect(page.locator("#list")).to_contain_text("Nothing is left in this list")
    expect(page.locator("#pane")).to_have_attribute("aria-busy", "false")
    page.reload()
    page.click("text=Search all items")
    expect(page.locator("#list .row")).to_have_count(6)


def test_a_selection_reaches_over_pages(small_pages, queue_page):
    page = queue_page
    page.keyboard.type("x]x")
    expect(page.locator("#selected")).to_have_text("2 selected, 1 not on this page")
    page.keyboard.type("[")
    expect(page.get_by_label("Select ROCm/hip#1")).to_be_checked()
    page.keyboard.type("p2")
    says(page, "2 items")
    assert sorted(log()) == [(1, "priority", "high"), (4, "priority", "high")]


def test_the_agenda_and_the_call_keep_what_comes_during_a_save(signed_in_page, items, maintainer):
    page = signed_in_page
    for item, title in zip(items, "ABC", strict=False):
        add_topic(maintainer, "HIP", [item], title)
    page.goto("/agenda/HIP")
    server = SlowServer(page)
    page.keyboard.type("jJJ")
    page.get_by_label("Drop: B").click()
    server.answer()
    expect(page.locator("[data-row][id^=topic] .row-title")).to_have_text(["C", "A"])

    page.goto("/call/HIP")
    server.is_slow = True
    page.keyboard.type("cFine as it is.\njnOn A!")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    server.answer()
    expect(page.locator("#notes")).to_contain_text("On A")
    note = TopicEdit.objects.get(field="note")
    assert (note.topic, note.note) == (on_agenda("HIP").get(title="A"), "On A")
    assert fresh(items[2]).status == "can_close"


def test_defects_are_dismissed_one_after_the_other(signed_in_page):
    page = signed_in_page
    for line, word in enumerate(["teh", "adn", "fro"], 1):
        where = {"repo": HIP, "path": "docs/a.rst", "line": line, "column": 1, "found_at": timezone.now()}
        StoredDefect.objects.create(**where, kind="spelling", wrong=word, word=word, fingerprint=word)
    page.goto("/defects")
    server = SlowServer(page)
    page.keyboard.type("jda")
    expect(page.locator(".defect:visible")).to_have_count(1)
    server.answer()
    expect(page.locator(".defect")).to_have_count(1)
    expect(page.locator(".defect")).to_be_focused()
    decided = DefectDecision.objects.order_by("id").values_list("subject", "key")
    assert list(decided) == [("defect", "teh"), ("word", "adn")]
