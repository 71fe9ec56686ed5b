import re
from uuid import uuid4

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.browser import serious_findings
from tests.calls import question, settle, topic_of
from tests.support import SYCL, fresh
from triage.models import User
from triage.models.calls import Call
from triage.models.topics import TopicEdit
from triage.queries.planning import CallPlan
from triage.services.calls.proposals import propose_topics
from triage.services.calls.topics import add_note

pytestmark = pytest.mark.usefixtures("sources")
HOSTILE = "<img src=x> [a](http://evil.example) @all\n# d"


def test_a_call_can_be_run_with_plain_forms(signed_in):
    item = question(1)
    assert signed_in.post("/topics", {"project": "SYCL", "items": "#1"}).url == "/agenda/SYCL"
    topic = CallPlan("SYCL").topics[0].topic
    assert item.title in signed_in.get("/call/SYCL", follow=True).text
    for _ in range(2):
        signed_in.post(f"/topics/{topic.id}/notes", {"note": "Between us", "key": topic.key})
    signed_in.post(f"/topics/{topic.id}/outcome", {"kind": "no_change", "sentence": "It is clear."})
    assert "1 of 1 topic settled" in signed_in.get("/call/SYCL").text
    minutes = signed_in.post("/calls", {"project": "SYCL"}).url
    page = signed_in.get(minutes).text
    assert page.count("Between us") == 1 and f"/replies/review?item={item.id}" in page
    assert "It is clear." in signed_in.get(f"/replies/review?item={item.id}").text
    assert "It is clear." in signed_in.get("/minutes/SYCL?q=between").text
    assert "Between us" not in signed_in.get(f"{minutes}?format=md").text + Client().get(minutes).text


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ({"items": "#9"}, "not among the collected"),
        ({"items": "soon"}, "does not name an item"),
        ({"items": "#1"}, "Give the whole name"),
        ({"title": "x" * 201}, "The title may have 200 characters at most."),
    ],
)
def test_a_topic_that_cannot_be_made_says_why(signed_in, form, words):
    question(1), question(1, repo="intel/llvm")
    response = signed_in.post("/topics", {"project": "SYCL"} | form)
    assert response.status_code == 400 and words in response.text


def test_a_visitor_changes_nothing_and_reads_no_note(client, maintainer):
    topic = topic_of(maintainer, question(1))
    posts = ["/topics", "/topics/undo", *(f"/topics/{topic.id}{end}" for end in ("", "/outcome", "/notes", "/undo"))]
    assert {client.post(url, {"batch": uuid4()}).status_code for url in posts} == {403}
    assert {client.get(url).status_code for url in ("/call/SYCL", f"/topics/{topic.id}/live")} == {302}


def test_typed_text_stays_text(signed_in, maintainer):
    topic = topic_of(maintainer, question(1, title=HOSTILE), title=HOSTILE)
    add_note(maintainer, topic, HOSTILE)
    settle(maintainer, topic, "deferred", sentence=HOSTILE, until=HOSTILE)
    for url in ("/agenda/SYCL", f"/call/SYCL?topic={topic.id}", "/minutes/SYCL?running", "/minutes/SYCL?q=img"):
        assert "&lt;img src=x" in (page := signed_in.get(url).text) and "<img src=x" not in page
    html = MarkdownIt().render(signed_in.get("/minutes/SYCL?running&format=md").text)
    assert [html.count(tag) for tag in ("<img", "<h1", "<a ", "@all")] == [0, 1, 1, 0]


def test_found_notes_link_to_their_calls_and_cost_no_query_each(signed_in, maintainer):
    def search():
        with CaptureQueriesContext(connection) as captured:
            page = signed_in.get("/minutes/SYCL?q=between").text
        return re.findall(r'href="([^"]*)#notes"', page), len(captured)

    topic = topic_of(maintainer, question(1))
    add_note(maintainer, topic, "Between us")
    call = Call.objects.create(project="SYCL", user=maintainer)
    _, few = search()
    add_note(maintainer, topic, "Between calls")
    assert search() == (["/minutes/SYCL?running", f"/calls/{call.id}/minutes"], few)


@pytest.mark.slow
def test_two_people_run_a_call_by_keyboard_and_lose_nothing(signed_in_page, browser, live_server):
    chair, items = signed_in_page, [question(1), question(2)]
    propose_topics(SYCL)
    chair.goto("/agenda/SYCL")
    chair.keyboard.type("ja")
    expect(chair.locator("[data-page-key=s]")).to_be_visible()
    assert serious_findings(chair) == []
    chair.keyboard.press("s")
    chair.wait_for_url("**/call/SYCL?topic=*")
    assert serious_findings(chair) == []

    session = Client()
    session.force_login(User.objects.create_user("noor"))
    name = settings.SESSION_COOKIE_NAME
    with browser.new_context() as context:
        context.add_cookies([{"name": name, "value": session.cookies[name].value, "url": live_server.url}])
        scribe = context.new_page()
        scribe.goto(chair.url)
        context.set_offline(True)
        scribe.keyboard.type("nUnions are rare\nHalf a thou")
        expect(scribe.locator("#unsent")).to_contain_text("Unions are rare")
        context.set_offline(False)
        expect(chair.locator("#notes")).to_contain_text("Unions are rare")
        chair.keyboard.type("anoor\nAny type will do.\n")
        expect(scribe.locator("#state")).to_contain_text("noor will write")
        scribe.reload()
        expect(scribe.locator("[name=note]")).to_have_value("Half a thou")
    assert [fresh(item).owner.username for item in items] == ["noor", "noor"]
    assert TopicEdit.objects.filter(field="note").count() == 1

    expect(chair.locator("#outcome")).to_be_hidden()
    chair.keyboard.press("z")
    expect(chair.locator("[name=sentence]")).to_have_value("Any type will do.")
    expect(chair.locator("#undo-outcome")).to_have_count(0)
    assert fresh(items[0]).owner is None

    chair.get_by_label("#2", exact=True).uncheck()
    chair.locator("[name=sentence]").press("Enter")
    expect(chair.locator(".call-item:visible")).to_have_count(1)
    chair.keyboard.press("z")
    expect(chair.locator(".call-item:visible")).to_have_count(2)
