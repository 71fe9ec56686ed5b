"""In a browser: from a defect, through the editor, to a patch."""

import re

from playwright.sync_api import expect

from tests.api.conftest import api_for, token, writer  # noqa: F401
from tests.browser import SlowServer
from tests.services.github.conftest import DOCS, site  # noqa: F401
from tests.services.patches.conftest import shop  # noqa: F401
from triage.models.patches import Bundle


def test_an_edit_of_a_defects_lines_outlasts_a_failed_save_and_becomes_a_patch(signed_in_page, shop):  # noqa: F811
    page = signed_in_page
    page.goto(f"/defects?repo={DOCS}&path=docs/queues.md&kind=doubled")
    page.keyboard.type("jE")
    expect(page.locator("h1")).to_have_text("Edit a passage")
    shop.run()
    box = page.get_by_label("The passage’s source")
    typed = box.input_value().replace("the the work", "its command")
    SlowServer(page).answer(first_with=503)
    with page.expect_response(lambda response: response.request.method == "POST" and response.ok):
        box.fill(typed)
    assert len(page.errors) == 2 and all("503" in error for error in page.errors)
    page.errors.clear()

    box.press("Control+Enter")
    page.wait_for_url(re.compile(r"/patches/\d+$"))
    shop.run()
    patch = shop.call("get", f"/bundles/{Bundle.objects.get().id}/patch")
    assert "An event ends when its command does." in shop.apply(patch)[0]
