import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.browser import opened, saved, says, serious_findings
from tests.support import fresh, make_item
from triage.models import Decision, User
from triage.services.items.decide import Changes, decide
from triage.web.pages import queue

PHONE = {"viewport": {"width": 375, "height": 740}}


def test_a_whole_triage_by_keyboard(signed_in_page, items):
    page, keys = signed_in_page, signed_in_page.keyboard
    page.goto("/queue")
    opened(page, 1)
    keys.type("y")
    says(page, "confirmed the category")
    keys.type("p1tv")
    says(page, "chose the place “Streams”")
    keys.type("r")
    says(page, "removed the place")
    keys.type("nAsk Ana, just in case")
    expect(page.locator("#decide textarea")).to_have_value("Ask Ana, just in case")
    keys.press("Control+Enter")
    expect(page.locator(".note")).to_contain_text("Ask Ana, just in case")
    first = fresh(items[0])
    assert (first.category_source, first.priority, first.owner.username) == ("person", "urgent", "mira")
    assert [(place.section, place.source) for place in first.places.all()] == [("Streams", "person")]

    keys.type("jc6")
    opened(page, 3)
    saved(page)
    assert fresh(items[1]).category == "not_docs"
    keys.type("z")
    opened(page, 2)
    saved(page)
    assert fresh(items[1]).category == "syntax_error"

    keys.type("wpinned")
    expect(page.locator("#item-sections .option")).to_have_count(2)
    keys.type("\n\n")
    says(page, "chose the place “Pinned memory”")
    keys.type("d#1\n")
    says(page, "duplicate of ROCm/hip#1")

    keys.type("jxjxs2")
    says(page, "2 items: changed the status")
    keys.type("h1")
    expect(page.locator("#list .row")).to_have_count(3)
    saved(page)
    assert [(fresh(item).status, fresh(item).snoozed) for item in items[2:4]] == [("confirmed", True)] * 2

    opened(page, 5)
    keys.type("/#2\n")
    expect(page.locator("#list .row")).to_have_count(1)
    opened(page, 2)
    keys.type("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert serious_findings(page) == []
    keys.press("Escape")
    keys.type("o")
    page.wait_for_url("/items/ROCm/hip/2")
    keys.type("p2")
    expect(page.locator("#history")).to_contain_text("set the priority to High")
    page.get_by_label("Undo: set the priority to High").click()
    expect(page.locator(".properties")).not_to_contain_text("High")


def test_keys_typed_ahead_reach_the_items_that_they_were_meant_for(signed_in_page, items):
    page = signed_in_page
    page.goto("/queue")
    opened(page, 1)
    page.keyboard.type("c6c2jjc3jc4")
    says(page, "hip#5: changed the category")
    wanted = ["not_docs", "semantic_error", "syntax_error", "clarification", "new_content"]
    assert [fresh(item).category for item in items] == wanted


def test_filters_search_and_pages_live_in_the_address(page, items, monkeypatch):
    monkeypatch.setattr(queue, "PAGE_SIZE", 3)
    make_item(6, "clarification", kind="pull")
    page.goto("/queue")
    page.click("#filter-category summary")
    page.click("#category-syntax_error")
    expect(page.locator(".list-head h2")).to_have_text("5 items")
    expect(page.locator("#category-clarification .count")).to_be_visible()
    page.click("#filter-more summary")
    expect(page.locator("#filter-more .count").first).to_have_text("5")
    page.keyboard.press("Escape")
    page.keyboard.type("jjjj")
    opened(page, 5)
    assert page.url.endswith(f"/queue?category=syntax_error&page=2#item-{items[4].id}")
    page.reload()
    opened(page, 5)
    page.go_back()
    opened(page, 3)
    page.keyboard.type("/report")
    page.wait_for_url("**/queue?*q=report*")
    assert "category=syntax_error" in page.url


def test_a_failed_request_never_looks_saved_and_keeps_the_note(signed_in_page, items):
    page = signed_in_page
    page.goto("/queue")
    opened(page, 1)
    page.keyboard.type("nDo not lose this")
    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    says(page, "The server did not answer")
    page.context.set_offline(False)
    page.keyboard.type("jk")
    opened(page, 1)

    Session.objects.all().delete()
    page.keyboard.type("n")
    page.keyboard.press("Control+Enter")
    says(page, "Not saved: hip#1, Note › Save note “Do not lose this”. You are not signed in.")
    expect(page.locator("#decide textarea")).to_have_value("Do not lose this")
    assert not Decision.objects.exists()
    page.errors.clear()  # the browser logs each failed request


@pytest.mark.parametrize("page", [{"java_script_enabled": False}], indirect=True)
def test_triage_without_javascript(page, signed_in_page, items):
    page.goto("/queue")
    page.get_by_label("Select ROCm/hip#1").check()
    page.get_by_label("Select ROCm/hip#2").check()
    page.click("#bulk summary:has-text('Priority')")
    page.click("#bulk button:has-text('High')")
    says(page, "2 items: set the priority to High")
    page.click("#toasts button:has-text('Undo')")
    says(page, "Undone")
    page.click("text=Report 3")
    page.click("summary[data-key=w]")
    page.fill("[name=words]", "flags")
    page.get_by_role("button", name="Search").click()
    page.click(".option")
    expect(page.locator("#history")).to_contain_text("chose the place “Flags”")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_triage_on_a_phone(page, signed_in_page, items):
    page.goto("/queue")
    page.click("text=Report 2")
    page.click("summary[data-key=s]")
    confirm = page.locator("[data-key=y]").bounding_box()
    page.mouse.click(confirm["x"] + 5, confirm["y"] + 5)  # on the backdrop, which only closes the menu
    page.click("summary[data-key=c]")
    page.click("button:has-text('Clarification')")
    expect(page.locator(".verdicts")).to_contain_text("Decided by mira")
    assert [line.value for line in Decision.objects.all()] == ["clarification"]


def test_the_theme_can_be_switched_and_is_remembered(page):
    page.goto("/queue")
    page.click("[data-theme-switch]")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_check_of_accessibility_finds_a_fault(page):
    page.set_content("<html lang=en><title>Form</title><input>")
    assert "label" in serious_findings(page)[0]


@pytest.mark.parametrize("page", [{"color_scheme": "light"}, {"color_scheme": "dark"}], indirect=True)
def test_every_page_is_accessible(page, signed_in_page, items, maintainer):
    User.objects.update(is_staff=True)
    make_item(6, "clarification", kind="pull", state="merged", doubtful=True, body="Fixes #1")
    decide(maintainer, items[:1], Changes(category="semantic_error", priority="urgent", owner="mira", note="Soon"))
    page.goto("/queue")
    opened(page, 1)
    page.keyboard.type("jyxs")
    expect(page.locator("#bulk .menu[open]")).to_be_visible()
    findings = serious_findings(page)
    addresses = [link.get_attribute("href") for link in page.locator("#navigation a").all()]
    for address in [*addresses, items[0].get_absolute_url()]:
        findings += [] if page.goto(address).ok else [f"{address} fails"]
        expect(page.locator("[inert]")).to_have_count(0)
        findings += serious_findings(page)
    assert findings == []
