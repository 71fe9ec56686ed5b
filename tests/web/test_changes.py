import re
from html import unescape

import pytest
from django.test import Client
from playwright.sync_api import expect

from tests.browser import serious_findings
from tests.reviews import FLUSH, PAGE, Spec
from triage.diff.records import Op, Run
from triage.models import Repository
from triage.models.changes import Look
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.web.display.changes import MAX_PART_PASSAGES, marks_of

TYPO = ("compleeted", "completed")
REVIEW = "/queue?kind=pull&unseen_by=mira&sort=smallest"
HTMX = {"HX-Request": "true"}
MANY = "".join(f"# Part {number}\n\nIt must have {number} bits.\n\n" for number in range(30))


@pytest.fixture
def spec(db, data_dir, settings, tmp_path):
    return Spec(settings, tmp_path)


def marked(html, kind):
    return set(re.findall(rf'<mark class="{kind}">(.*?)</mark>', html))


def look(client, item, html=None):
    html = html or client.get(item.get_absolute_url()).text
    fields = dict(re.findall(r'name="(of|keys)" value="([^"]*)"', html))
    assert client.post(f"{item.get_absolute_url()}/look", fields).status_code == 204


def listed(client, url=REVIEW):
    return re.findall(r'class="row-title"[^>]*>Edit (\d+)', client.get(url).text)


def next_part(html):
    found = re.search(r'more-changes" href="([^"]+)"', html)
    return found and unescape(found[1])


def test_the_page_marks_the_words_and_calls_out_what_matters(spec, client):
    item = spec.pull(1, ("must", "may"), TYPO)
    spec.sync()
    html = client.get(item.get_absolute_url()).text
    assert (marked(html, "removed"), marked(html, "added")) == ({"must", "compleeted"}, {"may", "completed"})
    assert re.search(r'href="#change-0">.*Requirement.*<del>must</del>.*<ins>may</ins>', html, re.DOTALL)
    assert "applies cleanly" in html


def test_a_pull_requests_text_stays_text(spec, client):
    attack = "<script>alert(1)</script><img src=x onerror=alert(1)>"
    item = spec.pull(1, (FLUSH, f"{FLUSH}\n\n# {attack}\n\n{attack}"), files={"docs/<img src=y>.md": "New.\n"})
    spec.sync()
    html = client.get(item.get_absolute_url()).text
    assert "alert(1)" in html and "<script>alert" not in html and "<img src=x" not in html and "<img src=y" not in html


def test_only_the_differing_piece_of_a_replaced_word_is_marked():
    runs = (Run(Op.SAME, "See ", "See "), Run(Op.REMOVED, "[it](old/a.md).", ""), Run(Op.ADDED, "", "[it](new/a.md)."))
    assert marks_of(runs) == ([(9, 12, "removed")], [(9, 12, "added")])


def test_a_large_pull_request_comes_in_parts_that_hold_every_passage_once(spec, client):
    item = spec.pull(1, files={"docs/many.md": MANY})
    spec.sync()
    parts = [client.get(item.get_absolute_url()).text]
    while url := next_part(parts[-1]):
        parts.append(client.get(url, headers=HTMX).text)
    positions = [re.findall(r'id="change-(\d+)"', html) for html in parts]
    assert len(positions[0]) == MAX_PART_PASSAGES
    assert [int(position) for part in positions for position in part] == list(range(30))
    assert 'id="change-12"' in client.get(next_part(parts[0])).text

    spec.pull(1, files={"docs/many.md": MANY.replace("must", "may")})
    spec.sync()
    assert client.get(next_part(parts[0]), headers=HTMX).status_code == 409


def test_a_very_long_line_links_to_github(spec, client):
    item = spec.pull(1, files={"docs/bundle.js": "x=1; " * 20_000})
    spec.sync()
    html = client.get(item.get_absolute_url()).text
    assert "too long to show" in html and len(html) < 100_000


@pytest.mark.parametrize("start", ["x", "-1", "9" * 30])
def test_a_bad_start_is_refused(spec, client, start):
    assert client.get(f"{spec.pull(1, TYPO).get_absolute_url()}/changes?start={start}").status_code == 400


def test_a_private_sources_changes_are_not_shown_to_a_stranger(spec, client):
    url = spec.pull(1, TYPO).get_absolute_url()
    spec.sync()
    Repository.objects.update(private=True)
    assert [client.get(f"{root}{url}/changes").status_code for root in ("", "/api/v1")] == [404, 404]


def test_the_review_queue_starts_with_the_smallest_real_change(spec, signed_in):
    spec.pull(1, ("must", "may"), TYPO)
    spec.pull(2, TYPO, head_sha="f" * 40)
    spec.pull(3, TYPO)
    spec.pull(4, (" of the ", "\nof the "))
    spec.sync()
    assert listed(signed_in) == ["4", "3", "1", "2"]
    rows = re.sub(r"<[^>]*>", "", signed_in.get(REVIEW).text)
    assert "Only reformats" in rows and "+2 −2 words" in rows
    first = signed_in.get("/api/v1/items?sort=smallest&limit=2").json()
    assert [each["number"] for each in signed_in.get(first["next"]).json()["items"]] == [1, 2]


def test_a_look_lasts_until_the_words_change_and_then_only_the_new_ones_show(spec, signed_in):
    item = spec.pull(1, TYPO)
    spec.sync()
    look(signed_in, item)
    assert listed(signed_in) == []
    assert listed(Client()) == ["1"]

    spec.origin.commit({"docs/other.md": "Other.\n"})
    spec.pull(1, TYPO)
    spec.sync()
    assert listed(signed_in) == []  # it was only rebased

    spec.pull(1, TYPO, ("must", "may"))
    spec.sync()
    assert listed(signed_in) == ["1"]
    for _ in range(2):
        assert marked(signed_in.get(item.get_absolute_url()).text, "added") == {"may"}
        look(signed_in, item)
    assert listed(signed_in) == []
    assert marked(signed_in.get(f"{item.get_absolute_url()}/changes?all=true").text, "added") == {"may", "completed"}


def test_a_look_at_one_part_or_at_an_old_version_does_not_finish_it(spec, signed_in):
    large, small = spec.pull(1, files={"docs/many.md": MANY}), spec.pull(2, TYPO)
    spec.sync()
    look(signed_in, large)
    stale = signed_in.get(small.get_absolute_url()).text
    spec.pull(2, TYPO, ("must", "may"))
    spec.sync()
    look(signed_in, small, stale)
    assert listed(signed_in) == ["2", "1"]


def test_looks_are_in_the_backup(spec, signed_in):
    item = spec.pull(1, TYPO)
    spec.sync()
    look(signed_in, item)
    saved = backup().decode().splitlines()
    Look.objects.all().delete()
    assert restore(saved, {}).added["look"] == 1
    assert listed(signed_in) == []


@pytest.mark.slow
def test_keys_step_through_every_part_and_that_counts_as_a_look(signed_in_page, settings, tmp_path):
    page, spec = signed_in_page, Spec(settings, tmp_path)
    spec.pull(1, TYPO, files={"docs/many.md": MANY[: MANY.index("# Part 13")]})
    spec.origin.replace(PAGE, "compleeted", "finished")
    spec.sync()
    page.goto(REVIEW)
    expect(page.locator("#change-0")).to_be_visible()
    assert serious_findings(page) == []
    for part in (range(MAX_PART_PASSAGES), range(MAX_PART_PASSAGES, 14)):
        with page.expect_response("**/look"):
            for position in part:
                page.keyboard.press(".")
                expect(page.locator(f"#change-{position}")).to_be_focused()
    page.keyboard.press("q")
    expect(page.locator("#reply textarea")).to_have_value(re.compile(r"^On \[Part 12\]\(.*#L49\):\n\n> .*12 bits"))
    page.locator("#reply textarea").fill("")
    page.reload()
    expect(page.get_by_text("Nothing in this list")).to_be_visible()
