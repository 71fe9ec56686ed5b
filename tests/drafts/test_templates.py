import re

import pytest

from triage.drafts.reply import Draft
from triage.drafts.templates import BUILT_IN, PLACEHOLDERS, DraftTemplate, check_placeholders


def fill(body, **values):
    return DraftTemplate("name", "Title", Draft(body)).fill(values).body


def test_a_sentence_without_its_value_is_left_out_and_so_is_an_empty_paragraph():
    body = "Thanks, {reporter}. See {fix}, e.g. the top. It is in {release}.\n\n> {question}\n\nBye."
    assert fill(body, fix="#2") == "See #2, e.g. the top.\n\nBye."


def test_values_and_code_are_not_filled_in():
    assert fill("Use `{fix}` for {fix_title}.", fix="#2", fix_title="{fix}") == "Use `{fix}` for {fix}."


def test_a_mistyped_placeholder_is_refused_with_the_right_one():
    with pytest.raises(ValueError, match=r"Did you mean \{reporter\}"):
        check_placeholders("Thanks, {Reportr}.")


@pytest.mark.parametrize("wording", BUILT_IN.values(), ids=BUILT_IN)
def test_a_built_in_template_says_something_without_any_value_and_has_no_closing_keyword(wording):
    check_placeholders(wording.draft.body)
    assert wording.fill({wording.needs: "x"}).body
    whole = wording.fill(dict.fromkeys(PLACEHOLDERS, "#1")).body
    assert not re.search(r"(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? #", whole)
