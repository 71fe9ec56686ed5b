"""What is said in place of what is hidden or gone."""

import pytest
from django.core.cache import cache
from django.utils import timezone

from tests.repos import Origin
from tests.support import HIP, NOW, OPENCL, SYCL, make_item
from tests.visibility import world
from triage.models import Job, Repository
from triage.models.github import Sighting
from triage.models.releases import MissingBackport
from triage.models.tokens import Token
from triage.services.database.setup import register_sources
from triage.services.docs import mirror_cache
from triage.services.items.decide import Changes, decide
from triage.services.items.store import mark_gone

LISTS = ["/", "/queue", "/map", "/agenda", "/agenda/HIP", "/backports", "/releases", "/sources"]


@pytest.fixture
def bearer(maintainer):
    cache.clear()
    return {"Authorization": f"Bearer {Token.objects.issue(maintainer, 'tests', read_only=True)}"}


def set_private(repo, private=True):
    Repository.objects.filter(source_name=repo).update(private=private)


def transfer(item, home):
    mark_gone(item.repository, [item.number], "transferred")
    Sighting.objects.create(item=item, read_at=NOW, moved_to=home)


def test_a_first_start_says_that_it_waits_for_github_and_why(db, client):
    register_sources()
    Job.objects.create(name="collect", key=HIP, error="GitHub refused the token.")
    for url in LISTS:
        assert "Waiting for GitHub" in client.get(url).text, url
    assert "GitHub refused the token." in client.get("/").text
    assert client.get("/api/v1/sources").json()["hidden_sources"] == Repository.objects.count()


def test_a_site_of_private_sources_asks_for_a_sign_in(sources, client):
    Repository.objects.update(private=True)
    assert "These sources are private" in client.get("/queue").text


def test_lists_say_that_they_are_incomplete_while_a_source_is_unconfirmed(sources, client, maintainer):
    set_private(HIP, None)
    assert "1 source is left out" in client.get("/queue").text
    client.force_login(maintainer)
    assert "left out" not in client.get("/queue").text


def test_a_repository_that_turns_private_is_hidden_at_once_but_not_from_a_token(sources, client, bearer):
    make_item(1)
    urls = [f"/api/v1/items/{HIP}/1", f"/api/v1/items?repo={HIP}"]
    assert [client.get(url).status_code for url in urls] == [200, 200]
    set_private(HIP)
    assert [client.get(url).status_code for url in urls] == [404, 422]
    assert [client.get(url, headers=bearer).status_code for url in urls] == [200, 200]
    assert "private" in client.get(urls[0], headers=bearer)["Cache-Control"]


def test_the_schema_takes_a_token_where_reading_does(sources, client, bearer, settings):
    settings.REQUIRE_SIGN_IN = True
    assert client.get("/api/v1/openapi.json").status_code == 401
    assert client.get("/api/v1/docs").url == "/sign-in?next=/api/v1/docs"
    assert OPENCL in client.get("/api/v1/openapi.json", headers=bearer).text


def test_monitoring_counts_a_private_source_without_naming_it(sources, client):
    for name in Repository.objects.values_list("source_name", flat=True):
        Job.objects.create(name="collect", key=name, tried_at=timezone.now(), succeeded_at=NOW)
    set_private(HIP)
    assert client.get("/healthz/sources").status_code == 200
    Job.objects.filter(key=HIP).update(succeeded_at=None)
    response = client.get("/healthz/sources")
    assert response.status_code == 503
    assert response.json()["sources"][-1] == {"repo": None, "state": "first_sync", "age_seconds": None}


def test_analysis_reads_private_docs_only_for_a_token(db, data_dir, settings, tmp_path, client, bearer):
    world.configure(settings)
    settings.GITHUB_SERVER_URL = (tmp_path / "server").as_uri()
    sentence = "Pinned buffers must be released befor the stream is destroyed."
    Origin(tmp_path / "server" / f"{world.PRIVATE}.git").commit({"docs/canary.md": f"# Canary\n\n{sentence}\n"})
    mirror_cache.mirror_of(settings.FILE_SOURCES[world.PRIVATE]).update()

    def analyze(repo, **headers):
        report = {"repo": repo, "kind": "issue", "title": "Typo in the docs", "body": f"The docs say:\n\n> {sentence}"}
        return client.post("/api/v1/analyze", report, "application/json", headers=headers)

    assert analyze(world.PUBLIC, **bearer).json()["places"][0]["path"] == "docs/canary.md"
    assert analyze(world.PUBLIC).json()["places"] == []
    assert analyze(world.FORMER).text.replace("canary", "cuckoo") == analyze("acme/cuckoo-old").text


@pytest.mark.parametrize("root", ["", "/api/v1"])
def test_a_deleted_issue_is_gone_for_a_maintainer_too(sources, signed_in, root):
    mark_gone(make_item(1, title="A regretted remark").repository, [1], "deleted")
    response = signed_in.get(f"{root}/items/{HIP}/1")
    assert response.status_code == 410
    assert "was deleted" in response.text
    assert "regretted" not in response.text


def test_a_transferred_issue_points_to_a_home_that_the_reader_may_see(sources, client, maintainer):
    make_item(7, repo=SYCL)
    transfer(make_item(1), f"{SYCL}#7")
    transfer(make_item(2), "acme/unknown#8")
    assert f'href="/items/{SYCL}/7"' in client.get(f"/items/{HIP}/1").text
    assert "acme/unknown" not in client.get(f"/items/{HIP}/2").text
    client.force_login(maintainer)
    assert "/acme/unknown/issues/8" in client.get(f"/items/{HIP}/2").text


def test_no_other_item_shows_a_deleted_one(sources, signed_in, maintainer):
    before, deleted, after = make_item(1), make_item(2, title="A regretted remark"), make_item(3)
    make_item(4, kind="pull", body="Fixes #2")
    decide(maintainer, [deleted], Changes(duplicate_of=str(before)))
    decide(maintainer, [after], Changes(duplicate_of=str(deleted)))
    mark_gone(deleted.repository, [2], "deleted")
    for number in (1, 3, 4):
        assert "regretted" not in signed_in.get(f"/items/{HIP}/{number}").text
        item = signed_in.get(f"/api/v1/items/{HIP}/{number}").json()
        assert str(deleted) not in [*item["fixes"], *item["duplicates"], item["duplicate_of"]]


def test_backports_take_a_project_in_any_letter_case(sources, client):
    pull = make_item(1, repo=SYCL, kind="pull", state="merged", title="Mend a typo")
    MissingBackport.objects.create(item=pull, branch="sycl-2020", merged_at=NOW)
    assert "Mend a typo" in client.get("/backports?project=sycl").text
    assert client.get("/backports?project=hip").status_code == 200
    assert "They are HIP, OpenCL, SYCL." in client.get("/backports?project=cuda").text
