import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.classify import Classifier
from triage.classify.text import MAX_SENTENCE_LENGTH
from triage.records import Thread
from triage.sources import load_sources

SYCL = load_sources()["KhronosGroup/SYCL-Docs"]
CLASSIFIER = Classifier.load()
DECIDING = "The spec doesn't say whether the copy is allowed to overlap."


def reasons(body, title="Two buffers", kind="issue"):
    return CLASSIFIER.classify(Thread(repo=SYCL.repo, kind=kind, title=title, body=body), SYCL).reasons


def test_the_sentence_that_decided_is_quoted_whole_wherever_it_stands():
    chatter = ["Hello everyone.", "We use two buffers in our solver.", "Thanks in advance."]
    for at in range(4):
        assert reasons(" ".join([*chatter[:at], DECIDING, *chatter[at:]]))[0] == f"says “{DECIDING}”"


def test_a_sentence_that_says_nothing_is_no_reason():
    title = "CL_MEM_SHARED is referenced yet never defined"
    assert reasons("See title.", title) == (f"the title says “{title}”",)


def test_a_pull_requests_sentence_is_quoted_too():
    body = "Second try. This fixes a typo and a broken link in the glossary."
    assert reasons(body, "Glossary", "pull")[0] == "says “This fixes a typo and a broken link in the glossary.”"


def test_markup_and_addresses_are_left_out_of_a_quotation():
    body = "The [spec](https://a.example) **doesn't say** whether\nthat is allowed, unlike https://b.example now."
    assert reasons(body)[0] == "says “The spec doesn't say whether that is allowed, unlike [link] now.”"


def test_quoted_docs_are_not_taken_for_the_reporters_words():
    assert reasons(f"> It is unspecified whether this is wrong.\n{DECIDING}")[0] == f"says “{DECIDING}”"


def test_a_long_sentence_is_cut_to_the_part_that_decided():
    first = reasons("We have " + "one buffer and " * 40 + DECIDING.lower())[0]
    assert first.startswith("says “…") and first.endswith("allowed to overlap.”")
    assert len(first) < MAX_SENTENCE_LENGTH + 30


WORDS = st.sampled_from(
    [
        "the",
        "spec",
        "says",
        "wrong",
        "but",
        "unclear",
        "typo",
        "add",
        "a",
        "query",
        "should",
        "be",
        "is",
        "not",
        "why?",
        "right.",
        "now.",
    ]
)


@given(st.lists(WORDS, max_size=150).map(" ".join))
def test_what_is_quoted_was_written(body):
    for quotation in re.findall("“(.*?)”", " ".join(reasons(body))):
        assert quotation.strip("…") in f"Two buffers {body}"


@pytest.mark.parametrize("title", ["marray: typo", "[Spec] UTF-16 is not mentioned for kernel names"])
def test_a_title_is_quoted_as_it_was_written(title):
    assert reasons("", title)[0] == f"the title says “{title}”"


def test_the_words_on_either_side_of_a_block_quote_are_not_one_sentence():
    body = "The spec doesn't say whether this\n> A copy moves the bytes.\nis allowed to overlap."
    assert not any("this is allowed" in reason for reason in reasons(body))
