import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tests.browser import saved, says, serious_findings
from tests.support import NOW, OPENCL, days_ago, make_item, post, store, thread
from tests.web.reading import words
from triage.models import Item
from triage.models.github import token_holder
from triage.models.replies import Reply, ReplyTemplate, TokenOwner
from triage.services.items.decide import Changes, decide
from triage.sources import Source, Sources

SIGNATURE = "Sent on behalf of @mira-gh."


@pytest.fixture
def opt_in(sources, settings):
    def opt_in(**write_back):
        settings.GITHUB_TOKEN = "any"
        settings.FILE_SOURCES = Sources(Source(repo=OPENCL, project="OpenCL", write_back=write_back))

    opt_in(mode="on", replies=True)
    return opt_in


def fixed_issues(count):
    """In the order of the queue."""
    issues = [make_item(number, repo=OPENCL, created_at=days_ago(5 + number)) for number in range(1, count + 1)]
    for item in issues:
        make_item(100 + item.number, repo=OPENCL, kind="pull", state="merged", body=f"Fixes #{item.number}")
    return issues


def form(item, **more):
    fields = {"body": "Done.", "ending": "completed", "seen": item.updated_at.isoformat()}
    return {"reply_to": item.id, "signature": SIGNATURE} | {f"{k}-{item.id}": v for k, v in fields.items()} | more


def sent():
    return list(Reply.objects.values_list("item__number", "state"))


def test_the_review_makes_no_query_for_each_reply(opt_in, signed_in):
    def queries(count):
        fixed_issues(count)
        with CaptureQueriesContext(connection) as made:
            assert f"This was resolved by #{100 + count}" in signed_in.get("/replies/review").text
        return len(made)

    assert queries(2) == queries(9)


def test_a_reply_is_sent_and_undone_without_scripts_and_its_text_comes_back(opt_in, signed_in):
    [item] = fixed_issues(1)
    assert "This was resolved by #101" in words(signed_in.get(item.get_absolute_url()))
    page = signed_in.post("/replies/send", form(item, back=item.get_absolute_url()), follow=True)
    assert "reply is on its way" in words(page) and SIGNATURE in words(page)
    signed_in.post("/replies/cancel", {"batches": Reply.objects.get().batch})
    assert sent() == [(1, "cancelled")] and "\nDone.</textarea>" in signed_in.get(item.get_absolute_url()).text


def test_a_held_reply_is_shown_again_and_replaced_by_the_next(opt_in, signed_in):
    [item] = fixed_issues(1)
    signed_in.post("/replies/send", form(item))
    Reply.objects.update(state="held", error="@sam commented since you looked.")
    assert "1 of your replies has not been posted" in words(signed_in.get("/"))
    for url in (item.get_absolute_url(), "/replies"):
        assert "@sam commented" in words(signed_in.get(url)) and "Done." in words(signed_in.get(url))
    signed_in.post("/replies/send", form(item, replaces=Reply.objects.get().id))
    assert sent() == [(1, "cancelled"), (1, "waiting")]


def test_a_page_whose_signature_is_out_of_date_sends_nothing(opt_in, signed_in):
    [item] = fixed_issues(1)
    TokenOwner.objects.create(holder=token_holder(), login="Mira-GH")
    assert signed_in.post("/replies/send", form(item)).status_code == 409
    assert SIGNATURE not in signed_in.get(item.get_absolute_url()).text and sent() == []


def test_a_visitor_sees_no_unposted_reply_and_sends_none(opt_in, signed_in):
    [item] = fixed_issues(1)
    signed_in.post("/replies/send", form(item))
    signed_in.logout()
    assert "reply" not in words(signed_in.get(item.get_absolute_url())).partition("Keys")[0].lower()
    assert [signed_in.post(f"/replies/{to}", form(item)).status_code for to in ("send", "cancel")] == [403, 403]


def test_a_refused_template_keeps_what_was_typed(opt_in, signed_in):
    typed = {"new": "", "name": "Vendor", "body": "Ask your vendor, {reportr}.", "ending": "not_planned"}
    page = signed_in.post("/replies/templates", typed)
    assert page.status_code == 400 and "Did you mean {reporter}" in page.text and typed["body"] in page.text
    signed_in.post("/replies/templates", typed | {"body": "Ask your vendor."})
    assert signed_in.post("/replies/templates", typed | {"body": "Another."}).status_code == 400
    assert ReplyTemplate.objects.values_list("body", "close_reason").get() == ("Ask your vendor.", "not_planned")


def opened(page, number):
    expect(page.locator("#pane:not([inert]) h1")).to_have_text(f"Report {number}")
    page.wait_for_timeout(500)  # as reading would


@pytest.mark.slow
def test_closing_editing_and_undoing_by_keyboard(opt_in, signed_in_page):
    fixed_issues(3)
    page, keys = signed_in_page, signed_in_page.keyboard
    page.goto("/queue?step=to_close")
    opened(page, 1)
    assert serious_findings(page) == []
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'R', bubbles: true}))"
    page.evaluate(f"() => [{press}, {press}]")  # the second would be for a reply that nobody has seen
    opened(page, 2)
    saved(page)
    assert sent() == [(1, "waiting")]
    expect(page.locator(".row.closing")).to_contain_text("Closing…")
    keys.type("e Really.")
    keys.press("Escape")
    keys.type("jk")
    opened(page, 2)
    keys.type("e")
    keys.press("Control+Enter")
    opened(page, 3)
    saved(page)
    assert Reply.objects.last().body.endswith("here. Really.")
    keys.type("z")
    opened(page, 2)
    saved(page)
    assert sent() == [(1, "waiting"), (2, "cancelled")]
    expect(page.locator("#pane")).to_have_attribute("aria-busy", "false")
    assert page.locator("#reply textarea").input_value().endswith("here. Really.")


@pytest.mark.slow
def test_news_shows_the_item_again_with_what_was_typed(opt_in, signed_in_page):
    fixed_issues(1)
    page = signed_in_page
    page.goto("/queue?step=to_close")
    opened(page, 1)
    page.keyboard.type("e Mine.")
    store(thread(1, repo=OPENCL, updated_at=NOW, comments=(post("sam", "One more thing."),)))
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("@sam commented since you looked")
    expect(page.locator("#conversation")).to_contain_text("One more thing.")
    assert page.locator("#reply textarea").input_value().endswith("Mine.") and sent() == []
    page.errors.clear()  # the 409


@pytest.mark.slow
@pytest.mark.parametrize("address", ["/queue?step=to_close", "/replies/review?step=to_close"])
def test_a_draft_that_a_colleague_has_outdated_is_posted_only_knowingly(opt_in, signed_in_page, jonas, address):
    fixed_issues(1)
    page = signed_in_page
    page.goto(address, wait_until="networkidle")
    decide(jonas, [Item.objects.find(OPENCL, 1)], Changes(status="for_discussion"))
    page.click("[data-send]")
    says(page, "jonas changed the status from Probably fixed to For discussion")
    assert sent() == []
    page.get_by_role("button", name="Post anyway").click()
    says(page, "posting and closing")
    assert sent() == [(1, "waiting")]
    page.errors.clear()  # the 409


@pytest.mark.slow
def test_many_are_posted_together_but_none_unseen(opt_in, signed_in_page):
    fixed_issues(9)
    page, keys = signed_in_page, signed_in_page.keyboard
    page.goto("/queue?step=to_close")
    opened(page, 1)
    keys.type("Xe")
    expect(page.locator("[data-send]")).to_contain_text("Post 9 replies")
    keys.type("xR")
    expect(page.locator("#toasts")).to_contain_text("You have not seen")
    for key in "k" * 8 + "j" * 8:
        keys.press(key, delay=80)
    assert sent() == [] and serious_findings(page) == []
    keys.type("R")
    expect(page.locator("#sent")).to_contain_text("On their way · 8")
    page.wait_for_load_state()
    keys.type("z")
    expect(page.locator("#toasts")).to_contain_text("Cancelled 8 replies")
    assert sent() == [(number, "cancelled") for number in range(2, 10)]


@pytest.mark.slow
def test_without_the_opt_in_one_key_copies_the_reply_and_opens_the_thread(
    opt_in, signed_in_page, live_server, settings
):
    opt_in()
    settings.GITHUB_SERVER_URL = live_server.url
    fixed_issues(1)
    page = signed_in_page
    page.context.grant_permissions(["clipboard-read"])
    page.goto("/queue")
    opened(page, 1)
    with page.context.expect_page() as tab:
        page.keyboard.type("R")
    assert f"/{OPENCL}/issues/1" in tab.value.url
    page.bring_to_front()
    assert page.evaluate("navigator.clipboard.readText()").startswith("Thanks for raising this, @reporter.")


@pytest.mark.parametrize(("days", "ticked"), [(3, True), (1, False)])
def test_a_question_after_the_fix_takes_a_tick(opt_in, signed_in, days, ticked):
    asked = post("reporter", "Does that cover images too?", days=days, association="NONE")
    item = make_item(1, repo=OPENCL, comments=(asked,))
    make_item(2, repo=OPENCL, kind="pull", state="merged", body="Fixes #1")
    page = signed_in.get(f"/replies/review?item={item.id}").text
    assert (f'reply to {item}" checked' in page, "After the fix" not in page) == (ticked, ticked)
