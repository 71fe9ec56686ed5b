"""No route tells a stranger anything of a private source, or anybody the text of an item that is gone."""

import pytest
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from tests.visibility import world
from tests.visibility.crawl import addresses, answer, routes
from tests.visibility.world import ALONE, FORMER, OPEN_PLACE, PRIVATE, PUBLIC, SECRET_PLACE
from triage.models import Repository
from triage.services.database.setup import register_sources
from triage.sources import Sources

pytestmark = pytest.mark.slow

PUBLIC_VALUES = {"number": range(1, 10), "project": ["Acme", "nothing"], "path": ["docs", OPEN_PLACE.path]}
QUERIES = [
    *("state=all&category=all", "q=pinned", "q=%231", "q=md", "path=docs", "file=docs", "format=md"),
    *("project=nothing", "repo=no/thing", f"repo={PUBLIC}"),
]


@pytest.fixture(autouse=True)
def _stopped_clock(monkeypatch):
    """Pages say how long ago things were, and two crawls are compared."""
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)


@pytest.fixture
def public(db, data_dir, settings, maintainer):
    cache.clear()
    world.configure(settings)
    world.fill(PUBLIC, "plain", [OPEN_PLACE], maintainer)


@pytest.fixture
def tied(public, maintainer):
    world.fill(PRIVATE, "canary", [OPEN_PLACE, SECRET_PLACE], maintainer)
    world.tie(maintainer)


def crawl(client, queries=(), repos=(PUBLIC,), values=PUBLIC_VALUES):
    """To keep the crawl short, the queries go only to routes that have no parameters and let the client in."""
    answers = {}
    for route in routes():
        for address in addresses(route, repos, values):
            response = client.get(address)
            answers[address] = answer(response)
            if address == route and response.status_code not in (302, 401, 405):
                answers |= {f"{address}?{query}": answer(client.get(f"{address}?{query}")) for query in queries}
    return answers


def holding(word, answers):
    assert not [url for url, text in answers.items() if text.startswith("500")]
    return {url for url, text in answers.items() if word in text.lower()}


def test_no_route_shows_a_stranger_a_private_source(tied, client):
    assert holding("canary", crawl(client, QUERIES)) == set()


def test_the_same_crawl_shows_it_to_a_maintainer(tied, signed_in):
    pages = ["/", "/queue", "/queue.csv", "/map", "/sources", "/backports", "/releases", "/agenda/Acme"]
    api = ["openapi.json", "items", "counts", "decisions", "sources", "stats", "releases", "map/hottest"]
    items = [f"{root}/items/{PUBLIC}/{number}" for root in ("", "/api/v1") for number in (1, 2, 3, 5, 6, 7, 8, 9)]
    assert holding("canary", crawl(signed_in)) >= {*pages, *(f"/api/v1/{route}" for route in api), *items}


def test_a_private_name_is_answered_like_one_that_does_not_exist(tied, client):
    def ask(word):
        repos = [name.replace("canary", word) for name in (PRIVATE, FORMER, ALONE)]
        values = {"number": [1, 4], "project": [word], "path": ["docs", f"docs/{word}.md"]}
        queries = [f"repo={repos[0]}", f"project={word}", f"q={word}", f"q={repos[1]}%231", f"file={word}"]
        queries += [f"path=docs/{word}.md", f"section={word.title()}"]
        answers = crawl(client, queries, [*repos, PUBLIC], values)
        return {url.lower().replace(word, "…"): text.lower().replace(word, "…") for url, text in answers.items()}

    real, invented = ask("canary"), ask("cuckoo")
    assert [url for url in real if real[url] != invented[url]] == []


def test_private_items_change_no_figure(public, maintainer, client):
    before = crawl(client)
    world.fill(PRIVATE, "canary", [OPEN_PLACE, SECRET_PLACE], maintainer)
    after = crawl(client)
    assert after == before


@pytest.mark.parametrize("private", [None, True])
def test_with_no_public_source_no_route_shows_anything(tied, client, private):
    Repository.objects.update(private=private)
    answers = crawl(client)
    assert holding("canary", answers) == holding("plain-fan", answers) == holding("pinned", answers) == set()


def test_with_sign_in_required_no_route_names_a_source(tied, client, settings):
    settings.REQUIRE_SIGN_IN = True
    answers = crawl(client, repos=["no/thing"], values={})
    assert holding("acme", answers) == holding("canary", answers) == set()


def test_no_route_shows_a_maintainer_the_text_of_a_deleted_issue_or_a_hidden_post(tied, signed_in):
    answers = crawl(signed_in, ["state=all&category=all", "q=%234"])
    assert holding("withdrawn", answers) <= {"/api/v1/openapi.json"}
    assert holding("pills", answers) == set()


def test_no_route_shows_a_maintainer_the_items_of_a_removed_source(tied, settings, maintainer):
    settings.FILE_SOURCES = Sources(settings.FILE_SOURCES[PUBLIC].model_copy(update={"docs_in": ()}))
    register_sources()
    client = Client()
    client.force_login(maintainer)
    answers = crawl(client, repos=[PUBLIC, PRIVATE])
    for text in ("misbehaves canary", "the canary<", 'the canary"', "canary fix", "canary report", "canary again"):
        assert holding(text, answers) == set(), text
    assert answers[f"/items/{PRIVATE}/1"].startswith("410")
