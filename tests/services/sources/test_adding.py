import pytest
from django.test import Client

from triage.models import Item, Job, Place, Repository
from triage.models.sources import AddedSource, SourceProposal, all_sources, reload_sources
from triage.models.tokens import Token
from triage.queries.health import health
from triage.services import jobs
from triage.services.backup.format import BackupError
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.database.setup import register_sources
from triage.services.docs.mirror_cache import mirror_of
from triage.services.sources.editing import find_added, remove_source, save_source
from triage.sources import Source, Sources

NAME, API = "acme/Widgets", "/api/v1/sources/acme/Widgets"
KEYS = {"project": "Widgets", "docs": ["/docs/"]}


@pytest.fixture
def page(client, admin):
    client.force_login(admin)
    return client


def api_of(user):
    return Client(headers={"Authorization": f"Bearer {Token.objects.issue(user, 'tests')}"})


def put(user, keys, address=API):
    return api_of(user).put(address, {"keys": keys}, "application/json")


def test_an_admin_types_a_name_accepts_the_proposal_and_gets_its_items(work, widgets, page, github):
    address = page.post("/sources/proposals", {"repo": " https://github.com/ACME/widgets "}).url
    assert "fills in by itself" in page.get(address).text
    assert github.requests == []
    work()
    form = page.get(address).context["form"]
    shown = {field.name: field.value() for field in form if field.value()}
    assert shown == {
        "project": "Widgets",
        "branch": "trunk",
        "release_tags": "v[0-9]*",
        "docs": "/docs/\n/*.md",
        "category_labels": "documentation = docs",
        "status_labels": "needs repro = needs_info",
    }
    assert page.post(address, shown).url == "/sources"
    assert work() == {}
    assert Place.objects.filter(repo=NAME, rank=0).get().section == "Queues"
    assert "Typo in the queue docs" in page.get("/queue?project=Widgets").text
    assert not SourceProposal.objects.exists()


def test_of_the_other_sources_only_items_that_name_a_new_one_are_analysed_again(work, widgets, admin, github):
    github.upsert("acme/docs", 1, title="Typo in the guide")
    github.upsert("acme/docs", 2, kind="pull", title="Mend the queue docs", body="Fixes ACME/widgets#1")
    jobs.request_sync(["acme/docs"])
    work()
    before = Item.objects.find("acme/docs", 1).analysis.analyzed_at
    save_source(NAME, KEYS, admin)
    jobs.request("analyze", "acme/docs")
    assert work() == {}
    assert Item.objects.find("acme/docs", 1).analysis.analyzed_at == before
    assert Item.objects.find(NAME, 1).fixed_by == ["acme/docs#2"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("widgets", "is not OWNER/NAME"),
        ("ACME/docs", "acme/docs is a source already"),
        ("acme/nothing", "GitHub shows no repository acme/nothing"),
        ("acme/old-docs", "is another name of acme/docs"),
    ],
)
def test_a_name_that_cannot_be_added_says_why(work, page, github, typed, words):
    github.repos["acme/old-docs"] = github.repo("acme/docs")
    address = page.post("/sources/proposals", {"repo": typed}).url
    assert work() == {}
    assert words in page.get(address).text


def test_a_mistake_in_the_form_is_named_and_nothing_is_lost(work, admin, page):
    save_source(NAME, KEYS | {"bots": ["ci"]}, admin)
    address = f"/sources/settings/{NAME}"
    refused = page.post(address, {"project": "W", "docs": "/guide/", "status_labels": "a=b = nonsense"})
    assert refused.status_code == 400
    assert "“a=b”: it must be one of" in refused.text and "/guide/" in refused.text
    page.post(address, {"project": "W", "docs": "/guide/\r\n\r\n*.md "})
    assert find_added(NAME).keys == {"project": "W", "docs": ["/guide/", "*.md"], "bots": ["ci"]}


def test_removal_hides_the_items_and_adding_again_brings_them_back(work, widgets, admin, page):
    save_source(NAME, KEYS, admin)
    work()
    mirror = mirror_of(all_sources()[NAME])
    page.post(f"/sources/settings/{NAME}", {"remove": ""})
    assert page.get(f"/items/{NAME}/1").status_code == 410
    assert not mirror.exists and not Job.objects.filter(key=NAME).exists()
    save_source(NAME.lower(), KEYS, admin)
    assert work() == {}
    assert page.get(f"/items/{NAME}/1").status_code == 200
    assert Item.objects.count() == 1


def test_the_api_proposes_adds_and_removes(work, widgets, admin):
    api = api_of(admin)
    asked = api.post(f"{API}/proposal")
    assert (asked.status_code, asked.json()["state"]) == (202, "looking")
    work()
    keys = api.get(f"{API}/proposal").json()["keys"]
    assert put(admin, keys).status_code == 200
    assert api.get(API).json() == {"repo": NAME, "origin": "added", "keys": keys}
    assert [source["repo"] for source in api.get("/api/v1/sources").json()["sources"]] == ["acme/docs", NAME]
    assert [api.delete(API).status_code, api.delete(API).status_code] == [204, 404]
    assert api.delete("/api/v1/sources/acme/docs").status_code == 409


@pytest.mark.parametrize(
    ("keys", "status", "words"),
    [
        ({}, 422, "key project: it is missing"),
        (KEYS | {"brnach": "x"}, 422, "Did you mean branch?"),
        (KEYS | {"write_back": {"mode": "on"}}, 422, "only in the sources file"),
        (KEYS | {"docs_in": ["no/thing"]}, 422, "no/thing is not a source"),
        (KEYS | {"gate": "\0"}, 422, "NUL"),
        (KEYS | {"former_names": ["acme/docs"]}, 409, "acme/docs is in the sources file"),
    ],
)
def test_keys_that_do_not_fit_are_refused(work, admin, keys, status, words):
    response = put(admin, keys)
    assert response.status_code == status and words in response.json()["error"]
    assert not AddedSource.objects.exists()


def test_only_an_admin_may(work, signed_in, maintainer, admin):
    save_source(NAME, KEYS, admin)
    api = api_of(maintainer)
    refusals = [
        signed_in.post("/sources/proposals", {"repo": "acme/other"}),
        signed_in.post(f"/sources/settings/{NAME}", {"remove": ""}),
        put(maintainer, KEYS),
        api.delete(API),
        api.post(f"{API}/proposal"),
    ]
    assert {response.status_code for response in refusals} == {403}
    assert "Add a repository" not in signed_in.get("/sources").text


def test_the_sources_file_outranks_an_added_source(work, admin, settings):
    save_source(NAME, KEYS | {"docs_in": ["acme/docs"]}, admin)
    settings.FILE_SOURCES = Sources(Source(repo="acme/other", project="Other"))
    assert all_sources().docs_for(all_sources()[NAME]) == [all_sources()[NAME]]
    settings.FILE_SOURCES = Sources(Source(repo="acme/new", former_names=[NAME], project="New"))
    assert (list(reload_sources()), find_added(NAME)) == (["acme/new"], None)


def test_a_backup_brings_a_source_but_does_not_undo_its_removal(work, admin):
    save_source(NAME, KEYS, admin)
    lines = backup().decode().splitlines()
    AddedSource.objects.all().delete()
    Repository.objects.filter(source_name=NAME).delete()
    with pytest.raises(BackupError, match="key docs"):
        restore([line.replace('["/docs/"]', "7") for line in lines], {})
    restore(lines, {})
    assert Repository.objects.active().named(NAME).source.docs == ("/docs/",)
    remove_source(find_added(NAME))
    restore(lines, {})
    assert NAME not in all_sources()


class TestWithoutBranchKey:
    @pytest.fixture
    def fetch(self, work, widgets, settings):
        def fetch(**keys):
            settings.FILE_SOURCES = Sources(Source(repo=NAME, **KEYS | keys))
            register_sources()
            jobs.request_sync([NAME])
            work()
            return all_sources()[NAME].branch, health().sources[0].state

        return fetch

    def test_the_default_branch_is_read(self, fetch):
        assert fetch() == ("trunk", "up_to_date")

    def test_it_is_followed_when_it_is_renamed(self, fetch, origin):
        fetch()
        origin.git("branch", "--move", "trunk", "develop")
        assert fetch() == ("develop", "up_to_date")

    def test_a_mirror_of_main_from_the_first_release_stays(self, fetch):
        fetch(branch="main")
        assert fetch() == ("main", "up_to_date")

    def test_a_wrong_branch_is_not_up_to_date(self, fetch):
        assert fetch(branch="master") == ("master", "no_mirror")
