from tests.calls import question, settle, topic_of
from tests.support import SYCL
from triage.models import Repository
from triage.services.calls.proposals import propose_topics


def test_a_whole_call(writer, anyone, read_only):
    question(1), question(2), question(3, places=[], title="Flushing")
    propose_topics(SYCL)
    [proposal] = anyone.read("/agenda/SYCL/topics")["proposed"]
    topic = writer.call("post", "/agenda/SYCL/topics", {"items": proposal["items"]}).json()["topic"]["id"]
    other = writer.call("post", "/agenda/SYCL/topics", {"items": [f"{SYCL}#3"]}).json()["topic"]["id"]
    writer.call("patch", f"/topics/{other}", {"position": 1})
    assert [each["title"] for each in anyone.read("/agenda/SYCL/topics")["items"]] == ["Flushing", "Names"]
    merged = writer.call("post", f"/topics/{topic}/merge", {"topic": other}).json()
    assert len(merged["topic"]["items"]) == 3
    assert writer.call("post", "/topics/undo", {"batch": merged["batch"]}).json() == {"already_told": []}

    writer.call("post", f"/topics/{topic}/notes", {"text": "Größe matters"})
    agreed = {"kind": "agreed", "owner": "mira", "sentence": "Any type will do."}
    assert read_only.call("post", f"/topics/{topic}/outcome", agreed).status_code == 403
    outcome = writer.call("post", f"/topics/{topic}/outcome", agreed).json()
    assert writer.call("post", f"/topics/{topic}/outcome", {"kind": "no_change"}).status_code == 409
    assert writer.call("post", f"/topics/{other}/outcome", {"kind": "deferred"}).status_code == 422
    minutes = anyone.read(f"/calls/{writer.call('post', '/agenda/SYCL/calls').json()['id']}/minutes")
    assert "Any type will do." in minutes["markdown"] and minutes["unanswered"] == proposal["items"]
    assert "Any type will do." in writer.read(f"/items/{SYCL}/1")["draft_reply"]["body"]
    assert anyone.read(f"/items/{SYCL}/2/outcomes")["items"] == [outcome]

    def found(client, **query):
        return client.read("/agenda/SYCL/outcomes", **query)["count"]

    assert [found(anyone, q=words) for words in ("TYPE #2", "type #3", "Größe")] == [1, 0, 0]
    assert (found(writer, q="Größe"), found(anyone, open=True)) == (1, 1)
    writer.call("patch", f"/outcomes/{outcome['id']}", {"done": True})
    assert (found(anyone, open=True), anyone.call("get", f"/topics/{topic}/notes").status_code) == (0, 401)


def test_a_stranger_sees_nothing_of_a_topic_with_a_private_item(anyone, maintainer, client):
    topic = topic_of(maintainer, question(1), question(2, repo="intel/llvm"), title="Canary")
    settle(maintainer, topic, sentence="Canary")
    Repository.objects.filter(source_name="intel/llvm").update(private=True)
    routes = [
        "/agenda/SYCL/topics",
        "/agenda/SYCL/outcomes",
        "/agenda/SYCL",
        f"/items/{SYCL}/1",
        f"/items/{SYCL}/1/outcomes",
    ]
    pages = ["/agenda/SYCL", "/minutes/SYCL", "/minutes/SYCL?running", f"/items/{SYCL}/1", f"/map/{SYCL}/adoc/api.adoc"]
    assert "Canary" not in str([*map(anyone.read, routes), *(client.get(page).text for page in pages)])
    client.force_login(maintainer)
    assert all("Canary" in client.get(page).text for page in pages)
