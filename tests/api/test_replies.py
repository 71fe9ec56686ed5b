import pytest

from tests.support import HIP, NOW, make_item, post, store, thread
from triage.models.replies import Reply
from triage.services.items.store import mark_gone
from triage.sources import Source, Sources

ITEM = f"/items/{HIP}/1"
CLOSING = {"body": "Fixed.\r\n", "action": "close"}


@pytest.fixture
def opt_in(sources, settings):
    def opt_in(token="any", **write_back):
        settings.GITHUB_TOKEN = token
        settings.FILE_SOURCES = Sources(Source(repo=HIP, project="HIP", write_back=write_back))

    opt_in(mode="on", replies=True)
    make_item(1), make_item(2)
    return opt_in


def test_a_reply_is_sent_listed_and_cancelled(opt_in, writer, anyone):
    response = writer.call("post", f"{ITEM}/replies", CLOSING)
    sent = response.json()
    assert response.status_code == 202
    assert sent | {"body": "Fixed.", "state": "waiting", "close_reason": "completed", "url": None} == sent
    assert sent["signature"] == "Sent on behalf of @mira-gh."
    assert writer.read(f"{ITEM}/replies")["items"] == writer.read("/replies", state="waiting")["items"] == [sent]
    assert anyone.read(f"{ITEM}/replies")["items"] == [] and anyone.call("get", "/replies").status_code == 401
    assert writer.call("delete", f"/items/{HIP}/2/replies/{sent['id']}").status_code == 404
    assert writer.call("delete", f"{ITEM}/replies/{sent['id']}").json()["state"] == "cancelled"


def test_only_a_maintainer_reads_the_replies_to_a_deleted_issue(opt_in, writer, anyone):
    writer.call("post", f"{ITEM}/replies", CLOSING)
    Reply.objects.update(state="posted")
    assert anyone.read(f"{ITEM}/replies")["count"] == 1
    mark_gone(Reply.objects.get().item.repository, [1], "deleted")
    assert anyone.call("get", f"{ITEM}/replies").status_code == 410
    assert writer.read(f"{ITEM}/replies")["count"] == 1


def test_what_has_been_posted_cannot_be_cancelled(opt_in, writer):
    sent = writer.call("post", f"{ITEM}/replies", CLOSING).json()
    Reply.objects.update(state="posted", url="https://example.org/1")
    assert writer.call("delete", f"{ITEM}/replies/{sent['id']}").status_code == 409


@pytest.mark.parametrize(
    "config", [{"mode": "on"}, {"mode": "dry_run"}, {"replies": True}, {"mode": "on", "replies": True, "token": ""}]
)
def test_without_the_opt_in_or_a_token_it_is_forbidden(opt_in, writer, config):
    opt_in(**config)
    assert writer.call("post", f"{ITEM}/replies", CLOSING).status_code == 403
    assert not Reply.objects.exists()


def test_only_a_writing_token_sends(opt_in, anyone, read_only):
    assert [api.call("post", f"{ITEM}/replies", CLOSING).status_code for api in (anyone, read_only)] == [401, 403]


def test_a_comment_since_seen_is_a_conflict_and_a_label_is_none(opt_in, writer):
    seen = {"seen": writer.read(ITEM)["updated_at"]}
    store(thread(1, updated_at=NOW, comments=(post("sam", "Not fixed."),)))
    store(thread(2, updated_at=NOW, labels=("typo",)))
    refused = writer.call("post", f"{ITEM}/replies", CLOSING | seen)
    assert (refused.status_code, refused.json()["error"]) == (409, "ROCm/hip#1: @sam commented since you looked.")
    assert writer.call("post", f"/items/{HIP}/2/replies", CLOSING | seen).status_code == 202
    assert writer.call("post", f"{ITEM}/replies", CLOSING).status_code == 202


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"body": " \n"}, "is empty"),
        ({"body": "x" * 65_000}, "at most 60000"),
        ({"body": "```\nnever closed"}, "never closed"),
        ({"body": "<!-- hides the signature"}, "never closed"),
        ({"body": "Hello", "action": "merge"}, "action"),
        ({"body": "Hello", "close_reason": "completed"}, "needs the action close"),
    ],
)
def test_bad_replies_are_refused_with_the_cause(opt_in, writer, reply, words):
    response = writer.call("post", f"{ITEM}/replies", reply)
    assert response.status_code == 422 and words in response.json()["error"]


def test_many_are_sent_together_or_not_at_all(opt_in, writer):
    replies = [CLOSING | {"item": f"{HIP}#{number}"} for number in (1, 2)]
    assert writer.call("post", "/replies", {"replies": [*replies, {"item": f"{HIP}#2", "body": ""}]}).status_code == 422
    assert not Reply.objects.exists()
    sent = writer.call("post", "/replies", {"replies": replies}).json()["items"]
    assert len(sent) == 2 and len({reply["batch"] for reply in sent}) == 1
