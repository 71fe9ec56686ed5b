import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.classify.statements import find_statements, find_verdicts
from triage.vocabulary import Category


def names(sentence):
    return {name for _, name in find_statements(sentence)}


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("The table says 4, but drivers report 8.", "says_but"),
        ("It should be `size_t`.", "should_be_other"),
        ("The text doesn't mention null.", "not_said"),
        ("Let's add a flag.", "proposes"),
        ("I'd like a shorter form.", "wishes"),
        ("The typedef lacks a `;`", "lacks_mark"),
        ("IT'S THE OTHER WAY ROUND", "reversed"),
    ],
)
def test_a_statement_is_found(sentence, name):
    assert name in names(sentence)


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("The table says 4, but doesn't say of what.", "says_but"),
        ("Is the table wrong, or is my reading wrong?", "is_wrong"),
        ("The address is aligned.", "proposes"),
        ('It ends with "is not specified".', "not_said"),
    ],
)
def test_a_lookalike_is_not(sentence, name):
    assert name not in names(sentence)


@pytest.mark.parametrize(
    ("sentence", "verdicts"),
    [
        ("Yes, that's just a typo.", [Category.SYNTAX_ERROR]),
        ("This looks like a spec bug.", [Category.SEMANTIC_ERROR]),
        ("We should clarify it.", [Category.CLARIFICATION]),
        ("That would need a new extension.", [Category.NEW_CONTENT]),
        ("It isn't a typo, and it is not ambiguous.", []),
        ("Let me check whether the table is wrong.", []),
    ],
)
def test_verdicts(sentence, verdicts):
    assert find_verdicts(sentence) == verdicts


@given(
    st.lists(
        st.sampled_from(["the", "spec", "says", "but", "not", "is", "wrong", "should", "add", "we", ",", "?", "a"])
    ).map(" ".join)
)
def test_letter_case_and_spacing_change_nothing(sentence):
    assert find_statements(sentence.upper().replace(" ", "  ")) == find_statements(sentence)
