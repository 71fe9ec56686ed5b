import pytest

from tests.support import OPENCL, make_item


def test_a_template_is_reworded_used_and_reset(writer, anyone):
    make_item(1, repo=OPENCL), make_item(2, repo=OPENCL, kind="pull", state="merged", body="Fixes #1")
    saved = writer.call("put", "/reply-templates/fixed", {"body": "See {fix}.", "action": "close"}).json()
    assert (saved["built_in"], saved["edited"]) == (True, True)
    draft = anyone.read(f"/items/{OPENCL}/1")["draft_reply"]
    assert draft == {"body": "See #2.", "action": "close", "close_reason": "completed"}
    assert [writer.call("delete", "/reply-templates/fixed").status_code for _ in range(2)] == [204, 404]
    assert anyone.read(f"/items/{OPENCL}/2")["draft_reply"] is None


def test_saved_replies_come_first_and_are_for_maintainers(writer, anyone):
    writer.call("put", "/reply-templates/Ask the vendor", {"body": "Please ask your vendor."})
    assert writer.read("/reply-templates")["items"][0]["name"] == "Ask the vendor"
    assert anyone.call("get", "/reply-templates").status_code == 401


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [("a", "{fixx}", "Did you mean {fix}"), ("a", " ", "needs some text"), ("a" * 61, "Hi", "60 characters")],
)
def test_a_bad_template_is_refused(writer, name, body, words):
    response = writer.call("put", f"/reply-templates/{name}", {"body": body})
    assert response.status_code == 422 and words in response.json()["error"]
