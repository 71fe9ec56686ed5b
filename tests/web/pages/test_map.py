import pytest

from tests.support import HIP, make_item
from tests.web.reading import MEMORY, at_tip, figures, fill, listed, place, words
from triage.models import Section
from triage.queries import docs_map
from triage.queries.hotspots import Hotspot, hottest_sections
from triage.queries.linked_counts import QUEUE, narrow
from triage.services.items.decide import Changes, decide

pytestmark = pytest.mark.usefixtures("sources")
FILE = f"/map/{HIP}/{MEMORY}"


@pytest.fixture
def filled(sources, maintainer):
    fill(maintainer)


def sizes(spot):
    return spot.issue_count, spot.pull_count


@pytest.mark.parametrize("page", ["/map", "/map?file=.rst", f"/map/{HIP}", f"/map/{HIP}/docs", FILE])
def test_every_number_is_the_length_of_the_list_behind_it(client, filled, page):
    shown = figures(client.get(page))
    assert any(number for _, number in shown)
    assert {(url, listed(client, url)) for url, _ in shown} == shown


def test_an_item_counts_once_and_a_guess_not_at_all(filled):
    hottest = [(spot.title, spot.issue_count) for spot in hottest_sections()]
    assert hottest == [("Pinned", 2), ("Managed", 1), ("Old name", 1)]
    assert sizes(docs_map.look_up(HIP, MEMORY).spot) == sizes(docs_map.look_up(HIP, "docs").spot) == (3, 1)
    assert docs_map.look_up(HIP, MEMORY).with_guesses.count == 5


def test_a_guess_counts_once_a_person_confirms_it(maintainer):
    guess = place("Memory", weak=True)
    item = make_item(1, places=[guess])
    assert hottest_sections() == []
    decide(maintainer, [item], Changes(add_place={"repo": HIP, "path": MEMORY, "section": "Memory"}))
    assert [spot.title for spot in hottest_sections()] == ["Memory"]


def test_the_hottest_sections_keep_to_a_filter(filled):
    assert [spot.title for spot in hottest_sections(narrow(QUEUE, category=["clarification"]))] == ["Pinned"]
    assert hottest_sections(narrow(QUEUE, path="docs/old")) == []
    assert hottest_sections(narrow(QUEUE, project=["SYCL"])) == []


def test_a_folder_has_what_is_at_the_tip_and_what_items_still_name(filled):
    at_tip("docs/how-to.md", "Not in the folder of that name")
    entries = docs_map.look_up(HIP, "docs").entries
    assert [(entry.spot.name, entry.is_folder, entry.files, *sizes(entry.spot)) for entry in entries] == [
        ("how-to", True, 1, 3, 1),
        ("old", True, 0, 1, 0),
        ("how-to.md", False, 1, 0, 0),
        ("index.rst", False, 1, 0, 0),
    ]


def test_a_file_lists_its_items_under_its_sections_in_order(client, filled):
    parts = docs_map.look_up(HIP, MEMORY).parts
    assert [(part.spot.title, part.spans, [item.number for item in part.issues]) for part in parts] == [
        ("Memory", [(1, 10)], []),
        ("Pinned", [(11, 20)], [1, 2]),
        ("Managed", [(21, 30)], [1]),
        ("Old name", [], [10]),
    ]
    assert [[item.number for item in part.pulls] for part in parts] == [[], [6], [], []]
    assert "Pull request Report 6" in words(client.get(FILE)).partition("Pinned")[2].rpartition("Managed")[0]
    assert "No longer under this heading" in words(client.get(FILE))
    assert [client.get(FILE + query).text.count("<h3>") for query in ("", "?sections=all")] == [3, 4]


def test_a_file_that_has_gone_keeps_its_items(client, filled):
    page = words(client.get(f"/map/{HIP}/docs/old/gone.md"))
    assert "not at the tip" in page
    assert "Somewhere in this file Issue Report 10" in page


def test_without_a_mirror_the_map_has_the_files_that_items_name(client, filled):
    Section.objects.all().delete()
    assert "how-to/" in words(client.get(f"/map/{HIP}/docs"))
    page = words(client.get(FILE))
    assert "no mirror" in page
    assert "Report 1" in page
    assert "not at the tip" not in page


def test_a_long_list_is_cut_and_says_so(client, filled, monkeypatch):
    monkeypatch.setattr(docs_map, "MAX_ITEMS", 2)
    page = words(client.get(FILE))
    assert "Not all of the 4 items" in page
    assert "Pull request Report 6" in page  # the issues do not crowd it out


@pytest.mark.parametrize(
    "typed",
    [
        "memory.rst",
        " MEMORY ",
        "how-to/memory.rst",
        r"C:\src\hip\docs\how-to\memory.rst",
        f"https://github.com/ROCm/hip/blob/docs/develop/{MEMORY}?plain=1",
    ],
)
def test_the_file_at_hand_is_found_however_it_is_named(client, filled, typed):
    assert client.get("/map", {"file": typed}).url == FILE


@pytest.mark.parametrize("typed", ["nothing.rst", "http://[", "a\0b", "x" * 9000])
def test_a_name_that_matches_nothing_is_told_so(client, filled, typed):
    assert "No such file" in words(client.get("/map", {"file": typed}))


@pytest.mark.parametrize("page", ["/map/some/other", f"/map/{HIP}/docs/how", f"/map/{HIP}/a%00b"])
def test_an_unknown_place_is_not_found(client, filled, page):
    assert client.get(page).status_code == 404


def test_odd_paths_and_headings_stay_text_and_keep_their_links(client):
    odd = place("<b>50% & more</b>", "docs/<i>é ?#%.md")
    make_item(1, places=[odd])
    for url in ("/map", Hotspot(HIP, "docs").get_absolute_url(), Hotspot(HIP, odd.path).get_absolute_url()):
        page = client.get(url)
        assert "<i>" not in page.text
        assert "<b>50" not in page.text
        assert odd.section in words(page)
        assert all(listed(client, link) == number for link, number in figures(page))
