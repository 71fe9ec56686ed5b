import pytest

from tests.support import HIP, OPENCL, fresh, make_item
from triage.models import Item, Repository
from triage.models.visibility import Reader, find_project, find_repository, reading_as, visible_sources
from triage.queries.redaction import WITHHELD_REASON, redact
from triage.services.items.store import mark_gone

pytestmark = pytest.mark.usefixtures("sources")


@pytest.mark.parametrize("private", [True, None])
def test_a_repository_that_is_not_known_to_be_public_is_for_those_who_signed_in(private):
    public, secret = make_item(1), make_item(2, repo=OPENCL)
    Repository.objects.filter(source_name=OPENCL).update(private=private)
    with reading_as(Reader(signed_in=False)):
        assert list(Item.objects.all()) == [public]
        assert OPENCL not in visible_sources()
        with pytest.raises(ValueError, match=r"They are HIP, SYCL\.$"):
            find_project("OpenCL")
        with pytest.raises(ValueError, match="is not a source"):
            find_repository(OPENCL)
    assert set(Item.objects.all()) == {public, secret}


def test_names_are_found_in_any_letter_case():
    assert find_project(" hip ") == "HIP"
    assert find_repository("rocm-developer-tools/hip").source_name == HIP


def test_a_public_issue_does_not_name_its_private_fix():
    issue = make_item(1)
    make_item(2, repo=OPENCL, kind="pull", body=f"Fixes {HIP}#1")
    Repository.objects.filter(source_name=OPENCL).update(private=True)
    assert redact([fresh(issue)])[0].fixed_by == [f"{OPENCL}#2"]
    with reading_as(Reader(signed_in=False)):
        [shown] = redact([fresh(issue)])
    assert (shown.fixed_by, shown.status_reason) == ([], WITHHELD_REASON)


def test_a_pull_request_does_not_name_a_deleted_issue():
    issue, pull = make_item(1), make_item(2, kind="pull", body="Fixes #1, fixes #3")
    mark_gone(issue.repository, [1], "deleted")
    assert redact([fresh(pull)])[0].fixes == [f"{HIP}#3"]
