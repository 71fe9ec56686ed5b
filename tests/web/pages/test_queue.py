import csv
import io

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from tests.support import HIP, NOW, OPENCL, days_ago, make_item
from triage.models import User
from triage.queries.facets import facets
from triage.queries.filters import ItemFilter
from triage.queries.queue import Queue
from triage.records import Location
from triage.services.items.decide import Changes, decide
from triage.web.display import csv_export
from triage.web.display.queue_urls import filter_url, queue_url
from triage.web.pages import queue

pytestmark = pytest.mark.usefixtures("sources")


def listed(client, **filters):
    return [item.number for item in client.get(queue_url(**filters)).context["items"]]


def exported(client, query=""):
    content = b"".join(client.get(f"/queue.csv?{query}").streaming_content)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_queue_holds_what_is_open_awake_and_about_the_docs(client, maintainer):
    make_item(1)
    make_item(2, state="closed")
    make_item(3, "not_docs")
    decide(maintainer, [make_item(4)], Changes(snooze="activity"))
    assert listed(client) == [1]
    assert listed(client, state="closed") == [2]
    assert listed(client, category="not_docs") == [3]
    assert listed(client, snoozed=True) == [4]
    assert listed(client, snoozed="any") == [4, 1]


def test_check_these_has_doubtful_noise_too(client):
    make_item(1)
    make_item(2, doubtful=True, confidence=0.4)
    make_item(3, "not_docs", doubtful=True, confidence=0.3)
    assert client.get("/queue").context["doubtful"].count == 2
    assert listed(client, doubtful=True, sort="unsure") == [3, 2]


def test_every_count_is_the_length_of_the_list_with_that_choice():
    for number in range(1, 13):
        category = ("syntax_error", "clarification", "not_docs", None)[number % 4]
        kind, repo = ("issue", "pull")[number % 3 == 0], (HIP, OPENCL)[number > 7]
        make_item(number, category, doubtful=number % 5 < 2, kind=kind, repo=repo)

    def some(*values):
        return st.lists(st.sampled_from(values), unique=True)

    @given(
        st.builds(
            Queue,
            project=some("HIP", "OpenCL"),
            kind=some("issue", "pull"),
            category=some("syntax_error", "not_docs", "all"),
            status=some("needs_triage", "needs_review"),
            doubtful=st.none() | st.booleans(),
        )
    )
    def check(wanted):
        found = facets(wanted)
        assert found.total == wanted.items().count()
        assert found.counts["doubtful"][True] == wanted.but(doubtful=True).items().count()
        for name, value in [("project", "HIP"), ("kind", "pull"), ("category", "not_docs"), ("status", "needs_triage")]:
            assert found.counts[name][value] == wanted.but(**{name: [value]}).items().count()

    check()


@pytest.mark.parametrize(
    "wanted",
    [
        ItemFilter(),
        ItemFilter(state="open", snoozed=False, folded=False),
        ItemFilter(project=["HIP", "SYCL"], q="a&b=c #1 any", opened_since=NOW, guesses=False, section="A > B"),
        ItemFilter(assignee="any", path="any", doubtful=False, stale=True),
    ],
)
def test_a_filter_survives_its_url(wanted):
    parsed = Queue.parse(QueryDict(filter_url(wanted).partition("?")[2]))
    assert {name: getattr(parsed, name) for name in ItemFilter.model_fields} == dict(wanted)


def test_filters_without_a_menu_show_as_chips_that_remove_them(client):
    chips = client.get(queue_url(path="docs", opened_since=days_ago(3), kind="pull")).context["chips"]
    assert [chip.label for chip in chips] == ["Path: docs", f"Opened since: {days_ago(3):%Y-%m-%d}"]
    assert chips[1].url == queue_url(kind="pull", path="docs")


def test_the_rarer_filters_are_counted_on_demand(signed_in):
    make_item(1, assignees=("Mira-GH",))
    make_item(2, None, updated_at=days_ago(200))
    make_item(3, None)
    counts = {option.label: option.count for option in signed_in.get("/queue/extras").context["options"]}
    assert (counts["Mine"], counts["Unassigned"], counts["Stale for 90 days"], counts["Snoozed"]) == (1, 2, 1, 0)


@pytest.mark.parametrize("query", ["", "state=all", "kind=issue&stale=true", "assignee=none&snoozed=any"])
def test_each_rarer_filter_counts_the_list_that_it_leads_to(signed_in, query):
    make_item(1, assignees=("Mira-GH",))
    make_item(2, None, updated_at=days_ago(200))
    make_item(3, kind="pull")
    make_item(4, "not_docs")
    with CaptureQueriesContext(connection) as captured:
        options = signed_in.get(f"/queue/extras?{query}").context["options"]
    assert sum("COUNT(" in each["sql"] for each in captured) <= 5
    for option in options:
        assert option.chosen or option.count == signed_in.get(option.url).context["total"], option.label


@pytest.mark.parametrize("query", ["category=typo", "sort=best", "page=0", "project=CUDA", "opened_since=soon"])
@pytest.mark.parametrize("address", ["/queue", "/queue.csv"])
def test_a_bad_value_is_refused_by_name(client, address, query):
    response = client.get(f"{address}?{query}")
    assert response.status_code == 400
    assert query.partition("=")[0] in response.context["words"]


def test_sorts(client, maintainer):
    make_item(1, created_at=days_ago(30), updated_at=days_ago(1))
    decide(maintainer, [make_item(2, created_at=days_ago(20), updated_at=days_ago(9))], Changes(priority="urgent"))
    decide(maintainer, [make_item(3, created_at=days_ago(10))], Changes(priority="low"))
    decide(maintainer, [make_item(4, created_at=days_ago(40), updated_at=days_ago(7))], Changes(status="parked"))
    assert listed(client) == [3, 2, 1, 4]
    assert listed(client, sort="oldest") == [4, 1, 2, 3]
    assert listed(client, sort="waiting") == [1, 2, 3, 4]
    assert listed(client, sort="active") == [1, 3, 4, 2]
    assert listed(client, sort="quiet") == [2, 4, 3, 1]
    assert listed(client, sort="priority") == [2, 1, 4, 3]


def test_a_page_past_the_end_is_the_last_page(client, monkeypatch):
    monkeypatch.setattr(queue, "PAGE_SIZE", 2)
    for number in range(1, 6):
        make_item(number)
    assert [listed(client, page=page) for page in (1, 2, 3, 9)] == [[5, 4], [3, 2], [1], [1]]


def test_a_search_that_finds_nothing_open_looks_everywhere_and_says_so(client):
    make_item(1, body="sycl::queue::wait hangs")
    make_item(1245, "not_docs", state="closed")
    assert listed(client, q="sycl::queue::wait") == [1]
    assert listed(client, q="#1245") == [1245]
    assert "These are from all items" in client.get(queue_url(q="#1245")).text


def test_an_empty_list_says_why(client):
    assert "Nothing has been collected yet" in client.get("/queue").text
    make_item(1, state="closed")
    assert "The queue is clear" in client.get("/queue").text
    assert "No item matches all of these filters" in client.get("/queue?kind=pull").text
    assert "Nothing matches “zebra”" in client.get("/queue?q=zebra").text


@pytest.mark.parametrize("address", ["/queue", "/queue?q=report&state=all&sort=waiting", "/queue.csv"])
def test_the_number_of_queries_does_not_grow_with_the_list(signed_in, maintainer, address):
    def queries(numbers):
        items = [make_item(number, places=[Location(repo=HIP, path="docs/a.rst")]) for number in numbers]
        decide(maintainer, items, Changes(owner="mira"))
        with CaptureQueriesContext(connection) as captured:
            assert b"Report 1" in signed_in.get(address).getvalue()
        return len(captured)

    assert queries([1]) == queries(range(2, 12)) <= 18


def test_the_export_has_the_whole_filter_in_order(client, monkeypatch):
    monkeypatch.setattr(csv_export, "CHUNK", 2)
    for number in range(1, 6):
        make_item(number, title='Ünïcode, "quoted"', places=[Location(repo=HIP, path=f"docs/{number}.rst")])
    make_item(6, "clarification")
    rows = exported(client, "category=syntax_error&sort=oldest&page=2")
    assert [row["place_path"] for row in rows] == [f"docs/{number}.rst" for number in range(1, 6)]
    assert rows[0]["title"] == 'Ünïcode, "quoted"'


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "＝1"])
def test_a_formula_stays_text_in_the_export(client, title):
    make_item(1, title=title, places=[Location(repo=HIP, path=title)])
    [row] = exported(client)
    assert row["title"] == row["place_path"] == f"'{title}"


def test_a_view_is_saved_for_its_owner_alone(signed_in, maintainer):
    signed_in.post("/views", {"name": "Typos", "query": "kind=pull"})
    again = {"name": " Typos ", "query": "page=3&category=syntax_error"}
    assert "You have a view called “Typos” already." in signed_in.post("/views", again).text
    response = signed_in.post("/views", again | {"replace": "yes"}, follow=True)
    [view] = maintainer.views.all()
    assert (view.name, view.query, response.context["view"]) == ("Typos", "category=syntax_error", view)

    signed_in.force_login(User.objects.create_user("jonas"))
    assert "Typos" not in signed_in.get("/queue").text
    assert signed_in.post(f"/views/{view.id}/delete").status_code == 404

    signed_in.force_login(maintainer)
    signed_in.post(f"/views/{view.id}/delete")
    assert not maintainer.views.exists()


@pytest.mark.parametrize("form", [{"name": " "}, {"name": "x" * 61}, {"name": "Odd", "query": "kind=epic"}])
def test_a_bad_view_is_refused(signed_in, maintainer, form):
    assert signed_in.post("/views", form).status_code == 400
    assert not maintainer.views.exists()
