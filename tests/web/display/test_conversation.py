import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from benchmarks.long_comments import PROSE, THREADS, WIDE_TABLE
from tests.support import make_item, post, thread
from triage.models.items import THREAD, Facts
from triage.web.display.markdown import MAX_STEPS, render_markdown

pytestmark = pytest.mark.usefixtures("sources")


def with_comments(bodies, **fields):
    """The text is stored without judging its status, which is slow and not the subject here."""
    comments = tuple(post("ana", body, days=4 - number / 10_000) for number, body in enumerate(bodies))
    item = make_item(1)
    Facts.objects.update(thread=THREAD.dump_json(thread(1, comments=comments, **fields)).decode())
    return item


def pages_of(client, item):
    """Yield the item's page, and each that its link to earlier comments leads to."""
    url = item.get_absolute_url()
    while url:
        page = client.get(url).text
        yield page
        link = re.search(r'href="([^"#]*)#conversation">Show \d+ earlier', page)
        url = link and html.unescape(link[1])


@pytest.fixture
def work(monkeypatch):
    """Counts the tokens and the single characters that the parser puts out, apart from the product's own count."""
    calls = []

    def spy_on(state, name):
        original = getattr(state, name)
        monkeypatch.setattr(state, name, lambda *arguments: calls.append(name) or original(*arguments))

    spy_on(StateBlock, "push")
    spy_on(StateInline, "push")
    spy_on(StateInline, "append_pending")
    return calls


@pytest.mark.parametrize("name", THREADS)
def test_the_work_and_size_of_a_page_are_bounded(client, work, name):
    text, count = THREADS[name]
    item = with_comments([text] * min(count, 100), body=text)
    assert len(client.get(f"{item.get_absolute_url()}?whole").content) < 2_000_000
    assert len(work) < 60_000


@pytest.mark.parametrize(("text", "count"), [(WIDE_TABLE, 5), ("&" * 65_000, 5), ("Short.", 450)], ids=range(3))
def test_every_comment_can_be_reached(client, text, count):
    item = with_comments(f"{text}\n\nRemark {number}." for number in range(count))
    pages = list(pages_of(client, item))
    assert {int(number) for page in pages for number in re.findall(r"Remark (\d+)\.", page)} == set(range(count))
    assert "Show the latest" in pages[-1]
    assert "Show the latest" not in pages[0]


def test_an_ordinary_long_thread_is_formatted_on_one_page(client):
    _, whole = pages_of(client, with_comments([PROSE * 4] * 100))
    assert whole.count("<em>one</em>") == 400


@pytest.mark.parametrize(("before", "status"), [("x", 400), ("", 400), ("-1", 200), ("9" * 30, 200)])
def test_a_mistyped_page_is_no_server_error(client, before, status):
    item = with_comments(["One", "Two"])
    assert client.get(item.get_absolute_url(), {"before": before}).status_code == status


@pytest.mark.parametrize("text", [WIDE_TABLE[:9000], "> " * 30 + "deep", "- " * 12 + "deep"], ids=range(3))
def test_a_text_that_is_too_complex_is_shown_as_typed(text):
    assert render_markdown(text).html == f"<pre>{html.escape(text)}</pre>"


def test_an_ordinary_table_is_formatted():
    table = "| name " * 6 + "|\n" + "| --- " * 6 + "|\n" + ("| `hipMalloc` " * 6 + "|\n") * 80
    assert render_markdown(table).html.count("<td>") == 480


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"[]()!*`<>&|-:\n a", "http://", "[a]: ", "|-\n"]), min_size=1, max_size=6))
def test_no_repeated_markup_gives_much_html(pieces):
    rendered = render_markdown("".join(pieces) * 1500)
    assert rendered.steps <= MAX_STEPS
    assert len(rendered.html) < 250_000


@pytest.mark.parametrize("query", ["", "?whole"])
def test_a_post_that_is_hidden_on_github_is_not_shown(client, query):
    comment, review = post("eve", "Buy pills", hidden="spam"), post("bo", "Rude", hidden="abuse", verdict="APPROVED")
    item = make_item(1, kind="pull", comments=(comment, post("ana", "Thanks")), reviews=(review,))
    page = client.get(item.get_absolute_url() + query).text
    assert "Buy pills" not in page
    assert "Rude" not in page
    assert all(words in page for words in ("Thanks", "marked as spam", "marked as abuse"))
    assert f'<a href="{item.url}" target="_blank" rel="noopener">Open the thread on GitHub' in page
