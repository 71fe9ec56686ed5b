"""In a browser: nothing of a colleague's, and no saved view, is replaced unawares."""

import pytest
from playwright.sync_api import expect

from tests.browser import SlowServer, opened, saved, says, serious_findings
from tests.support import HIP, fresh
from triage.drafts.reply import Draft, ReplyAction
from triage.models import Decision
from triage.queries.drafts import wordings
from triage.queries.topics import on_agenda
from triage.services.calls.topics import add_topic, edit_topic, merge_topics
from triage.services.items.decide import Changes, decide
from triage.services.replies.templates import save_template


@pytest.fixture(autouse=True)
def _refusals_are_expected(page):
    yield
    page.errors[:] = [error for error in page.errors if "409" not in error]


def test_a_status_a_place_and_a_duplicate_are_overruled_only_knowingly(queue_page, items, jonas):
    page, keys = queue_page, queue_page.keyboard
    decide(jonas, items[:1], Changes(status="parked"))
    keys.type("s3")
    says(page, "hip#1: jonas changed the status from Needs triage to Parked just now")
    assert fresh(items[0]).status == "parked" and serious_findings(page) == []
    keys.type("O")
    says(page, "This replaces what jonas decided")
    assert fresh(items[0]).status == "needs_info"

    decide(jonas, items[:1], Changes(add_place={"repo": HIP, "path": "docs/theirs.rst"}))
    keys.type("v")
    says(page, "jonas chose the place “docs/theirs.rst”")
    keys.type("N")
    decide(jonas, items[:1], Changes(duplicate_of="#2"))
    keys.type("d#3\n")
    says(page, "jonas marked it as a duplicate of ROCm/hip#2")
    page.get_by_role("button", name="Leave it").click()
    expect(page.locator("#unsaved")).to_be_empty()
    assert Decision.objects.filter(user__username="mira").count() == 1


def test_an_item_that_was_fetched_ahead_is_brought_up_to_date_and_overrules_nothing(queue_page, items, jonas):
    page = queue_page
    decide(jonas, items[1:3], Changes(category="clarification"))
    server = SlowServer(page)
    page.keyboard.type("jc6")
    opened(page, 3)
    page.wait_for_timeout(2000)  # until its copy counts as old
    page.keyboard.type("jk")
    server.answer()
    says(page, "Not saved yet: hip#2, Category › Not docs")
    expect(page.locator(".verdicts")).to_contain_text("Decided by jonas")
    expect(page.locator("#list .row")).to_have_count(5)
    assert fresh(items[1]).category == "clarification"


def test_a_selection_can_go_on_without_the_colleagues_item(queue_page, items, jonas):
    decide(jonas, items[1:2], Changes(owner="jonas"))
    queue_page.keyboard.type("xjxjxt")
    queue_page.get_by_role("button", name="Only the other 2").click()
    says(queue_page, "2 items: made mira the owner")
    assert [fresh(item).owner.username for item in items[:3]] == ["mira", "jonas", "mira"]


def test_an_undo_that_changes_nothing_does_not_say_undone(queue_page, items, jonas):
    queue_page.keyboard.type("p1")
    says(queue_page, "Urgent")
    decide(jonas, items[:1], Changes(priority="low"))
    queue_page.keyboard.type("z")
    says(queue_page, "Nothing changed for hip#1: jonas changed the priority from Urgent to Low")
    expect(queue_page.locator("#toasts")).not_to_contain_text("Undone")


@pytest.mark.parametrize("page", [{"java_script_enabled": False}], indirect=True)
def test_without_javascript_the_warning_is_a_page(page, signed_in_page, items, jonas):
    page.goto(items[0].get_absolute_url())
    decide(jonas, items[:1], Changes(priority="low"))
    page.click("summary[data-key=p]")
    page.click("button:has-text('High')")
    expect(page.locator("main")).to_contain_text("jonas set the priority to Low")
    page.get_by_role("button", name="Overrule").click()
    expect(page.locator(".properties")).to_contain_text("High")


def test_a_topics_wording_and_an_outcome_overrule_only_knowingly(signed_in_page, items, maintainer, jonas):
    page = signed_in_page
    topic, _ = add_topic(maintainer, "HIP", items[:1], "Streams")
    page.goto("/agenda/HIP")
    edit_topic(jonas, topic, "Streams", items[:2])
    page.keyboard.type("jeOur \n")
    says(page, "jonas has changed this topic since your page was loaded. It is now “Streams”, hip#1, hip#2.")
    page.get_by_role("button", name="Overrule").click()
    expect(page.locator(f"#topic-{topic.id} .row-title")).to_contain_text("Our")

    page.goto("/call/HIP")
    decide(jonas, items[:1], Changes(owner="jonas"))
    page.keyboard.type("amira\nAgreed.\n")
    says(page, "jonas made jonas the owner")
    assert fresh(items[0]).owner == jonas
    page.get_by_role("button", name="Overrule").click()
    expect(page.locator("#state")).to_contain_text("mira will write")


def test_a_topic_is_not_dropped_or_reworded_behind_a_colleagues_back(signed_in_page, items, maintainer, jonas):
    page = signed_in_page
    first, second = (add_topic(maintainer, "HIP", [item], title)[0] for item, title in zip(items, "AB", strict=False))
    page.goto("/agenda/HIP")
    merge_topics(jonas, first, second)
    page.get_by_label("Drop: A").click()
    says(page, "jonas has changed this topic since your page was loaded. It is now “A”, hip#1, hip#2.")
    page.keyboard.type("NjeOur \n")
    says(page, "jonas has dropped this topic, or merged it into another.")
    assert list(on_agenda("HIP")) == [first]
    page.errors.clear()  # the 400


def test_keys_typed_ahead_of_an_item_overrule_nothing_in_it(queue_page, items, jonas):
    page = queue_page
    page.route("**/items/**", lambda route: route.abort())
    page.reload()
    expect(page.locator("#pane")).to_contain_text("This item did not load")
    page.unroute("**/items/**")
    decide(jonas, items[:1], Changes(priority="low"))
    server = SlowServer(page)
    page.click("[data-retry]")
    page.keyboard.type("p1")
    server.answer()
    says(page, "jonas set the priority to Low")
    assert fresh(items[0]).priority == "low"
    page.errors.clear()  # the failed fetches


def test_a_reply_template_is_not_overwritten_unawares(signed_in_page):
    page = signed_in_page
    save_template("Thanks", Draft("Thank you.", ReplyAction.COMMENT))
    page.goto("/replies/templates")
    save_template("Thanks", Draft("Many thanks.", ReplyAction.COMMENT))
    form = page.locator("details", has=page.get_by_label("Text of Thanks"))
    form.locator("summary").click()
    form.locator("textarea").fill("Cheers.")
    form.get_by_role("button", name="Save").click()
    expect(page.locator("main")).to_contain_text("It now reads: “Many thanks.”")
    page.get_by_role("button", name="Overrule").click()
    says(page, "Saved “Thanks”")
    assert wordings()["Thanks"].draft.body == "Cheers."


def test_saving_a_view_asks_before_it_replaces_one(queue_page, maintainer):
    page, view = queue_page, maintainer.views.create(name="Monday", query="kind=pull")
    page.click("summary:has-text('Save view')")
    page.keyboard.type("Monday\n")
    says(page, "You have a view called “Monday” already")
    assert maintainer.views.get() == view and maintainer.views.get().query == "kind=pull"
    page.get_by_role("button", name="Replace it").click()
    says(page, "Saved the view")
    saved(page)
    assert maintainer.views.get().query == ""
