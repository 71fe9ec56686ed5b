from datetime import timedelta

import pytest

from tests.services.github.conftest import DOCS, site  # noqa: F401
from triage.queries.blockers import blocked_items

TESTS = "acme/tests"
BLOCKERS = {"conformance_test": {"labels": "needs-cts", "repos": TESTS}, "ratification": {"labels": "ratify"}}


@pytest.fixture
def follow(site, monkeypatch):  # noqa: F811
    monkeypatch.setattr("triage.services.calls.blockers.CHECK_EVERY", timedelta(0))
    site.configure({"repo": DOCS, "blockers": BLOCKERS})

    def follow():
        site.run(), site.run("blockers")
        assert not site.job("blockers").error
        return {
            each.item.number: ([one.state for one in each.blockers], bool(each.landed_at))
            for each in blocked_items("Acme")
        }

    return follow


def test_a_linked_test_is_followed_until_it_lands(follow, github):
    for number in (1, 2, 3):
        github.upsert(DOCS, number, body=f"Waiting for {TESTS}#{number}", labels=["needs-cts"] * (number == 1))
    for number in (1, 2):
        github.upsert(TESTS, number, kind="pull")
    assert follow() == {1: (["waiting", "waiting"], False), 2: (["waiting"], False), 3: (["unknown"], False)}
    github.upsert(TESTS, 1, state="merged")
    github.upsert(TESTS, 2, state="closed")
    assert follow() == {1: (["landed", "waiting"], True), 2: (["abandoned"], False), 3: (["unknown"], False)}


def test_a_label_has_landed_when_it_is_taken_off(follow, github):
    for labels, expected in (
        (["Ratify"], (["waiting"], False)),
        ([], (["landed"], True)),
        (["Ratify"], (["waiting"], False)),
    ):
        github.upsert(DOCS, 1, labels=labels)
        assert follow() == {1: expected}
    github.upsert(DOCS, 1, state="closed")
    assert follow() == {}
