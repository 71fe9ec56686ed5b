import pytest

from triage.services.items.decision_fields import FIELDS, describe

PLACE = {"path": "docs/a.rst", "section": "Math > Limits", "start_line": 10, "end_line": 50}


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_that_can_be_withdrawn_has_words_for_that(name):
    assert FIELDS[name].cumulative or describe(name, None)


def test_two_passages_of_one_section_are_told_apart():
    assert describe("add_place", PLACE) == "chose the place “Limits”, lines 10–50"
    assert describe("remove_place", {"path": "docs/a.rst"}) == "removed the place “docs/a.rst”"
