import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from tests.support import HIP, NOW, make_item, post, store, thread
from triage.models import Analysis, Passage, Section
from triage.models.analysis import TEXT_FIX, passage_key
from triage.records import ChangedFile, Location, TextFix
from triage.services.items.decide import Changes, decide, undo
from triage.services.items.recompute import recompute
from triage.web.display.markdown import MAX_MARKDOWN_LENGTH, markdown

MARKUP = '"><i onclick=x>boo</i>'
PLACE = Location(
    repo=HIP,
    path="docs/a b.rst",
    commit="a" * 40,
    section="Guide > Streams",
    start_line=41,
    end_line=43,
    quotes=("teh\nstream",),
    reason="quotes this sentence",
)


@pytest.fixture
def placed(sources):
    Passage.objects.create(
        key=passage_key(PLACE),
        text="Streams\nWait for teh\nstream <b>.",
        published_url="https://docs.example.org/a.html#streams",
        changed_commit="b" * 40,
        changed_subject="Describe streams",
        changed_by="Ana",
        changed_at=NOW,
        ask=[{"name": "@docs-team", "reason": "code owner"}],
    )
    return make_item(1, places=[PLACE])


def shown(client, item):
    return client.get(item.get_absolute_url()).text


def test_the_passage_has_line_numbers_marks_and_links(client, placed, settings):
    html = shown(client, placed)
    assert 'data-n="42"><span>Wait for <mark>teh</mark>' in html
    assert 'data-n="43"><span><mark>stream</mark> &lt;b&gt;.' in html
    assert f"{settings.GITHUB_SERVER_URL}/{HIP}/blob/{'a' * 40}/docs/a%20b.rst?plain=1#L41-L43" in html
    assert all(words in html for words in ("a.html#streams", "Describe streams", "@docs-team"))


@pytest.mark.parametrize(
    ("today", "ending"),
    [
        ({}, "#L41"),
        ({"commit": "e" * 40}, "#L70"),
        ({"commit": "e" * 40, "heading": "Renamed"}, ""),
        ({"commit": "e" * 40, "path": "docs/moved.rst"}, None),
    ],
)
def test_the_editor_opens_todays_line_and_no_file_that_has_moved(client, placed, today, ending):
    then = {"repo": HIP, "commit": PLACE.commit, "path": PLACE.path, "heading": PLACE.section}
    Section.objects.create(**then | today, start_line=70, end_line=80)
    html = shown(client, placed)
    assert ("Edit on GitHub" in html) == (ending is not None)
    assert (f'/{HIP}/edit/docs/develop/docs/a%20b.rst{ending}"' in html) == (ending is not None)


def test_an_unmirrored_file_of_a_pull_request_links_to_its_diff(client, sources):
    pull = make_item(1, kind="pull", places=[Location(repo=HIP, path="docs/new.rst")])
    assert f'href="{pull.url}/files">Source' in shown(client, pull)


def test_the_demo_has_no_links_to_github(client, placed, settings):
    settings.DEMO = True
    for html in (shown(client, placed), client.get("/agenda/HIP").text):
        assert "Sample data" in html
        assert PLACE.path in html
        assert f'href="{settings.GITHUB_SERVER_URL}' not in html


def test_a_guess_and_an_unread_passage_say_so(client, sources):
    html = shown(client, make_item(1, places=[Location(**vars(PLACE) | {"weak": True})]))
    assert "Only a guess" in html
    assert "have not been read from git yet" in html


@pytest.mark.parametrize(("weak", "found"), [([], False), ([True], False), ([False, True], True)])
def test_without_a_firm_place_no_passage_is_found_and_no_key_reaches_a_guess(client, maintainer, sources, weak, found):
    client.force_login(maintainer)
    places = [Location(**vars(PLACE) | {"weak": each, "path": f"docs/{n}.rst"}) for n, each in enumerate(weak)]
    html = shown(client, item := make_item(1, places=places))
    assert ("No passage found." in html, 'data-key="v"' in html) == (not found, found)
    assert ('<details class="guesses">' in html) == (weak == [True])
    note = client.get(f"/api/v1/items/{HIP}/{item.number}").json()["places_note"]
    assert note == (None if found else "No passage found.")


def test_a_fix_in_the_docs_shows_its_commit_and_what_changed(client, placed):
    fix = TextFix(
        repo=HIP,
        commit="d" * 40,
        subject="Fix it",
        committed_at=NOW,
        path="a",
        before="in teh\nend",
        after="in the end",
    )
    Analysis.objects.update(text_fix_json=TEXT_FIX.dump_python(fix, mode="json"))
    html = shown(client, placed)
    marked = ('in <mark class="removed">teh</mark></span>', 'in <mark class="added">the</mark> end')
    assert all(part in html for part in (f"/commit/{'d' * 40}", *marked))


def test_notes_and_their_lines_are_for_maintainers_only(client, placed, maintainer):
    decide(maintainer, [placed], Changes(note="First secret"))
    undo(maintainer, list(placed.decisions.all()))
    decide(maintainer, [placed], Changes(note="Second secret"))
    assert not any(word in shown(client, placed) for word in ("secret", "mira", "undone"))
    client.force_login(maintainer)
    assert all(word in shown(client, placed) for word in ("First secret", "Second secret", "undone by mira"))


def test_closing_on_github_shows_over_a_decided_status(client, placed, maintainer):
    decide(maintainer, [placed], Changes(status="parked"))
    html = shown(client, store(thread(1, state="closed")))
    assert "mira had set Parked. That lapsed when it was closed on GitHub" in html
    assert "Closed on GitHub" in html


def test_fixes_are_listed_at_both_ends(client, sources):
    issue, pull = make_item(1), make_item(2, kind="pull", body="Fixes #1, fixes #77")
    assert pull.get_absolute_url() in shown(client, issue)
    assert issue.get_absolute_url() in shown(client, pull)
    assert "ROCm/hip#77, which has not been collected" in shown(client, pull)


def test_pull_requests_on_the_same_lines_warn_of_each_other(client, sources):
    first, second = (make_item(number, kind="pull", places=[PLACE]) for number in (1, 2))
    assert f'also changed by</strong> <a href="{second.get_absolute_url()}">' in shown(client, first)


def test_a_likely_duplicate_is_listed_and_offered(signed_in, sources):
    _, later = (make_item(number, title="Stream priorities are described backwards") for number in (1, 2))
    assert all(part in shown(signed_in, later) for part in ("Likely duplicates", 'value="duplicate_of:ROCm/hip#1"'))


def test_what_was_written_back_is_in_the_history(client, placed, maintainer):
    decide(maintainer, [placed], Changes(status="parked"))
    placed.writes.create(decision=placed.decisions.get(), target="label", value="later", adds=True, outcome="failed")
    assert "Could not add the label “later” on GitHub." in shown(client, placed)


def test_what_is_missing_is_said(client, sources):
    assert "waiting for its analysis" in shown(client, make_item(1, None))
    assert "its comments, files" in shown(client, make_item(2, unread=("comments", "files")))
    item = make_item(3)
    Analysis.objects.filter(item=item).update(error="It was too long.", label_json=None)
    recompute([item.id])
    assert "It was too long." in shown(client, item)


def test_a_long_conversation_shows_its_end_and_offers_the_rest(client, sources):
    item = make_item(1, comments=tuple(post("ana", f"Remark {n}.", days=4 - n / 10) for n in range(25)))
    assert "Remark 4." not in shown(client, item)
    assert "Show 5 earlier comments" in shown(client, item)
    assert "Remark 0." in client.get(f"{item.get_absolute_url()}?whole").text


def test_a_folded_passage_comes_when_it_is_unfolded(client, placed):
    item = make_item(2, places=[Location(repo=HIP, path="docs/other.rst"), PLACE])
    address = f"{item.get_absolute_url()}?passage={item.places.last().passage_key}"
    assert f'hx-get="{address}"' in shown(client, item)
    assert "<mark" not in shown(client, item)
    assert "<mark" in client.get(address, headers={"HX-Request": "true"}).text
    assert "<mark" in client.get(f"{item.get_absolute_url()}?whole").text
    assert client.get(f"{address}0", headers={"HX-Request": "true"}).status_code == 409


def test_a_sweeping_change_shows_its_first_places_and_offers_the_rest(client, sources):
    item = make_item(1, kind="pull", places=[Location(repo=HIP, path=f"docs/{n}.rst") for n in range(11)])
    assert "Show 3 more places" in shown(client, item)
    assert "docs/10.rst" not in shown(client, item)
    assert "docs/10.rst" in client.get(f"{item.get_absolute_url()}?whole").text


def test_markup_stays_text_wherever_it_comes_from(signed_in, sources, maintainer):
    place = Location(repo=HIP, path=MARKUP, section=f"{MARKUP} > {MARKUP}", reason=MARKUP)
    texts = {"title": MARKUP, "body": MARKUP, "author": MARKUP, "milestone": MARKUP, "base_ref": MARKUP}
    lists = {"labels": (MARKUP,), "assignees": (MARKUP,), "files": (ChangedFile(path=MARKUP),)}
    item = make_item(1, places=[place], kind="pull", comments=(post(MARKUP, MARKUP),), **texts, **lists)
    decide(maintainer, [item], Changes(note=MARKUP, add_place={"repo": HIP, "path": MARKUP}))
    pages = [
        signed_in.post("/views", {"name": MARKUP}, follow=True),
        signed_in.get(item.get_absolute_url()),
        signed_in.get("/queue", {"q": MARKUP, "path": MARKUP}),
        signed_in.get("/queue", {"project": MARKUP}),
        signed_in.post("/places", {"item": item.id, "words": MARKUP}),
    ]
    for page in pages:
        assert "&lt;i onclick" in page.text
        assert "<i onclick" not in page.text


def test_an_item_is_found_in_any_letter_case_and_a_missing_one_is_named(client, placed):
    assert client.get("/items/rocm/HIP/1").url == "/items/ROCm/hip/1"
    for address in ("/items/ROCm/hip/2", "/items/no/such/2", f"/items/ROCm/hip/{'9' * 30}"):
        response = client.get(address)
        assert (response.status_code, "not among the collected items" in response.text) == (404, True)


def test_the_number_of_queries_does_not_grow_with_the_history(signed_in, placed, maintainer):
    def queries(decisions):
        for _ in range(decisions):
            decide(maintainer, [placed], Changes(priority="low", note="Again"))
        with CaptureQueriesContext(connection) as captured:
            shown(signed_in, placed)
        return len(captured)

    assert queries(1) == queries(4)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("vector<int> <script>x</script>", "<p>vector&lt;int&gt; &lt;script&gt;x&lt;/script&gt;</p>"),
        ("<!-- Describe\r\n\r\nit -->\r\nText", "<p>Text</p>"),
        ("```\n<!-- kept -->\n```", "<pre><code>&lt;!-- kept --&gt;\n</code></pre>"),
        ("<!-- a --> kept", "<p>&lt;!-- a --&gt; kept</p>"),
        ("# Title", "<h4>Title</h4>"),
        ("See README.md", "<p>See README.md</p>"),
        ("[x](javascript:alert(1))", "<p>[x](javascript:alert(1))</p>"),
        ("[x](/sign-out)", "<p><a>x</a></p>"),
        ("![shot](https://example.org/a.png)", '<p><a href="https://example.org/a.png">[shot]</a></p>'),
        ("https://example.org/a", '<p><a href="https://example.org/a">https://example.org/a</a></p>'),
    ],
)
def test_markdown(text, html):
    assert markdown(text).strip().replace(' rel="noopener noreferrer nofollow"', "") == html


def test_the_end_of_a_very_long_text_is_plain_and_whole():
    rest = "![" * MAX_MARKDOWN_LENGTH + "\n*last* <b>"
    assert markdown(f"*first*\n{rest}") == f"<p><em>first</em></p>\n<pre>{rest.replace('<b>', '&lt;b&gt;')}</pre>"


@given(st.lists(st.sampled_from(["<!--", "-->", "\n", "\n\n", "> ", "- ", "    ", "\t", "```", "<img>", "x"])))
def test_markdown_survives_any_nesting_of_comments(pieces):
    assert "<img" not in markdown("".join(pieces))
