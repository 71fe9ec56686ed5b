"""What a page says when something is wrong, or nothing changed, is true and in plain words."""

import re

import pytest
from django.utils import timezone
from django.utils.html import strip_tags
from playwright.sync_api import expect

from tests.browser import says
from tests.support import HIP
from triage.models import User
from triage.models.defects import StoredDefect
from triage.services.calls.topics import add_topic, edit_topic
from triage.services.defects import decide as defects
from triage.services.sources.editing import find_added, save_source
from triage.web.display.template_tags import version_of

RAW = re.compile(
    r"Input should|String should|should have at|Ensure this|Enter a valid|Select a valid|is required|key \w"
)
SOURCE = "/sources/settings/acme/guide"


@pytest.fixture
def admin(signed_in, maintainer, sources):
    User.objects.update(is_staff=True)
    save_source("acme/guide", {"project": "Acme"}, maintainer)
    return signed_in


def text_of(response):
    return " ".join(strip_tags(response.text).split())


def test_the_queue_refuses_in_plain_words(queue_page):
    page = queue_page
    page.keyboard.type("h")
    page.locator("#decide [type=date]").fill("12345-01-01")
    page.keyboard.press("Enter")
    says(page, "“12345-01-01” is not a day that can be chosen.")
    expect(page.locator("#list .row")).to_have_count(5)
    page.keyboard.type("p1")
    says(page, "set the priority")
    page.keyboard.type("p1")
    says(page, "nothing changed")
    page.keyboard.type("z")
    says(page, "That changed nothing, so there is nothing to undo.")
    page.errors.clear()  # the 400


@pytest.mark.parametrize(
    ("address", "form", "words"),
    [
        ("/account", {"profile": "", "github_login": "a b"}, "A GitHub login has"),
        ("/account", {"password": ""}, "Fill this in."),
        ("/team", {"action": "add", "username": "a b"}, "A name may have only"),
        ("/tokens", {"name": "x" * 101, "access": "all"}, "100 characters at most"),
        ("/digest/subscription", {"address": "me", "weekday": "never"}, "one plain mail address"),
        (
            "/digest/subscription",
            {"address": "a@example.org", "weekday": "monday", "time_zone": "UTC", "paths": "a\n" * 99},
            "The list of paths may have 20 entries at most.",
        ),
        (SOURCE, {"project": "Acme", "category_labels": "bug = wrong"}, "“bug”: it must be one of these"),
        ("/topics", {"project": "HIP", "title": "x" * 201}, "The title may have 200 characters"),
        ("/topics/undo", {"project": "HIP", "batch": "x"}, "Reload it"),
        ("/replies/cancel", {"batches": "x"}, "Reload it"),
        ("/undo", {"line": "x"}, "Reload it"),
        ("/replies/review", {"item": "odd"}, "cannot be used: “odd”"),
        ("/views", {"name": "Odd", "query": "state=odd"}, "“state=odd”"),
    ],
)
def test_no_form_shows_a_validators_words(admin, address, form, words):
    text = text_of(admin.post(address, form))
    assert words in text and not RAW.search(text), text


@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("/account", {"profile": "", "github_login": "other"}),
        ("/replies/templates", {"name": "Thanks", "body": "Thank you.", "ending": "comment"}),
        ("/sources/maintainers/correct", {"owner": "ROCm", "login": "ana", "counts": "yes"}),
        (SOURCE, {"project": "Other"}),
    ],
)
def test_saving_the_same_again_does_not_say_saved(admin, address, form):
    first, second = (admin.post(address, form, follow=True).context["messages"] for _ in range(2))
    assert [str(each)[:5] for each in first] == ["Saved"]
    assert [str(each) for each in second] == ["Nothing changed: it was so already."]


def test_undoing_a_topics_title_under_a_later_one_does_not_say_undone(admin, maintainer, jonas):
    topic, _ = add_topic(maintainer, "HIP", [], "One")
    batch = edit_topic(maintainer, topic, "Two")
    edit_topic(jonas, topic, "Three")
    assert "Nothing changed" in admin.post("/topics/undo", {"project": "HIP", "batch": batch}, follow=True).text


def test_another_admins_settings_are_not_overwritten_unawares(admin, jonas):
    shown = admin.get(SOURCE).context["version"]
    save_source("acme/guide", {"project": "Theirs"}, jonas)
    assert "Another admin has changed" in admin.post(SOURCE, {"project": "Mine", "version": shown}).text
    assert find_added("acme/guide").keys == {"project": "Theirs"}


def test_a_defect_tells_what_a_colleague_has_done_to_it(admin, jonas):
    where = {"repo": HIP, "path": "docs/a.rst", "line": 1, "column": 1, "found_at": timezone.now()}
    defect = StoredDefect.objects.create(**where, kind="spelling", wrong="teh", word="teh", fingerprint="f")
    defects.dismiss(defect, jonas)
    again = admin.post(f"/defects/{defect.id}", {"decision": "dismiss"}, follow=True)
    assert "Nothing changed: jonas has dismissed it." in again.text
    defects.accept_word(defect, jonas)
    restoring = admin.post(f"/defects/{defect.id}", {"decision": "restore", "version": version_of((True, False))})
    assert restoring.status_code == 409 and "jonas has accepted “teh”" in restoring.text
