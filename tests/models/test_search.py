import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import OPENCL, days_ago, make_item, post
from triage.queries.filters import ItemFilter
from triage.records import Ref
from triage.tokenizer import tokens, words


def found(query):
    return sorted(ItemFilter(q=query).items().values_list("number", flat=True))


@pytest.fixture
def items(sources):
    make_item(1, title="When does sycl::queue::wait return?")
    make_item(2, title="A queue may wait", body="It gives `CL_INVALID_VALUE` in Größe.")
    make_item(1245, repo=OPENCL, title="hipMemcpyAsync", comments=(post("ana", "An invalid value, like #2."),))


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("sycl::queue::wait", [1]),
        ("queue::wait", [1]),
        ("queue wait", [1, 2]),
        ("CL_INVALID_VALUE", [2]),
        ("cl_invalid", [2]),
        ("invalid VALUE", [2, 1245]),
        ("memcpy", [1245]),
        ("GRÖSSE", [2]),
        ("#1245", [1245]),
        ("#2", [2]),
        ("khronosgroup/opencl-docs#1245", [1245]),
        ("ROCm/hip#1245", []),
        ("nobody/nothing#1", []),
        ("https://example.org/ROCm/hip/issues/2#issuecomment-1", [2]),
        ("queue\" OR 'x' & !(*", []),
        ("NOT", []),
        ("__ \0", []),
        ("?!", []),
    ],
)
def test_search(items, query, numbers):
    assert found(query) == numbers


def test_an_edit_replaces_the_indexed_text(items):
    make_item(1, title="Something else", updated_at=days_ago(1))
    assert (found("sycl"), found("something")) == ([], [1])


def test_a_thread_with_more_words_than_the_index_holds_is_still_found(sources):
    make_item(1, title="needle", body=" ".join(f"{'é' * 80}{number}" for number in range(8000)))
    assert found("needle") == [1]


@given(st.text() | st.text("abAB_: 1"))
def test_every_word_of_a_text_is_one_of_its_tokens(text):
    assert {word.casefold() for word in words(text)} <= set(tokens(text))


@given(st.from_regex(r"[A-Za-z][\w-]{0,9}/[\w.-]{1,9}", fullmatch=True), st.integers(1, 10**9 - 1))
def test_a_reference_reads_back_in_each_of_its_forms(repo, number):
    forms = [f"{repo}#{number}", f" #{number} ", f"https://example.org/{repo}/pull/{number}/files"]
    assert {Ref.parse(form, home=repo) for form in forms} == {Ref(repo, number)}


def test_a_time_may_have_any_offset(items):
    assert ItemFilter(opened_before="2999-01-01T00:00:00-23:00").items().count() == 3
