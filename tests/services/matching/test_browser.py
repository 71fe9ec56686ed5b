import pytest
from playwright.sync_api import expect

from tests.browser import browser, page, serious_findings, signed_in_page  # noqa: F401
from tests.support import days_ago, fresh, make_item
from triage.models.matches import LikelyFix

PASSAGE = {"path": "docs/a.md", "section": "Queues", "before": "It is submited.", "after": "It is submitted."}


@pytest.mark.slow
def test_likely_fixes_are_reviewed_by_keyboard(signed_in_page):  # noqa: F811
    issues = [make_item(number, created_at=days_ago(number)) for number in (1, 2)]
    pull = make_item(3, kind="pull", state="merged")
    for issue in issues:
        shown = {"title": pull.title, "merged_at": pull.closed_at, "passage_json": PASSAGE}
        LikelyFix.objects.create(issue=issue, repository=pull.repository, pull=pull, confidence=0.9, **shown)
    signed_in_page.goto("/queue?likely_fix=true")
    expect(signed_in_page.locator("#pane .likely-fix")).to_contain_text("submitted")
    assert serious_findings(signed_in_page) == []
    signed_in_page.keyboard.type("mM")
    expect(signed_in_page.locator("#list")).to_contain_text("Nothing in this list")
    assert [fresh(issue).status for issue in issues] == ["probably_fixed", "needs_triage"]
    signed_in_page.keyboard.press("z")
    expect(signed_in_page.locator("#pane h1")).to_have_text("Report 2")
