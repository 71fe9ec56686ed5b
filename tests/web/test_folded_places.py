from playwright.sync_api import expect

from tests.support import HIP, make_item
from tests.web.pages.test_item import PLACE, placed  # noqa: F401
from triage.records import Location


def test_opening_a_folded_place_beside_the_queue_brings_its_passage(signed_in_page, placed):  # noqa: F811
    page, item = signed_in_page, make_item(2, places=[Location(repo=HIP, path="docs/other.rst"), PLACE])
    page.goto("/queue")
    page.locator(f"#item-{item.id} .row-title").click()
    folded = page.locator(f'#pane [data-item="{item.id}"] .place').last
    expect(folded.locator(".passage")).to_have_count(0)
    folded.locator("summary").first.click()
    expect(folded.locator(".passage")).to_contain_text("Wait for teh")
