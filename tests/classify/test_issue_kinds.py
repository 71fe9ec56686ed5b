"""Kinds of report that mislead a reader of single words. No model has learned these."""

import pytest

from tests.support import post
from triage.classify import Classifier, FixLabel
from triage.records import Thread
from triage.sources import load_sources
from triage.vocabulary import Category

SOURCES = load_sources()
HIP, OPENCL, SYCL = (SOURCES[repo] for repo in ("ROCm/hip", "KhronosGroup/OpenCL-Docs", "KhronosGroup/SYCL-Docs"))
CLASSIFIER = Classifier.load()


def issue(source, title, body="", fixes=(), **more):
    return CLASSIFIER.classify(
        Thread(repo=source.repo, kind="issue", title=title, body=body, **more), source, None, fixes
    )


@pytest.mark.parametrize(
    ("source", "title", "body"),
    [
        (OPENCL, "Sampler lifetime", "The section claims that a sampler outlives its context. That can't be right."),
        (SYCL, "On the default selector", "Chapter 4 describes it as picking a CPU. It actually prefers a GPU."),
        (SYCL, "Return of get_range", "The synopsis has `range<1>`, but the table below it gives `size_t`."),
        (OPENCL, "Pipe sizes", "According to the table the size is in packets. In fact every driver counts bytes."),
    ],
)
def test_an_untrue_statement_needs_no_word_such_as_wrong(source, title, body):
    assert issue(source, title, body).category is Category.SEMANTIC_ERROR


@pytest.mark.parametrize(
    ("source", "title", "body"),
    [
        (SYCL, "Why is there no way to cancel an event?", "Long jobs can't be stopped. How about a member for it?"),
        (OPENCL, "Could we have a query for free memory?", "Applications have to guess today."),
        (SYCL, "Should `range` be constexpr?", "`std::array` is, and it would let us size tiles at compile time."),
    ],
)
def test_a_proposal_may_be_put_as_a_question(source, title, body):
    assert issue(source, title, body).category is Category.NEW_CONTENT


def test_a_question_about_the_rules_is_no_proposal():
    label = issue(SYCL, "Can an event be waited on twice?", "The spec doesn't say whether that is allowed.")
    assert label.category is Category.CLARIFICATION


@pytest.mark.parametrize(
    ("title", "body", "category"),
    [
        (
            "Clarify the limit on pipe packets",
            "The table says that the minimum is 1024, but the section on pipes gives 512. They contradict each other. "
            "The headers and the tests use 1024, so the section is wrong.",
            Category.SEMANTIC_ERROR,
        ),
        (
            "Mismatched image sizes in a copy",
            "What happens if the two images differ in size? The spec doesn't say whether that is an error. "
            "It should state which code is returned.",
            Category.CLARIFICATION,
        ),
        (
            "Add timeouts to the text on waiting",
            "It is not clear whether a wait may return early. Is that allowed? Please clarify what is guaranteed.",
            Category.CLARIFICATION,
        ),
        (
            "Unclear which device ran a command",
            "There is no way to find that out today. I propose that we add a new query for events. "
            "It would be useful to profilers, and could start as an extension.",
            Category.NEW_CONTENT,
        ),
    ],
)
def test_one_word_of_the_title_does_not_outweigh_the_body(title, body, category):
    assert issue(OPENCL, title, body).category is category


@pytest.mark.parametrize("source", [HIP, SYCL])
@pytest.mark.parametrize(
    ("title", "category"),
    [
        ("Docs unclear: streams", Category.CLARIFICATION),
        ("Wrong default in the docs", Category.SEMANTIC_ERROR),
        ("Docs typo", Category.SYNTAX_ERROR),
    ],
)
def test_without_a_body_one_word_of_the_title_decides(source, title, category):
    assert issue(source, title).category is category


@pytest.mark.parametrize(
    "body",
    [
        "The CUDA documentation explains it at https://docs.nvidia.com/cuda/graphs.html, and we need it to port.",
        "PyTorch calls it, see https://pytorch.org/docs/stable/cuda.html. The NVIDIA guide is unclear about it.",
    ],
)
def test_another_vendors_docs_are_not_ours(body):
    assert issue(HIP, "No counterpart of cudaGraphUpload", body).category is Category.NOT_DOCS


def test_the_same_complaint_about_our_docs_is_kept():
    body = "PyTorch calls it, see https://rocm.docs.amd.com/projects/HIP/en/latest/. The guide is unclear about it."
    assert issue(HIP, "No counterpart of cudaGraphUpload", body).category is not Category.NOT_DOCS


VAGUE = ("Lifetime of a sampler", "Have a look at the second paragraph.")


def test_a_maintainers_verdict_counts_and_is_quoted():
    verdict = post("ana", "Thanks. That sentence is plainly wrong. I'll see to it.")
    label = issue(SYCL, *VAGUE, comments=(verdict,))
    assert issue(SYCL, *VAGUE).doubtful and not label.doubtful
    assert (label.category, label.reasons[0]) == (
        Category.SEMANTIC_ERROR,
        "a maintainer says “That sentence is plainly wrong.”",
    )


@pytest.mark.parametrize(
    "comment",
    [
        post("visitor", "That sentence is wrong.", association="NONE"),
        post("helper[bot]", "That sentence is wrong."),
        post("ana", "That sentence is wrong.", hidden="outdated"),
        post("ana", "> That sentence is wrong.\nWhy?"),
        post("ana", "I don't think that the sentence is wrong."),
        post("ana", "So the sentence is wrong?"),
    ],
)
def test_other_comments_change_nothing(comment):
    assert issue(SYCL, *VAGUE, comments=(comment,)) == issue(SYCL, *VAGUE)


def test_a_fix_tips_a_vague_report_but_not_a_plain_one():
    fixes = [FixLabel(7, Category.SEMANTIC_ERROR, 0.99)]
    label = issue(SYCL, *VAGUE, fixes)
    assert (label.category, label.reasons[0]) == (
        Category.SEMANTIC_ERROR,
        "its fix, #7, is in the category “Semantic error”",
    )
    assert issue(SYCL, "Typo in the glossary", "'kernal' is misspelt.", fixes).category is Category.SYNTAX_ERROR


def test_a_fix_to_the_code_hides_nothing():
    label = issue(HIP, "The guide's default is wrong", fixes=[FixLabel(7, Category.NOT_DOCS, 0.99)])
    assert label == issue(HIP, "The guide's default is wrong")


@pytest.mark.parametrize(
    ("title", "body"),
    [("Typo", ""), ("Spelling", "> memory is alocated lazily"), ("Grammar", "> these flag are ignored")],
)
def test_a_terse_report_of_a_slip_is_not_hidden_in_a_repository_of_code(title, body):
    assert issue(HIP, title, body).category is Category.SYNTAX_ERROR


@pytest.mark.parametrize(("title", "body"), [("Deadlock", ""), ("Linker failure", "> cannot find -lamdhip64")])
def test_a_terse_report_of_a_bug_is_still_noise(title, body):
    assert issue(HIP, title, body).category is Category.NOT_DOCS


@pytest.mark.parametrize("ours", ["the documentation omits", "HIP docs omit", "your guide omits"])
def test_our_docs_stay_ours_right_after_another_vendors_name(ours):
    label = issue(HIP, "Stream priority range", f"Unlike CUDA, {ours} the range of priorities.")
    assert label.category is not Category.NOT_DOCS


def test_a_report_that_cannot_be_read_is_not_said_to_be_silent_on_the_docs():
    label = issue(HIP, "Fehler beim Kompilieren", "Beim Kompilieren meldet der Linker einen Fehler, siehe Anleitung.")
    assert not any("mention" in reason for reason in label.reasons)


@pytest.mark.parametrize(
    ("title", "body", "is_foreign"),
    [
        ("Close", "Close", False),
        ("The symbol is not added by the tool", "Neither converter adds symbol wrappers around copy calls.", False),
        ("安装说明已过时", "请更新。", True),
    ],
)
def test_terse_english_is_not_called_foreign(title, body, is_foreign):
    assert ("has too little English to go by" in issue(HIP, title, body).reasons) == is_foreign
