"""A reply is posted exactly once, whenever the processes that post it are killed."""

import threading

import pytest
import requests

from tests.servers import until
from tests.standin import Fault
from tests.system.product import GUIDE

pytestmark = pytest.mark.slow
SOURCES = f'[[source]]\nrepo = "{GUIDE}"\nproject = "Acme"\nwrite_back = {{ mode = "on", replies = true }}\n'


@pytest.fixture
def replies(site, hub):
    """Start the product with four open issues. Return a function that closes them, and one that reads the states."""
    hub.repo(GUIDE).threads.clear()
    for number in range(1, 5):
        hub.upsert(GUIDE, number)
    (site.folder / "sources.toml").write_text(SOURCES)
    site.bearer = {"Authorization": f"Bearer {site.token()}"}
    site.up()
    until(lambda: len(site.items()) == 4)
    paths = [f"/api/v1/items/{GUIDE}/{number}/replies" for number in range(1, 5)]

    def send():
        for path in paths:
            sent = requests.post(site.url + path, json={"body": "Done.", "action": "close"}, headers=site.bearer)
            assert sent.status_code == 202, sent.text

    def states():
        return [site.get(path, headers=site.bearer).json()["items"][0]["state"] for path in paths]

    return send, states


def outcomes(hub):
    return [(len(thread["comments"]), thread["state"]) for thread in hub.repo(GUIDE).threads.values()]


def test_killed_before_and_after_each_kind_of_request_has_taken_effect(site, hub, replies, monkeypatch):
    send, states = replies
    answer, killed = hub.answer, threading.Semaphore(0)
    kills = [("POST", True), ("PATCH", True), ("POST", False)]  # the verb, and whether GitHub carries it out

    def answer_or_kill(verb, path, *rest):
        if not kills or verb != kills[0][0] or path == "/graphql":
            return answer(verb, path, *rest)
        result = answer(verb, path, *rest) if kills.pop(0)[1] else (502, b"", {}, "drop")
        site.kill(site.processes.pop())
        killed.release()
        return result

    monkeypatch.setattr(hub, "answer", answer_or_kill)
    send()
    for _ in range(3):
        assert killed.acquire(timeout=120)
        until(lambda: not site.listening)
        site.sql("UPDATE triage_job SET leased_until = NULL")  # as 20 seconds would
        site.spawn(*site.program, "up", "--port", str(site.port))  # it may be killed before it has greeted
    until(lambda: site.listening)
    until(lambda: states() == ["posted"] * 4)
    assert outcomes(hub) == [(1, "closed")] * 4


def test_two_workers_through_lost_answers_and_gateway_errors(site, hub, replies):
    send, states = replies
    hub.faults = [
        Fault("drop", verb="POST", path="/1/comments"),
        Fault("502", verb="POST", path="/2/comments", applied=True),
        Fault("502", verb="POST", path="/3/comments"),
        Fault("truncate", verb="PATCH", path="/4"),
    ]
    site.spawn("sh", "-c", f"sleep 600 | {site.program[0]} -m workers.embedded")
    send()
    until(lambda: states() == ["posted"] * 4)
    assert outcomes(hub) == [(1, "closed")] * 4
    assert (hub.struck["drop"], hub.struck["502"], hub.struck["truncate"]) == (1, 2, 1)
