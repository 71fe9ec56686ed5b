from tests.support import HIP, OPENCL, make_item
from triage.models import Section, User
from triage.models.tokens import Token


def test_counts_are_those_of_the_lists(anyone):
    make_item(1), make_item(2, kind="pull"), make_item(3, repo=OPENCL), make_item(4, category=None)
    found = anyone.read("/counts", project="HIP")
    assert found["count"] == anyone.read("/items", project="HIP")["count"] == 3
    assert found["counts"]["project"] == {"HIP": 3, "OpenCL": 1}
    assert found["counts"]["category"] == {"syntax_error": 2, "none": 1}


def test_a_section_that_is_found_can_be_chosen_as_it_is(writer):
    make_item(1)
    for heading in ("Memory > Pinned memory", "Streams"):
        Section.objects.create(repo=HIP, commit="a" * 40, path="docs/a.rst", heading=heading, start_line=3, end_line=9)

    (section,) = writer.read("/sections", q="pinned")["items"]

    (place,) = writer.call("patch", "/items/ROCm/hip/1", {"add_place": section}).json()["places"]
    assert section.items() <= place.items()


def test_a_saved_view_is_its_owners_alone(writer, api_for):
    other = api_for(Token.objects.issue(User.objects.create_user("noor"), "tests"))
    view = writer.call("post", "/views", {"name": "Pulls", "query": "project=hip&kind=pull"}).json()

    assert writer.read("/views")["items"] == [{"id": view["id"], "name": "Pulls", "query": "project=HIP&kind=pull"}]
    assert other.read("/views")["items"] == []
    assert other.call("delete", f"/views/{view['id']}").status_code == 404
    assert writer.call("delete", f"/views/{view['id']}").status_code == 204
    assert "CUDA" in writer.call("post", "/views", {"name": "Bad", "query": "project=CUDA"}).json()["error"]
