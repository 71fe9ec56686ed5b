import pytest
from django.db.models import Q

from tests.support import HIP, make_item
from triage.models import Item
from triage.queries.filters import ItemFilter
from triage.queries.named_items import named_items

OPENCL = "KhronosGroup/OpenCL-Docs"
FORMS = [
    "OpenCL-Docs#7",
    " opencl-docs#7. ",
    "(KhronosGroup/OpenCL-Docs#7)",
    "https://github.com/KhronosGroup/OpenCL-Docs/issues/7#issuecomment-1",
    "github.com/KhronosGroup/OpenCL-Docs/pull/7/files",
    "<https://triage.example.org/items/KhronosGroup/OpenCL-Docs/7>",
    "[KhronosGroup/OpenCL-Docs#7](https://github.com/KhronosGroup/OpenCL-Docs/issues/7)",
    "/items/KhronosGroup/OpenCL-Docs/7",
]


@pytest.fixture
def twins(sources):
    return make_item(7), make_item(7, repo=OPENCL)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_names_the_item_in_a_search_a_decision_and_the_api(twins, signed_in, name):
    assert list(ItemFilter(q=name).items()) == named_items([name], Item.objects.all()) == [twins[1]]
    signed_in.post("/decide", {"item": f"{twins[0].id}:", "decision": "duplicate_of", "duplicate_of": name})
    assert Item.objects.get(id=twins[0].id).duplicate_of == twins[1]


def test_a_bare_number_is_searched_for_as_a_name_and_as_a_word(twins):
    worded = make_item(8, body="It returns 7")
    assert set(ItemFilter(q="7").items()) == {*twins, worded}
    assert set(ItemFilter(q="#7").items()) == set(twins)


@pytest.mark.parametrize(
    ("name", "home", "words"),
    [
        ("#7", None, "#7 needs its OWNER/NAME"),
        ("#7", Q(active=True), f"#7 could be .*{HIP}#7.* Give the whole name"),
        ("other#7", Q(active=True), "other#7 is not among the collected items"),
        ("seven", None, "“seven” does not name an item"),
    ],
)
def test_a_name_that_means_none_or_several_says_so(twins, name, home, words):
    with pytest.raises(ValueError, match=words):
        named_items([name], Item.objects.all(), home)
