import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.patch.corrections import corrections_in

MODES = "Three modes are referred as the plain ones"


@pytest.mark.parametrize(
    "text",
    [
        "`qeue_size` should be `queue_size`.",
        'The guide has "qeue_size", which should probably\r\nread “queue_size”.',
        "qeue_size should be queue_size",
        "`qeue_size` in the second table should be `queue_size`",
        "Typo: qeue_size -> queue_size",
        "s/qeue_size/queue_size/",
        "Please replace 'qeue_size' with 'queue_size'.",
        "It says `qeue_size` instead of `queue_size`.",
        "It should say `queue_size`, not `qeue_size`.",
        "`queue_size` is misspelled as `qeue_size`.",
        "Shouldn't `qeue_size` be `queue_size`?",
        "The page gives `qeue_size` for `make_pipe`. It should be `queue_size`.",
        "> qeue_size\n\nThis should be:\n\n> queue_size",
        "qeue_size has to be read queue_size",
        "s/qeue_size/queue_size",
        "`qeue_size`→`queue_size`",
        "Instead of `qeue_size`, we think it should be `queue_size`.",
        "`qeue_size` is used instead of `queue_size`.",
        "The table has `qeue_size`. Did you mean `queue_size`?",
        "OLD:\n```\nqeue_size\n```\nNEW:\n```\nqueue_size\n```",
        "Current text:\n> qeue_size\n\n**Suggested text:**\n> queue_size",
        "```\nqeue_size\n```\nThat should be `queue_size`.",
        "\ufeff```diff\n--- a/x\n+++ b/x\n-qeue_size\n+queue_size\n```",
    ],
)
def test_the_ways_to_ask_for_a_correction(text):
    assert corrections_in(text) == [("qeue_size", "queue_size")]


@pytest.mark.parametrize(
    "text",
    [
        "The result should be zero.",
        "`size` should not be `sizes`.",
        "Do not replace `size` with `length`.",
        "`size` should be `length` or `extent`.",
        "`size` should be `length`. Or rather, `size` should be `extent`.",
        "It gives `pitch` where it should have `width` and `height`.",
        "Is `Size` right, or should this be `Sizes` or something?",
        "pipe2 -> pipe3 migration",
        "The seed should be used for all.",
        '"the key size" -> "the key "size""',
        "s/Hkpe/Hpke/, or is there a reason why it should be `Hkpe` instead of `Hpke`?",
        '"A pipe that is full blocks every writer" -> "stalls"',
        "> `size` should be `sizes`\n\nNo, it is fine.",
        "> The size and the sized part.\n\nIt should be `sizes`.",
        "Should `size` be `length`?",
        "If I replace `size` with `length`, it crashes.",
        "```\nsize -> sizes\n```",
        "<!-- `size` should be `sizes` -->",
    ],
)
def test_what_asks_for_none(text):
    assert corrections_in(text) == []


def test_a_word_is_put_into_the_quotation_that_has_its_like():
    text = "> A pipe that is full block the\n> writer.\n\nI think it should be 'blocks'."
    assert corrections_in(text) == [("A pipe that is full block the writer.", "A pipe that is full blocks the writer.")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`void*` should be `void**`", ("void*", "void**")),
        ('"char** names" should be "const char** names"', ("char** names", "const char** names")),
        ('"link-option" should be "link-option**s**"', ("link-option", "link-options")),
        ('It should be "size," not "sise."', ("sise", "size")),
        ('"Three modes are referred as the plain ones" -> "referred to as"', (MODES, MODES.replace(" as", " to as"))),
        ('"on types of" -> "on *the* type of"', ("on types of", "on the type of")),
        ('"int *a" should be "int *b"', ("int *a", "int *b")),
        ("**`sise`** should be **`size`**", ("sise", "size")),
    ],
)
def test_the_words_are_taken_as_they_are_meant(text, expected):
    assert corrections_in(text) == [expected]


def test_corrections_in_a_row_are_no_choice():
    text = "`sise` should be `size` and `lenght` should be `length`."
    assert corrections_in(text) == [("sise", "size"), ("lenght", "length")]


@given(st.lists(st.sampled_from(["`", '"', "a", "ab", " ", "\n", "> ", "```diff\n", "```", "-", "+", " should be "])))
def test_a_correction_has_only_words_of_the_text(parts):
    text = "".join(parts)
    assert all(wrong and wrong != right and wrong.split()[0] in text for wrong, right in corrections_in(text))
