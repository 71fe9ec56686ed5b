import pytest

from tests.support import HIP
from triage.api import limits
from triage.models import Item

REPORT = {"repo": HIP, "kind": "issue", "title": "Typo in the docs", "body": "docs/faq.rst spells 'the' as 'teh'."}


def test_text_is_analysed_without_a_token_a_mirror_or_a_trace(anyone, data_dir):
    verdict = anyone.call("post", "/analyze", REPORT).json()
    assert verdict["category"] == "syntax_error"
    assert verdict["reasons"]
    assert verdict["places_note"] is None
    assert not Item.objects.exists()
    assert not list(data_dir.glob("mirrors/**/HEAD"))


def test_a_report_that_points_nowhere_is_told_so(anyone):
    verdict = anyone.call("post", "/analyze", REPORT | {"body": "Somewhere."}).json()
    assert (verdict["places"], verdict["places_note"]) == ([], "No passage found.")


@pytest.mark.parametrize("fault", [{"repo": "no/such"}, {"kind": "discussion"}, {"body": "x" * 262_145}])
def test_a_bad_key_is_named(read_only, fault):
    assert list(read_only.call("post", "/analyze", REPORT | fault).json()["fields"]) == list(fault)


def test_its_rate_is_its_own_and_higher_with_a_token(anyone, read_only, monkeypatch):
    monkeypatch.setattr(limits.ANONYMOUS_ANALYSES, "limit", 1)
    assert [anyone.call("post", "/analyze", REPORT).status_code for _ in range(2)] == [200, 429]
    assert [read_only.call("post", "/analyze", REPORT).status_code for _ in range(2)] == [200, 200]
    assert anyone.numbers() == []
