import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import HIP, make_item
from triage.models import Section
from triage.queries.file_search import find_files
from triage.queries.sections import search_sections, unmirrored_files
from triage.queries.typed_files import TypedFile
from triage.records import Location

OPENCL, LLVM = "KhronosGroup/OpenCL-Docs", "intel/llvm"


@pytest.fixture
def docs(sources):
    rows = [
        (HIP, "README.md", "HIP", 1),
        (HIP, "docs/guide.rst", "Memory", 1),
        (HIP, "docs/guide.rst", "Streams", 11),
        (OPENCL, "xml/cl.xml", "clFinish", 1),
        (OPENCL, "api/queues.asciidoc", "The runtime > Queues > clFinish", 1),
    ]
    for repo, path, heading, line in rows:
        Section.objects.create(
            repo=repo, commit="c" * 40, path=path, heading=heading, start_line=line, end_line=line + 9
        )


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("GUIDE", ""),
        ("docs/guide.rst:12", "Streams"),
        ("guide.rst:12:5:", "Streams"),
        ("C:\\src\\HIP\\docs\\guide.rst:3-4", "Memory"),
        ("ROCm/hip/docs/guide.rst", ""),
        ("https://github.com/ROCm/HIP/blob/docs/develop/docs/guide.rst?plain=1#L11-L14", "Streams"),
        ("https://github.com/somebody/hip/blob/fix/it/docs/guide.rst", ""),
    ],
)
def test_the_map_opens_the_file_and_the_line(docs, text, section):
    found = find_files(text)
    assert found.is_sure
    assert [(spot.repo, spot.path, spot.section) for spot in found.spots] == [(HIP, "docs/guide.rst", section)]


@pytest.mark.parametrize(
    "text", ["https://github.com/intel/llvm/blob/sycl/README.md", "sycl/doc/README.md", "/home/me/llvm/README.md"]
)
def test_the_map_never_opens_a_namesake_in_another_repository(docs, text):
    assert not find_files(text).is_sure


def test_the_specification_comes_before_the_registry(docs):
    assert [each.path for each in search_sections("clFinish", [OPENCL])] == ["api/queues.asciidoc", "xml/cl.xml"]
    assert list(search_sections("`clFinish()`", [OPENCL])) == list(search_sections("clFinish", [OPENCL]))


def test_a_line_finds_its_section(docs):
    assert [each.heading for each in search_sections("guide.rst:12", [HIP, OPENCL])] == ["Streams"]
    assert not search_sections("https://github.com/intel/llvm/blob/sycl/README.md", [HIP])


def test_docs_without_a_mirror_offer_what_was_typed_and_what_others_point_at(docs):
    make_item(1, repo=LLVM, places=[Location(repo=LLVM, path="sycl/doc/FAQ.md")])

    def found(text):
        return unmirrored_files(text, [LLVM, HIP], 5)

    assert found("faq") == [(LLVM, "sycl/doc/FAQ.md", None, None)]
    assert found("sycl/doc/New.md:4") == [(LLVM, "sycl/doc/New.md", 4, 4)]
    assert found("https://github.com/intel/llvm/blob/sycl/sycl/doc/New.md#L4-L9") == [(LLVM, "sycl/doc/New.md", 4, 9)]
    assert found("clang/lib/Sema.cpp") == found("docs/new.rst") == []


@given(st.lists(st.sampled_from(["/", "..", "a", ":", "1", "0", "#L", "-", "https://h/o/n", "/blob/", "?", "\\", " "])))
def test_any_text_gives_a_path_inside_the_repository_and_lines_in_order(parts):
    typed = TypedFile.parse("".join(parts))
    assert ".." not in typed.path.split("/")
    assert typed.lines is None or 1 <= typed.lines[0] <= typed.lines[1]
