import time

import pytest

from tests.support import make_item
from triage.api import items, limits

ITEM = "/items/ROCm/hip/1"


def refused(response, status):
    assert (response.status_code, set(response.json())) == (status, {"error", "fields"})
    return response.json()


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"category": "typo"}, "'semantic_error'"),
        ({"status": "fixed,merged"}, "'needs_triage'"),
        ({"project": "CUDA"}, "They are HIP, OpenCL, SYCL"),
        ({"repo": "no/such"}, "no/such is not a source"),
        ({"state": ["open", "closed"]}, "only once"),
        ({"catgory": "clarification"}, "It takes analysis, assignee, category"),
        ({"limit": 101}, "100"),
        ({"limit": 0}, "1"),
        ({"cursor": "garbage"}, "should match"),
        ({"changed_since": "yesterday"}, "such as 2026-01-31"),
        ({"changed_since": "2026-01-31T09:00:00 01:00"}, "%2B"),
        ({"changed_since": "20260131"}, "such as 2026-01-31"),
        ({"opened_since": "2026"}, "such as 2026-01-31"),
        ({"q": "x" * 501}, "500"),
    ],
)
def test_a_bad_parameter_is_named_with_what_it_takes(anyone, query, words):
    ((name, fault),) = refused(anyone.call("get", "/items", **query), 422)["fields"].items()
    assert name in query
    assert words in fault


@pytest.mark.parametrize("route", ["/nothing", "/items/", "/items/ROCm/hip/404", "/items/no/such/1"])
@pytest.mark.parametrize("method", ["get", "patch"])
def test_what_is_not_there_is_a_404(writer, method, route):
    writer.handler.enforce_csrf_checks = True
    refused(writer.call(method, route, {"priority": "low"}), 404)


def test_a_wrong_method_is_told_the_right_ones(writer):
    response = writer.call("delete", ITEM)
    refused(response, 405)
    assert response["Allow"] == "GET, PATCH"


@pytest.mark.parametrize("body", [b"{", b"\xff", b"[" * 100_000, b'{"note": NaN}', b'{"note": "\\ud800"}'], ids=len)
def test_a_body_that_is_not_json_is_a_400(writer, body):
    make_item(1)
    assert "not JSON" in refused(writer.call("patch", ITEM, body), 400)["error"]


def test_a_bom_and_a_nul_do_no_harm(writer):
    make_item(1)
    assert writer.call("patch", ITEM, b'\xef\xbb\xbf{"note": "a\\u0000b"}\r\n').json()["notes"][0]["text"] == "ab"
    assert writer.numbers(q="\0", path="\0", assignee="\0") == [1]


def test_a_body_past_the_limit_is_a_413(writer):
    assert "2,000,000" in refused(writer.call("patch", ITEM, b" " * (limits.MAX_BODY_BYTES + 1)), 413)["error"]


def test_past_the_rate_a_caller_waits_and_others_do_not(anyone, writer, monkeypatch):
    monkeypatch.setattr(limits.REQUESTS, "limit", 2)
    assert anyone.numbers() == anyone.numbers() == []

    response = anyone.call("get", "/items")
    refused(response, 429)
    assert writer.numbers() == []

    later = time.time() + int(response["Retry-After"])
    monkeypatch.setattr(time, "time", lambda: later)
    assert anyone.numbers() == []


def test_a_crash_keeps_the_shape_and_its_details_for_the_log(anyone, monkeypatch, caplog):
    monkeypatch.setattr(items, "listed", lambda rows: {}["private detail"])
    assert "private detail" not in refused(anyone.call("get", "/items"), 500)["error"]
    assert "private detail" in caplog.text
