import pytest

from triage.classify import Classifier, in_scope
from triage.records import ChangedFile, Thread
from triage.sources import Scope, load_sources
from triage.vocabulary import Category

MONOREPO = load_sources()["ROCm/rocm-systems"]
CLASSIFIER = Classifier.load()
TYPO = "Typo in the documentation"


def thread(title, body="", paths=(), **more):
    files = tuple(ChangedFile(path=path, additions=1, deletions=1) for path in paths)
    return Thread(repo=MONOREPO.repo, kind="pull" if paths else "issue", title=title, body=body, files=files, **more)


@pytest.mark.parametrize(
    "ours",
    [
        thread("Typo in the HIP documentation"),
        thread(TYPO, "The page on hipMallocAsync has 'alocate'."),
        thread(TYPO, "It is under __HIP_PLATFORM_AMD__."),
        thread(TYPO, "See https://rocm.docs.amd.com/projects/HIP/en/latest/faq.html"),
        thread(TYPO, "In projects/hip/docs/faq.rst."),
        thread(TYPO, labels=("Project: HIP",)),
        thread("Typo in the docs on calling rocBLAS", "The HIP porting guide has 'libary'."),
        thread(TYPO, paths=["projects/hip/docs/faq.rst"]),
    ],
)
def test_our_docs_are_kept(ours):
    assert in_scope(ours, MONOREPO)
    assert CLASSIFIER.classify(ours, MONOREPO).category is Category.SYNTAX_ERROR


@pytest.mark.parametrize(
    ("theirs", "reason"),
    [
        (thread(TYPO, "The chip's relationship table has one."), "does not mention HIP"),
        (thread("Typo in the hipBLAS documentation"), "does not mention HIP"),
        (thread(TYPO, "### Component\n- [ ] HIP\n- [x] Profiler"), "does not mention HIP"),
        (thread("Typo in the HIP tracing docs", paths=["projects/tracer/docs/hip.rst"]), "changes no file of HIP"),
    ],
)
def test_what_never_points_at_us_is_out_of_scope(theirs, reason):
    label = CLASSIFIER.classify(theirs, MONOREPO)
    assert not in_scope(theirs, MONOREPO)
    assert (label.category, label.reasons, label.doubtful) == (Category.NOT_DOCS, (reason,), False)


@pytest.mark.parametrize(
    ("theirs", "reason"),
    [
        (thread("Typo in the rocFFT documentation", "Seen while porting to HIP."), "the title names rocFFT"),
        (thread(TYPO, "I use HIP. https://rocm.docs.amd.com/projects/rccl/en/latest/"), "pages of rccl"),
        (thread(TYPO, "I use HIP.", labels=("project: rccl",)), "is labelled “project: rccl”"),
        (thread(TYPO, "The profiler's page has one.\nHIP version: 6.2.1"), "a list of versions"),
        (thread(TYPO, "The profiler's page has one.\n```\nhipcc a.cpp\n```"), "in output"),
    ],
)
def test_a_mention_in_passing_stays_out_of_the_queue_but_is_kept_whole(theirs, reason):
    label = CLASSIFIER.classify(theirs, MONOREPO)
    assert in_scope(theirs, MONOREPO)
    assert label.category is Category.NOT_DOCS
    assert reason in label.reasons[0]


def test_our_code_with_anothers_docs_is_not_docs():
    mixed = thread("Update the stream API", paths=["projects/hip/src/stream.cpp", "projects/rccl/docs/api.rst"])
    assert CLASSIFIER.classify(mixed, MONOREPO).category is Category.NOT_DOCS


def test_a_scope_of_paths_alone_keeps_an_issue_that_names_no_page():
    by_paths = MONOREPO.model_copy(update={"scope": Scope(paths=("/projects/hip/",))})
    assert CLASSIFIER.classify(thread(TYPO), by_paths).category is Category.SYNTAX_ERROR


@pytest.mark.parametrize(
    ("body", "ours"),
    [
        ("It is in clang/docs/UsersManual.rst.", False),
        ("https://github.com/intel/llvm/blob/sycl/lldb/docs/use/map.rst#L4", False),
        ("https://github.com/intel/llvm/blob/sycl/sycl/doc/FAQ.md, copied from clang/docs/FAQ.rst", True),
        ("It is in doc/FAQ.md.", True),
        ("Compare https://example.org/other/docs/faq.md", True),
    ],
)
def test_with_paths_alone_the_pages_that_an_issue_names_decide(body, ours):
    source = load_sources()["intel/llvm"]
    label = CLASSIFIER.classify(Thread(repo=source.repo, kind="issue", title=TYPO, body=body), source)
    assert (label.category, label.doubtful) == ((Category.SYNTAX_ERROR, False) if ours else (Category.NOT_DOCS, True))
