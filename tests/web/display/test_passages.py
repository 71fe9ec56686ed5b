import nh3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.browser import serious_findings
from tests.support import HIP, make_item
from triage.models import Passage
from triage.models.analysis import passage_key
from triage.records import Location
from triage.web.display.passages import PassageView, compared, quoted

PLACE = Location(
    repo=HIP, path="docs/guide.rst", commit="c" * 40, section="Streams", start_line=40, end_line=42, quotes=("teh",)
)
MAP = f"/map/{HIP}/docs/guide.rst"
RENDERED = "<li><p>Call <code>it</code> at <mark>teh</mark> end.</p></li>"


@pytest.fixture
def item(sections):
    Passage.objects.create(key=passage_key(PLACE), text="Steps:\n\n* Call ``it`` at teh end.", context={})
    return make_item(1, places=[PLACE])


@given(st.text("ab \n", max_size=60), st.lists(st.text("ab \n", max_size=4), max_size=3))
def test_the_source_view_loses_no_text(text, quotes):
    view = PassageView("a.rst", text, None, quoted(text, quotes), 7, folded=True)
    html = "".join(part.html for part in view.source).replace("</span></span>", "\n")
    assert nh3.clean(html, tags=set()).strip("\n") == text.strip("\n")


def test_only_changed_words_are_marked():
    assert compared("in teh\nend", "in the end") == ([(3, 6, "removed")], [(3, 6, "added")])


def test_a_long_passage_folds_around_its_mark_and_each_part_knows_its_block():
    text = "[source]\n----\n" + "*a*\n" * 40 + "teh\n" + "*b*\n" * 60 + "----"
    parts = PassageView("a.adoc", text, marks=quoted(text, ["teh"]), folded=True).rendered
    assert [(part.fold, part.html[:8], "<mark>" in part.html) for part in parts] == [
        ("earlier", "<pre>*a*", False),
        ("", "<pre>*a*", True),
        ("more", "<pre>*b*", False),
    ]
    assert sum(part.lines for part in parts) == 104


def test_a_glimpse_has_the_whole_paragraph_of_the_mark():
    text = "Far.\n\nIt starts\nand teh\n" + "goes on\n" * 6 + "\nFar."
    glimpse = PassageView("a.md", text, marks=quoted(text, ["teh"]), first_line=10).glimpse()
    assert (glimpse.first_line, glimpse.text) == (12, "It starts\nand teh\n" + "goes on\n" * 6)


def test_the_item_and_the_map_show_documentation(client, item):
    assert all(RENDERED in client.get(url).text for url in (item.get_absolute_url(), MAP))


def test_a_passage_from_before_the_upgrade_is_source_until_its_context_is_read(client, item):
    Passage.objects.update(context=None)
    html = client.get(item.get_absolute_url()).text
    assert RENDERED not in html
    assert "at <mark>teh</mark> end." in html


@pytest.mark.slow
def test_one_key_switches_to_the_source_and_every_page_remembers(signed_in_page, item):
    page = signed_in_page
    documentation, source = page.locator(".passage-rendered"), page.locator(".passage-source")
    page.goto(item.get_absolute_url())
    expect(source).to_be_hidden()
    assert not serious_findings(page)
    page.keyboard.press("u")
    expect(source).to_contain_text("``it``", use_inner_text=True)
    page.goto(MAP)
    expect(documentation).to_be_hidden()
    page.keyboard.press("u")
    expect(documentation).to_be_visible()
    page.get_by_role("button", name="Show source").click()
    expect(source).to_be_visible()
