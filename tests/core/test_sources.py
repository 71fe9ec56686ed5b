import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.sources import DEFAULT_SOURCES, LARGEST_FILE, SourcesError, load_sources

ONE = '[[source]]\nrepo = "acme/docs"\nproject = "Acme"\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sources") / "sources.toml"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_sources(path)

    return read


def test_the_defaults_are_seven_sources_of_three_projects():
    sources = load_sources()
    assert (len(sources), sources.projects) == (7, ["HIP", "OpenCL", "SYCL"])
    assert sources["rocm/ROCM"].repo == "ROCm/legacy-rocm-build"
    assert [home.repo for home in sources.docs_for(sources["ROCm/ROCm"])] == ["ROCm/rocm-systems", "ROCm/hip"]


@pytest.mark.parametrize(
    ("repo", "path", "is_doc"),
    [
        ("ROCm/hip", "docs/how-to/faq.md", True),
        ("ROCm/hip", "README.md", True),
        ("ROCm/hip", "samples/README.md", False),
        ("ROCm/rocm-systems", "projects/rccl/docs/index.rst", False),
        ("KhronosGroup/OpenCL-Docs", "OpenCL_C.txt", True),
        ("KhronosGroup/OpenCL-Docs", "scripts/test.txt", False),
    ],
)
def test_docs_are_chosen_by_pattern(repo, path, is_doc):
    assert load_sources()[repo].is_doc(path) is is_doc


def test_a_file_saved_on_windows_reads_the_same(read):
    saved = b"\xef\xbb\xbf\r\n" + DEFAULT_SOURCES.read_bytes().replace(b"\n", b"\r\n")
    assert dict(read(saved)) == dict(load_sources())


def test_labels_and_their_meanings_take_any_letter_case(read):
    source = read(ONE + 'status_labels = { Agenda = "For_Discussion" }')["acme/docs"]
    assert source.status_labels == {"agenda": "for_discussion"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "brunch = 'main'", "source acme/docs, key brunch: unknown key"),
        (ONE + "docs = 'docs/'", "key docs: "),
        (ONE + "branch = '--upload-pack=x'", "key branch: "),
        (ONE + "status_labels = { done = 'fixed' }", "key status_labels.done: only GitHub"),
        (ONE + "scope = { path = [] }", "key scope.path: unknown key"),
        (ONE + "docs_in = ['acme/other']", "key docs_in: acme/other is not a source"),
        (ONE + ONE.replace("acme", "ACME"), "listed twice"),
        (ONE.replace("acme/docs", "acme/.."), "key repo: 'acme/..' is not OWNER/NAME"),
        ("[[source]]\nrepo = 'a/b'", "key project: Field required"),
        ("", "key source: "),
        (ONE + "oops", "line 4|end of document"),
        (ONE.encode("utf-16"), "save it as UTF-8"),
        ("#" * (LARGEST_FILE + 1), "1,000,000 bytes at most"),
        ("a = " + "[" * 100_000, "sources.toml"),
    ],
    ids=range(14),
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(SourcesError, match=message):
        read(text)


@given(
    st.sampled_from(["docs", "scope", "published", "write_back", "bots"]), st.text("[]{}'\"=,.!*\\ab1 ", max_size=12)
)
def test_any_value_is_read_or_refused_with_the_files_name(read, key, value):
    try:
        assert list(read(f"{ONE}{key} = {value}")) == ["acme/docs"]
    except SourcesError as error:
        assert "sources.toml: " in str(error)
