from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.classify import Classifier
from triage.classify.corpus import check_examples
from triage.classify.cue_phrases import find_cues
from triage.classify.text import words
from triage.records import ChangedFile, Diff, FileDiff, Hunk, Thread
from triage.sources import load_sources
from triage.vocabulary import Category

SOURCES = load_sources()
HIP, SYCL = SOURCES["ROCm/hip"], SOURCES["KhronosGroup/SYCL-Docs"]
CLASSIFIER = Classifier.load()


def issue(title, body="", source=HIP, **more):
    return CLASSIFIER.classify(Thread(repo=source.repo, kind="issue", title=title, body=body, **more), source)


def pull(title, path, removed, added, source=HIP):
    file = ChangedFile(path=path, additions=len(added), deletions=len(removed))
    hunk = Hunk(old_start=1, new_start=1, removed=tuple(removed), added=tuple(added))
    diff = Diff(base="0" * 40, files=(FileDiff(file=file, old_path=path, hunks=(hunk,)),))
    return CLASSIFIER.classify(Thread(repo=source.repo, kind="pull", title=title, files=(file,)), source, diff)


def test_it_labels_examples_that_it_never_learned():
    checks = check_examples()
    right = [CLASSIFIER.classify(one.thread, one.source).category == one.category for one in checks]
    assert sum(right) >= 0.9 * len(checks)


def test_the_diff_decides_when_the_title_says_nothing():
    label = pull("Update streams.rst", "docs/streams.rst", ["The copy is asyncronous."], ["The copy is asynchronous."])
    assert label.category is Category.SYNTAX_ERROR
    assert label.reasons[0] == "respells a word (“asyncronous” to “asynchronous”)"


def test_a_headers_comments_are_docs_and_its_code_is_not():
    header = "include/hip/hip_runtime_api.h"
    comment = pull("Fix hipFree", header, [" * Frees host memory."], [" * Frees device memory."])
    code = pull("Fix hipFree", header, ["int hipFree(int p);"], ["int hipFree(void* p);"])
    assert comment.category is not Category.NOT_DOCS
    assert code.category is Category.NOT_DOCS


@pytest.mark.parametrize(
    ("title", "category"),
    [
        ("docs: fix a dead link in the FAQ", Category.SYNTAX_ERROR),
        ("Bump sphinx from 7.1 to 7.2 in /docs", Category.MAINTENANCE),
        ("Fix a crash in the stream destructor", Category.NOT_DOCS),
    ],
)
def test_a_pull_request_without_files_or_diff_gets_a_sound_label(title, category):
    thread = Thread(repo=HIP.repo, kind="pull", title=title, unread=("files",))
    assert CLASSIFIER.classify(thread, HIP).category is category


def test_taking_away_the_first_reason_takes_away_confidence():
    label = issue("The example in the streams guide does not compile")
    assert label.category is Category.SYNTAX_ERROR
    assert "not compile" in label.reasons[0]
    without = issue("The example in the streams guide")
    assert without.category is not label.category or without.confidence < label.confidence - 0.2


def test_a_mapped_label_tips_the_balance_and_is_named():
    title = "Should the query cover sub-groups?"
    asked, wished = (issue(title, source=SYCL, labels=(label,)) for label in ("Question", "Enhancement"))
    assert (asked.category, asked.reasons[0]) == (Category.CLARIFICATION, "is labelled “Question”")
    assert (wished.category, wished.reasons[0]) == (Category.NEW_CONTENT, "is labelled “Enhancement”")
    assert issue(title, source=SYCL, labels=("unmapped",)) == issue(title, source=SYCL)


def test_a_docs_label_rescues_what_would_be_noise():
    assert issue("Stream priorities").category is Category.NOT_DOCS
    rescued = issue("Stream priorities", labels=("documentation",))
    assert rescued.category is not Category.NOT_DOCS
    assert "is labelled “documentation”" in rescued.reasons


def test_a_title_tag_counts_as_the_source_maps_it():
    for category in (Category.MAINTENANCE, Category.NEW_CONTENT):
        ours = SYCL.model_copy(update={"title_tags": {"later": category}})
        assert issue("[Later] The appendix", source=ours).category is category


def test_plain_noise_is_not_doubtful_and_borderline_noise_is():
    plain = issue("Segfault in my kernel", "My program crashes on Ubuntu. Reproducer attached.")
    borderline = issue("Install guide and Fedora", "It fails on my machine. Is Fedora supported at all?")
    assert (plain.category, plain.doubtful) == (Category.NOT_DOCS, False)
    assert (borderline.category, borderline.doubtful) == (Category.NOT_DOCS, True)


def test_a_template_changes_nothing():
    body = "It hangs at the second launch."
    template = (
        f"<!-- Is the documentation wrong? -->\n### Documentation\n\n{body}\n\n- [ ] Typo in the docs\n_No response_"
    )
    assert issue("Hang", template) == issue("Hang", body)


def test_line_endings_a_bom_and_letter_case_change_nothing():
    title, body = "Wrong default in the guide", "### Problem\nThe docs say 1.\n\n> It is zero.\n- [ ] Crash\n"
    clean = issue(title, body)
    assert issue(f"\ufeff{title}", "\ufeff" + body.replace("\n", "\r\n\r\n")) == clean
    assert replace(issue(title.upper(), body.upper()), reasons=()) == replace(clean, reasons=())


AWKWARD = st.lists(
    st.sampled_from(["```", "<!--", "[", "]", "docs:", "\n", "\0", "\ud800", "http://", "hip", " ", "n't", "_"])
)
TEXT = st.text() | AWKWARD.map("".join)


@given(TEXT, TEXT, st.sampled_from(list(SOURCES.values())))
def test_any_text_gets_a_label_with_a_reason(title, body, source):
    for label in (issue(title, body, source), pull(title, "docs/a.md", body.split("\n"), [title], source)):
        assert 0 < label.confidence < 1
        assert label.reasons and all(label.reasons)


@pytest.mark.parametrize(
    ("word", "other"), [("note", "not"), ("theme", "them"), ("specification", "specify"), ("doubled", "double")]
)
def test_a_word_is_not_mistaken_for_a_cue_that_it_resembles(word, other):
    assert words(word)[0].stem != words(other)[0].stem


def test_a_quoted_cue_keeps_its_negation():
    assert "not compile" in [cue.written for cue in find_cues(words("It doesn't compile"))]


def test_filler_and_bare_numbers_are_no_reason():
    reasons = " ".join(issue("0 or 1", "The table says 0. That is incorrect.", SYCL).reasons)
    assert "incorrect" in reasons
    assert not any(f"“{word}”" in reasons for word in ("says", "0", "1"))
