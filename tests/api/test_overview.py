import pytest

from tests.support import HIP
from tests.web.reading import MEMORY, fill, job, synced
from triage.models import Job


@pytest.fixture
def filled(sources, maintainer):
    fill(maintainer)


def figures(answer):
    if isinstance(answer, dict) and "count" in answer:
        return {(answer["items"], answer["count"])}
    parts = answer.values() if isinstance(answer, dict) else answer if isinstance(answer, list) else []
    return set().union(*map(figures, parts))


@pytest.mark.parametrize(
    ("route", "query"),
    [
        ("/stats", {}),
        ("/stats/trends", {"project": "hip"}),
        ("/map", {"repo": HIP, "path": "docs/"}),
        ("/map", {"repo": HIP, "path": MEMORY}),
        ("/map/hottest", {}),
    ],
)
def test_every_figure_is_the_count_of_its_list(writer, filled, route, query):
    given = figures(writer.read(route, **query))
    assert any(count for _, count in given)
    assert {(url, writer.get(url).json()["count"]) for url, _ in given} == given


def test_a_token_adds_what_is_mine(anyone, read_only, filled):
    assert read_only.read("/stats")["projects"]["HIP"]["tasks"]["mine"]["new"]["count"] == 1
    assert "mine" not in anyone.read("/stats")["all"]["tasks"]


def test_the_tree_leads_to_a_file_its_sections_and_its_items(anyone, filled):
    found = anyone.read("/map", repo=HIP)
    while found["folder"]:
        found = anyone.read("/map", repo=HIP, path=found["entries"][0]["path"])
    assert found["path"] == MEMORY
    assert (found["sections"][1]["section"], found["sections"][1]["lines"]) == ("Memory > Pinned", [[11, 20]])
    assert {item["number"] for item in anyone.get(found["items"]["items"]).json()["items"]} == {1, 2, 6, 10}


def test_unknown_names_are_refused(anyone):
    assert anyone.call("get", "/map", repo=HIP, path="nothing").status_code == 404
    assert anyone.call("get", "/map", repo="some/other").status_code == 422
    assert anyone.call("get", "/stats/trends", project="Vulkan").status_code == 422


def test_sources_come_with_their_health(anyone):
    synced(hours=3)
    job("mirror", error="git cannot reach the host.")
    hip = anyone.read("/sources")["sources"][0]
    assert (hip["repo"], hip["state"], hip["out_of_date"], hip["mirror"]) == (HIP, "out_of_date", True, "missing")
    assert hip["faults"] == [{"job": "mirror", "error": "git cannot reach the host.", "retry_at": None}]


def test_a_sync_takes_a_writing_token(read_only, writer):
    assert read_only.call("post", "/sources/sync").status_code == 403
    assert not Job.objects.exists()
    assert writer.call("post", "/sources/sync", repo=HIP).status_code == 200
    assert {job.name for job in Job.objects.filter(key=HIP).exclude(due_at=None)} == {"collect", "mirror"}
