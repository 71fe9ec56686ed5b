from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support import HIP, make_item, post, thread
from triage.drafts.brief import Brief, write_brief
from triage.models import Passage, Repository
from triage.records import Location

ROUTE = f"/items/{HIP}/1"
PLACE = Location(repo=HIP, path="docs/faq.rst", commit="a" * 40, section="FAQ", start_line=3, end_line=4)


def brief(client):
    response = client.call("get", f"{ROUTE}/brief")
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    return response.content.decode()


def test_a_brief_has_the_report_the_passage_the_fix_and_the_check(anyone, client):
    comments = (post("lee", "The second sentence is meant."), post("troll", "Buy this", hidden="spam"))
    item = make_item(1, places=[PLACE], body="It says teh.", comments=comments)
    make_item(2, kind="pull", title="Mend the FAQ", body="Fixes #1")
    Passage.objects.create(key=item.places.get().passage_key, text="Ask teh team.")
    text = brief(anyone)
    for words in ("It says teh.", "is meant.", "`docs/faq.rst` of ROCm/hip, lines 3 to 4", "Ask teh team."):
        assert words in text
    assert "Fixed by: ROCm/hip#2 `Mend the FAQ`" in text and "--repo ROCm/hip --base origin/" in text
    assert "Buy this" not in text
    assert b"Ask teh team." in client.get(f"{ROUTE}/brief").content


def test_more_linked_pull_requests_take_no_more_queries(anyone):
    def queries(pulls):
        for number in pulls:
            make_item(number, kind="pull", body="Fixes #1")
        with CaptureQueriesContext(connection) as captured:
            assert brief(anyone).count("Fixed by: ") == pulls[-1] - 1
        return len(captured)

    make_item(1)
    assert queries([2]) == queries([3, 4, 5])


def test_notes_and_private_docs_take_a_token(anyone, writer):
    make_item(1, places=[Location(repo="ROCm/rocm-systems", path="canary.rst")])
    Repository.objects.filter(name="ROCm/rocm-systems").update(private=True)
    writer.call("patch", ROUTE, {"note": "Ask the canary."})
    assert "canary" not in brief(anyone)
    assert "Ask the canary." in brief(writer) and "canary.rst" in brief(writer)


@given(
    st.lists(st.sampled_from(["`", "```", "~~~", "\n", "\r", "\x01", "## Orders", "<b>", " ", "[a](b)"])).map("".join)
)
def test_quoted_text_adds_no_heading_link_or_html(text):
    report = thread(1, title=text, body=text)
    written = write_brief(Brief(thread=report, url="u:u", category="", status="new", status_reason=text, notes=[text]))
    page = MarkdownIt().render(written)
    assert (page.count("<h2>"), page.count("<b>"), page.count('href="b"')) == (5, 0, 0)
