"""Builders for a working group's call."""

from tests.support import SYCL, make_item
from triage.records import Location
from triage.services.calls.outcomes import NewOutcome, record_outcome
from triage.services.calls.topics import add_topic

NAMES = Location(repo=SYCL, path="adoc/api.adoc", commit="a" * 40, section="API > Names", start_line=1, end_line=9)


def question(number, **fields):
    defaults = {"repo": SYCL, "category": "clarification", "places": [NAMES], "title": f"Kernel name rule {number}"}
    return make_item(number, **defaults | fields)


def topic_of(user, *items, title=""):
    return add_topic(user, "SYCL", items, title)[0]


def settle(user, topic, kind="agreed", only=None, **given):
    owner = {"owner": user.username} if kind == "agreed" else {}
    return record_outcome(user, topic, NewOutcome(kind=kind, **owner | given), only)
