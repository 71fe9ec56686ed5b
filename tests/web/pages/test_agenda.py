from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support import OPENCL, SYCL, days_ago, make_item, post, store
from triage.drafts.markdown import literal
from triage.models import Passage
from triage.models.calls import Call
from triage.queries.agenda import MAX_ENTRIES, agenda
from triage.queries.agenda_markdown import agenda_markdown
from triage.records import Location
from triage.services.calls.mark_held import hold_call
from triage.services.items.decide import Changes, decide

pytestmark = pytest.mark.usefixtures("sources")
MARKDOWN = MarkdownIt("commonmark").enable(["strikethrough", "table"])
HOSTILE = "<img src=x> [a](http://evil.example) **b** `c` @all\n# d"
APPROVED = {"kind": "pull", "reviews": (post("ana", verdict="APPROVED"),)}


def numbers(part):
    return [entry.item.number for entry in part.entries]


def with_passage(number, text, quote, **fields):
    place = Location(
        repo=OPENCL, path="api/a b.txt", commit="a" * 40, section=HOSTILE, start_line=10, end_line=30, quotes=(quote,)
    )
    item = make_item(number, repo=OPENCL, labels=("agenda",), places=[place], **fields)
    Passage.objects.get_or_create(key=item.places.get().passage_key, text=text)


def test_each_item_is_in_the_one_part_that_it_belongs_to(maintainer):
    make_item(1, repo=SYCL, labels=("Agenda",), category="not_docs")
    decide(maintainer, [make_item(2, repo=SYCL)], Changes(status="for_discussion"))
    make_item(3, repo=SYCL, **APPROVED)
    make_item(4, repo="intel/llvm", **APPROVED)
    make_item(5, repo=SYCL)
    make_item(6, repo=SYCL, created_at=days_ago(40), updated_at=days_ago(40))
    make_item(7, repo=SYCL, kind="pull", state="merged")
    make_item(8, repo=SYCL, category="not_docs")
    make_item(9, repo=OPENCL, labels=("agenda",))
    found = agenda("SYCL")
    assert [numbers(part) for part in found.parts] == [[1, 2], [3], [5], [7, 4]]
    assert found.older_reports.total == 1


def test_a_project_without_a_working_group_lists_what_is_ready_to_merge():
    make_item(1, **APPROVED)
    part = agenda("HIP").awaiting_consent
    assert (part.title, numbers(part)) == ("Ready to merge", [1])


def test_changes_are_told_from_the_last_call(maintainer):
    Call.objects.create(project="OpenCL", user=maintainer, held_at=days_ago(3))
    replies = (post("ana", "Old", 4), post("ana", "New", 2), post("x[bot]", "Hi", 1), post("eve", hidden="spam"))
    make_item(1, repo=OPENCL, comments=replies, updated_at=days_ago(1))
    make_item(2, repo=OPENCL, kind="pull", state="merged")
    make_item(3, repo=OPENCL, association="MEMBER", created_at=days_ago(2), updated_at=days_ago(2))
    make_item(4, repo=OPENCL, association="MEMBER")
    changes = {entry.item.number: entry.change for entry in agenda("OpenCL").changed.entries}
    assert changes == {1: "1 new reply", 2: "Merged", 3: "Opened"}


def test_an_entry_has_its_passage_and_last_resolution(client):
    notes = (post("ana", "Discussed in the May teleconference: wait.", 3), post("ana", "Discussed on the call: go.", 2))
    with_passage(1, "Heading\n\nIt is slow here.\nMore.", "is slow", comments=notes)
    page = client.get("/agenda/opencl").text
    assert 'data-n="12"><span>It <mark>is slow</mark> here.' in page
    assert "Discussed on the call: go." in page and "May teleconference" not in page
    text = client.get("/agenda/OpenCL.md").text
    assert "Discussed on the call: go." in text and "It is slow here." in text
    assert "/api/a%20b.txt?plain=1#L10-L30" in text


def test_githubs_text_stays_text_on_the_page_and_in_the_minutes(client):
    notes = (post("ana", "Discussed on the call: `<script>` \\[a](b)"),)
    with_passage(1, "```\n<script>\n\n# out\r````", "```", title=HOSTILE, comments=notes)
    page = client.get("/agenda/OpenCL").text
    assert "<img src=x" not in page and "<script>" not in page
    html = MARKDOWN.render(agenda_markdown(agenda("OpenCL")))
    assert [html.count(tag) for tag in ("<img", "<script", "<strong", "<h1", "<a ", "<pre", "@all")] == [
        0,
        0,
        0,
        1,
        2,
        1,
        0,
    ]


@given(st.text("ab_*`[]()<>!&#;\\|~@ \n", max_size=30))
def test_any_text_renders_as_itself(text):
    [tokens] = MARKDOWN.parseInline(literal(text))
    assert {token.type for token in tokens.children} <= {"text"}
    assert "".join(token.content for token in tokens.children).replace("\u2060", "") == " ".join(text.split())


@pytest.mark.parametrize("text", ["1. Intro", "12) Intro", "- flag", "+ more", "-", "3.", "1.2 is out", "-O2"])
def test_text_that_opens_a_line_starts_no_list(text):
    assert MARKDOWN.render(f"- {literal(text)}") == f"<ul>\n<li>{text}</li>\n</ul>\n"


def test_a_long_part_says_how_many_more_and_costs_no_more_queries(client):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert client.get("/agenda/OpenCL").status_code == 200
        return len(captured)

    first = make_item(1, repo=OPENCL)
    few = queries()
    for number in range(2, MAX_ENTRIES + 3):
        store(replace(first.thread, number=number))
    assert queries() == few
    rest = agenda("OpenCL").new_reports.more_url
    assert rest in agenda_markdown(agenda("OpenCL")) and ">and 2 more<" in client.get("/agenda/OpenCL").text
    assert client.get(rest).text.count('class="row-title"') == 2
    assert client.get("/agenda/OpenCL?part=changed&start=-1").status_code == 404


def test_holding_a_call_starts_a_new_agenda_and_one_undo_takes_it_back(signed_in):
    make_item(1, repo=OPENCL)
    first, second = (signed_in.post("/calls", {"project": "OpenCL"}, follow=True).text for _ in range(2))
    assert "The next agenda starts here" in first and "The next agenda starts here" not in second
    assert "Nothing has changed: mira marked this call" in second
    assert numbers(agenda("OpenCL").new_reports) == []
    assert "1 older report still needs triage" in signed_in.get("/agenda/OpenCL").text
    assert agenda("SYCL").last_call is None
    undo = f"/calls/{Call.objects.get().id}/undo"
    assert "Keep it" in signed_in.get(undo).text and agenda("OpenCL").last_call
    assert signed_in.post(undo).url == "/agenda/OpenCL"
    assert numbers(agenda("OpenCL").new_reports) == [1]
    assert signed_in.post(undo).status_code == 409


def test_a_visitor_can_read_but_not_hold_a_call(client):
    assert client.get("/agenda").url == "/agenda/OpenCL"
    assert "Call held" not in client.get("/agenda/OpenCL").text
    assert client.post("/calls", {"project": "OpenCL"}).status_code == 403
    assert client.get("/agenda/CUDA").status_code == 404
    assert not Call.objects.exists()


def test_a_maintainer_returns_to_the_project_they_saw_last(signed_in):
    signed_in.get("/agenda/SYCL")
    assert signed_in.get("/agenda").url == "/agenda/SYCL"


def test_activity_from_before_a_call_that_is_synced_after_it_is_on_the_next_agenda(maintainer):
    seen = make_item(1, repo=OPENCL, association="MEMBER")
    make_item(2, repo=OPENCL)
    hold_call(maintainer, "OpenCL")
    store(replace(seen.thread, comments=(post("ana", "Late", 1),), updated_at=days_ago(1)))
    make_item(3, repo=OPENCL, created_at=days_ago(1), updated_at=days_ago(1))
    make_item(4, repo=OPENCL, state="closed", created_at=days_ago(90), updated_at=days_ago(80))
    found = agenda("OpenCL")
    assert [numbers(part) for part in found.parts] == [[], [], [3], [1]]
    assert found.changed.entries[0].change == "1 new reply"


def test_a_label_that_is_added_again_lists_a_decided_item_with_both(maintainer, client):
    item = make_item(1, repo=SYCL, labels=("Agenda",))
    decide(maintainer, [item], Changes(status="parked"))
    store(replace(item.thread, body="Edited"))
    assert numbers(agenda("SYCL").for_discussion) == []
    store(replace(item.thread, labels=()))
    store(item.thread)
    assert numbers(agenda("SYCL").for_discussion) == [1]
    page = client.get("/agenda/SYCL").text
    assert "Parked" in page and "Labelled “Agenda” since" in page
    decide(maintainer, [item], Changes(status="confirmed"))
    assert numbers(agenda("SYCL").for_discussion) == []


def test_a_note_reaches_the_agenda_of_maintainers_only(signed_in, maintainer):
    item = make_item(1, repo=SYCL, created_at=days_ago(40), updated_at=days_ago(40))
    decide(maintainer, [item], Changes(status="confirmed", note="Bo writes it"))
    assert signed_in.get("/agenda/SYCL").text.count("Bo writes it") == 1
    assert "Bo writes it" not in signed_in.get("/agenda/SYCL.md").text
    signed_in.logout()
    assert "Report 1" not in signed_in.get("/agenda/SYCL").text


def test_an_agenda_of_unread_sources_says_so(client):
    for address in ("/agenda/SYCL", "/agenda/SYCL.md"):
        assert f"{SYCL} has not been read from GitHub" in client.get(address).text
