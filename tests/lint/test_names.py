import pytest

from tests.lint.samples import HEADER, NOUNS, REGISTRY, VERBS, found


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("acmeCreateQeuue", "acmeCreateQueue"),
        ("acmeDestoryEvent", "acmeDestroyEvent"),
        ("acmeResetstream", "acmeResetStream"),
        ("acmeCreateSubBuffer", None),
    ],
)
def test_a_name_near_one_of_the_api_is_found(wrong, right):
    assert found({"include/acme.h": HEADER, "a.md": f"Call `{wrong}` first."}) == [("symbol", wrong, right)]


@pytest.mark.parametrize(
    "text",
    [
        "Call `acmeCreateQueue`, or several acmeCreateQueues.",
        "Each of `acmeCreate*` and `acme*Queue` may fail.",
        "`acmeSomethingElseEntirely` is in another library.",
        "`acmeCreateSubBuffer` was removed.",
        "```c\nint acmeCreateSubBuffer(int handle) {\n  return 0;\n}\n```",
    ],
)
def test_an_innocent_name_is_left_alone(text):
    assert found({"include/acme.h": HEADER, "a.md": text}) == []


def test_a_changelog_may_name_what_is_gone():
    assert found({"include/acme.h": HEADER, "CHANGELOG.md": "Added `acmeDestoryEvent`."}) == []


def test_without_headers_the_docs_own_use_decides():
    text = "Use `work_group_size`. " * 4 + "Then `work_gruop_size`, or `workgroup_size`."
    assert [right for _, _, right in found({"a.md": text})] == ["work_group_size"] * 2


def test_a_documented_parameter_must_be_in_the_declaration():
    header = """/**
 * @param [out] dptr  Where to.
 * @param [in]  bytes How much.
 */
DEPRECATED("Use another")
int copy(void* target, size_t bytes __dparm(0));

/** @param count How many. */
int unnamed(int);

/** @param x Any. */
#define TWICE(x) f(x, x)
"""
    assert found({"a.h": header}) == [("parameter", "dptr", "target")]


def test_a_reference_page_is_held_to_the_registry():
    page = """= API

[open,refpage='acmeCopyQueue',type='protos']
--
include::{generated}/protos/acmeCopyQueue.txt[]

  * _source_queue_ is copied _num_copeis_ times, which is _not_ free.
  * {ACME_BAD_QUEUE} if _queue_ is not valid.

As with {acmeFlush}, it fails
** if _queue_ is busy.
--
"""
    assert found({"api.xml": REGISTRY, "api.adoc": page}) == [
        ("parameter", "num_copeis", "num_copies"),
        ("parameter", "queue", "source_queue"),
    ]


def test_a_table_of_parameters_is_held_to_the_signature_above_it():
    page = """Fill
====

::

  void fill(int baseIndex, int count);

.. rubric:: Parameters

============  ======
``baseIndx``  Where.
``count``     How many.
============  ======
"""
    assert found({"a.rst": page}) == [("parameter", "baseIndx", "baseIndex")]


def test_an_api_of_which_the_headers_have_only_a_part_is_not_judged():
    table = " ".join(f"`acme{verb}Sub{noun}`" for verb in VERBS for noun in NOUNS)
    assert found({"include/wrapper.h": HEADER, "a.md": table}) == []


def test_a_description_without_a_name_has_no_sure_repair():
    assert found({"a.h": "/** @param number of values */\nvoid f(int count);\n"}) == [("parameter", "number", None)]


@pytest.mark.parametrize(
    "name",
    ["acme_Xmul", "acme_xmul", "acme_vecn", "acme_TYPE_mul", "acme_foo", "ACME_SET_BUFFER_DIR", "ACME_GET_BUFFER_SIZE"],
)
def test_a_pattern_or_a_variable_of_the_environment_is_no_slip(name):
    functions = [f"{letter}{verb}" for letter in "sdcz" for verb in ("mul", "add", "sub", "div", "dot")]
    header = "".join(f"int acme_{own}(void);\n" for own in (*functions, "vec", "vec2", "vec4", "set_buffer_size"))
    assert found({"include/acme.h": header, "a.md": f"Use `{name}`."}) == []


def test_a_name_that_many_pages_agree_on_is_left_alone():
    pages = dict.fromkeys(("a.md", "b.md", "c.md"), "Call `acmeResetQueued`. " * 3)
    assert found({"include/acme.h": HEADER, **pages}) == []


def test_an_api_that_the_headers_only_use_is_not_judged():
    calls = "".join(f"  acme{verb}{noun}(0);\n" for verb in VERBS for noun in NOUNS)
    assert found({"include/app.h": f"void run() {{\n{calls}}}\n", "a.md": "Call `acmeCreateSubBuffer`."}) == []


def test_of_a_programs_header_only_the_comments_are_checked():
    header = HEADER + "#define BEGIN {\nint acmeCreateQeuue(int handle);  // as acmeDestoryEvent\n"
    assert found({"include/acme.h": header}) == [("symbol", "acmeDestoryEvent", "acmeDestroyEvent")]


def test_attributes_and_template_arguments_are_no_part_of_a_signature():
    header = '/// \\param item Any.\ntemplate <int N = width()>\n[[deprecated("Old")]] void load(Box<N> item);\n'
    assert found({"a.h": header}) == []


@pytest.mark.parametrize(
    ("call", "is_wrong"),
    [
        ("int error = acmeCopyQueue(queue);", True),
        ("acmeCopyQueue(/* queue */ first /* copies */ 2);", True),
        ("acmeCopyQueue(queue, 2, NULL);", True),
        ('acmeCopyQueue(find("a, b", {1, 2}), size<int, 2>(x));', False),
        ("acmeCopyQueue(...);", False),
        ("acmeCopyQueue(/* as above */);", False),
        ("if (acmeCopyQueue(queue, 2)) stop(queue);", False),
    ],
)
def test_a_call_has_as_many_arguments_as_the_registry_says(call, is_wrong):
    defects = found({"api.xml": REGISTRY, "a.md": f"```c\n{call}\n```\n"})
    assert defects == ([("parameter", "acmeCopyQueue", None)] if is_wrong else [])


@pytest.mark.parametrize(
    "text",
    [
        "We propose `acmeCreateTensor`.",
        "```c\nacme_int acmeCreateSubBuffer(int handle);\n```",
        "```c\ntypedef long acmeCreateSubBuffer;\n```",
    ],
)
def test_a_name_that_an_extension_adds_is_left_alone(text):
    assert found({"include/acme.h": HEADER, "a.md": text}) == []


def test_the_docs_may_follow_a_header_that_misspells_a_name():
    header = HEADER + "int acmeCreateBufefr(int handle);\n"
    assert found({"include/acme.h": header, "a.md": "Call `acmeCreateBufefr`. " + "It makes a buffer. " * 9}) == []


def test_the_first_part_of_a_hyphenated_description_is_not_replaced():
    assert found({"a.h": "/** @param GPU-side handle. */\nvoid f(int ctx);\n"}) == [("parameter", "GPU", None)]
