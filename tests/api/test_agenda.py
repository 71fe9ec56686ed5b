from tests.support import OPENCL, make_item, post


def test_the_agenda_has_its_parts_and_markdown(anyone):
    make_item(1, repo=OPENCL, labels=("agenda",), comments=(post("ana", "Discussed on the call: wait."),))
    found = anyone.read("/agenda/opencl")
    [entry] = found["for_discussion"]["entries"]
    assert (entry["item"]["number"], entry["resolution"]["author"], entry["change"]) == (1, "ana", "Opened")
    assert (found["project"], found["last_call"], found["changed"]["count"]) == ("OpenCL", None, 0)
    assert "## For discussion (1)" in found["markdown"]


def test_an_unknown_project_is_named(anyone):
    response = anyone.call("get", "/agenda/CUDA")
    assert response.status_code == 422 and "CUDA is not a project" in response.text


def test_a_call_is_held_listed_and_taken_back(writer, read_only):
    assert read_only.call("post", "/agenda/SYCL/calls").status_code == 403
    call = writer.call("post", "/agenda/SYCL/calls").json()
    assert writer.read("/agenda/SYCL")["last_call"] == call
    assert writer.call("post", f"/calls/{call['id']}/undo").json()["undone_at"]
    assert writer.read("/agenda/SYCL")["last_call"] is None
    assert [listed["user"] for listed in writer.read("/agenda/SYCL/calls")["items"]] == ["mira"]
    assert writer.call("post", f"/calls/{call['id']}/undo").status_code == 422
    assert writer.call("post", "/calls/999/undo").status_code == 404
