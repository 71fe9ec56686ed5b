import pytest
from django.test import Client

from triage.models import Item
from triage.models.maintainers import MaintainerCorrection
from triage.models.sources import SourceFindings, all_sources
from triage.models.tokens import Token
from triage.services import jobs
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.database.setup import register_sources
from triage.services.sources.maintainers import correct
from triage.sources import Source, Sources

ASKS = {"author": "Quiet-Member", "association": "CONTRIBUTOR", "body": "Could you tell us which version you use?"}
PERSON = "/api/v1/maintainers/ACME/quiet-member"


@pytest.fixture
def statuses(work, github, settings):
    """A private member has asked the reporter a question in each of three sources. Sync, and give their statuses."""
    names = ("acme/docs", "acme/tracker", "other/docs")
    settings.FILE_SOURCES = Sources(*(Source(repo=name, project="Acme") for name in names))
    register_sources()
    for name in names:
        github.upsert(name, 1, comments=[ASKS], created_at="2026-01-01T00:00:00Z")

    def statuses():
        jobs.request_sync(names)
        assert work() == {}
        return [Item.objects.find(name, 1).status for name in names]

    return statuses


@pytest.fixture
def merged(statuses, github):
    assert statuses() == ["needs_triage"] * 3
    github.upsert("acme/docs", 2, kind="pull", state="merged", merged_by="Quiet-Member")
    github.upsert("acme/docs", 3, kind="pull", state="merged", merged_by="mergify[bot]", association="MEMBER")


def api_of(user):
    return Client(headers={"Authorization": f"Bearer {Token.objects.issue(user, 'tests')}"})


def test_whoever_has_merged_is_a_maintainer_in_all_sources_of_that_owner(statuses, merged, maintainer):
    before = all_sources()["acme/docs"]
    assert statuses() == ["needs_info", "needs_info", "needs_triage"]
    listed = api_of(maintainer).get("/api/v1/maintainers").json()["items"]
    assert {person["login"]: person["reasons"] for person in listed} == {
        "quiet-member": ["Merged acme/docs#2"],
        "reporter": ["Shown as a member in acme/docs#3"],
    }
    assert all_sources()["acme/docs"] == before  # or its docs would be indexed and its items analysed again


def test_an_admin_takes_somebody_out_and_undoes_it(statuses, merged, admin, client):
    client.force_login(admin)
    client.post("/sources/maintainers/correct", {"owner": "acme", "login": "@Quiet-Member", "counts": "no"})
    assert statuses() == ["needs_triage"] * 3
    assert "Taken out by ada" in client.get("/sources/maintainers").text
    assert api_of(admin).delete(PERSON).status_code == 204
    assert statuses()[0] == "needs_info"


def test_an_admin_adds_somebody_and_nobody_else_may(statuses, admin, maintainer, client):
    assert api_of(maintainer).put(PERSON, {"counts": True}, "application/json").status_code == 403
    assert (client.get("/api/v1/maintainers").status_code, client.get("/sources/maintainers").status_code) == (401, 302)
    assert api_of(admin).put(PERSON, {"counts": True}, "application/json").status_code == 204
    assert statuses() == ["needs_info", "needs_info", "needs_triage"]


@pytest.mark.parametrize("path", ["nobody/mira", "acme/two words", "acme/renovate[bot]"])
def test_a_correction_needs_an_owner_of_sources_and_a_person(statuses, admin, path):
    assert api_of(admin).put(f"/api/v1/maintainers/{path}", {"counts": True}, "application/json").status_code == 422


def test_a_backup_brings_corrections_and_later_ones_stand(statuses, admin):
    correct("acme", "quiet-member", True, admin)
    lines = backup().decode().splitlines()
    MaintainerCorrection.objects.all().delete()
    SourceFindings.objects.all().delete()
    restore(lines, {})
    assert statuses()[0] == "needs_info"
    correct("acme", "quiet-member", None, admin)
    restore(lines, {})
    assert statuses()[0] == "needs_triage"
