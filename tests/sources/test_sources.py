import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.sources import DEFAULT_SOURCES, MAX_FILE_BYTES, Published, SourcesError, load_sources

ONE = '[[source]]\nrepo = "acme/docs"\nproject = "Acme"\n'
PUBLISHED = ONE + "[source.published]\nurl = 'https://docs.example.org/'\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sources") / "sources.toml"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_sources(path)

    return read


def test_the_defaults_are_eight_sources_of_three_projects():
    sources = load_sources()
    assert (len(sources), sources.projects) == (8, ["HIP", "OpenCL", "SYCL"])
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
    ("start", "typed", "clean"),
    [
        (ONE, "docs = '/docs/'", "docs = ['/docs/']"),
        (ONE, "docs = ['./docs/', '!./docs/old/', './']", "docs = ['/docs/', '!/docs/old/', '/**']"),
        (ONE, r"docs = ['.\docs\', 'api\*.md', 'a//b/./c']", "docs = ['/docs/', 'api/*.md', 'a/b/c']"),
        (ONE, "scope = { paths = './lib/', words = 'hip' }", "scope = { paths = ['/lib/'], words = ['hip'] }"),
        (ONE, "former_names = 'https://github.com/acme/old.git'", "former_names = ['acme/old']"),
        (ONE, "moved_to = { repo = 'a/b', prefix = '/docs' }", "moved_to = { repo = 'a/b', prefix = 'docs/' }"),
        (ONE, "maintainers = ['@Mira']", "maintainers = ['mira']"),
        (ONE, "branch = 'refs/heads/next'", "branch = 'next'"),
        (ONE, "title_tags = { '[Docs]' = 'docs' }", "title_tags = { docs = 'docs' }"),
        (ONE, "published.url = 'HTTPS://a.org/en/index.html#top'", "published.url = 'https://a.org/en/'"),
        (PUBLISHED, "prefixes = ['https://a.org/*/', 'http://b.org']", "prefixes = ['a.org/*/', 'b.org/']"),
        (PUBLISHED, "root = './docs'\nsuffix = 'rst'", "root = 'docs/'\nsuffix = '.rst'"),
        (PUBLISHED, "root = '.'\npages = { '/a.html' = './a.adoc' }", "pages = { 'a.html' = 'a.adoc' }"),
    ],
)
def test_other_spellings_mean_the_same(read, start, typed, clean):
    assert dict(read(start + typed)) == dict(read(start + clean))


@given(st.lists(st.text("ab_-", min_size=1, max_size=3), min_size=1, max_size=3), st.sampled_from(["/", "\\", "//"]))
def test_a_folder_is_found_however_its_path_is_written(read, names, separator):
    source = read(f"{ONE}docs = '{separator.join(['.', *names])}'")["acme/docs"]
    assert source.is_doc("/".join([*names, "page.md"]))
    assert not source.is_doc("/".join(["other", *names, "page.md"]))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SourcesError, match="TRIAGE_SOURCES names cannot be read: No such file"):
        load_sources(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "brunch = 'main'", "source acme/docs, key brunch: unknown key. Did you mean branch"),
        (ONE + "colour = 'red'", "key colour: unknown key. The keys here are repo, project"),
        (ONE + "branch\N{NO-BREAK SPACE}= 'main'", "It has a no-break space"),
        (ONE + "prefixes = []", r"key prefixes: it belongs under \[source.published\]"),
        (PUBLISHED + "docs = []", r"Move it above the line \[source.published\]"),
        (ONE + "[published]", r"write \[source.published\]"),
        (ONE + "docs = 1", "key docs: it must be a list"),
        (ONE + "docs = ['']", "key docs: it cannot be empty"),
        (ONE + "docs = ['!']", "key docs: ! is not a pattern"),
        (ONE + "docs = ['docs/, README.md']", "several entries in one"),
        (ONE + "docs = ['*.{md,rst}']", "several entries in one"),
        (ONE + "docs = ['../docs']", "has .. in it"),
        (ONE + "docs = ['https://github.com/acme/docs/tree/main/docs']", "not inside the repository"),
        (ONE + r"docs = ['C:\work\docs']", "not inside the repository"),
        (ONE + r'docs = ["docs\tutorial"]', "backslash escape"),
        (ONE + r'docs = ["docs\api"]', "(?s)line 4.*Write a path with /"),
        (ONE + "branch = “main”", "straight quotes"),
        (ONE + "branch: main", "Write = between"),
        (ONE + "branch = '--upload-pack=x'", "key branch: .* cannot be a branch"),
        (ONE + "shallow = 'sometimes'", "key shallow: it must be true or false"),
        (ONE + "history_since = '1 May'", "key history_since: it must be a date such as"),
        (ONE + "history_since = 2023", "key history_since: it must be a date such as"),
        (ONE + "write_back = 'on'", "key write_back: it must be a table"),
        (ONE + "write_back = { mode = true }", "key write_back.mode: .* off, dry_run, on$"),
        (ONE + "category_labels = { bug = 'wrong' }", "key category_labels.bug: .* semantic_error"),
        (ONE + "bots = 'one two'", "key bots: .* is not one login"),
        (ONE + "published = { url = 'docs.example.org' }", "key published.url: .* Write it in full"),
        (PUBLISHED + "prefixes = ['docs.example.org/faq.html']", "is a page"),
        (PUBLISHED + "prefixes = ['/latest/']", "is not a host and a path"),
        (ONE + "status_labels = { done = 'fixed' }", "key status_labels.done: only GitHub"),
        (ONE + "scope = { path = [] }", "key scope.path: unknown key"),
        (ONE + "docs_in = ['acme/other']", "key docs_in: acme/other is not a source"),
        (ONE + ONE.replace("acme", "ACME"), "listed twice"),
        (ONE.replace("acme/docs", "acme/.."), "key repo: 'acme/..' is not OWNER/NAME"),
        ("[[source]]\nrepo = 'a/b'", "key project: it is missing"),
        ("", "it lists no source"),
        ("source = []", "it lists no source"),
        (ONE.replace("source", "sources"), "it lists no source"),
        (ONE.replace("[[source]]", "[source]"), "two brackets"),
        (ONE.replace("[[source]]", "[source]") * 2, "two brackets"),
        ("branch = 'main'\n" + ONE, "key branch belongs to no source"),
        (ONE + "oops", "line 4 cannot be read as TOML: oops"),
        (ONE.encode("utf-16"), "save it as UTF-8"),
        ("#" * (MAX_FILE_BYTES + 1), "1,000,000 bytes at most"),
        ("a = " + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: ascii(value)[-30:],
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
        assert not re.search("Input should|another kind", str(error))


@pytest.mark.parametrize(
    ("link", "page"),
    [
        ("https://docs.example.org/sdk/v2.1/guide/a.html", "guide/a.html"),
        ("www.DOCS.example.org/sdk/latest/a.html", "a.html"),
        ("http://docs.example.org/sdk/latest", ""),
        ("https://docs.example.org/sdk-tools/latest/a.html", None),
        ("https://other.example.org/?to=docs.example.org/sdk/latest/", None),
    ],
)
def test_a_link_to_the_published_docs_is_known_in_every_spelling(link, page):
    published = Published(url="https://docs.example.org/sdk/latest/", prefixes=["docs.example.org/sdk/*/"])
    assert published.page_of(link) == page


def test_the_published_address_needs_no_prefix(read):
    published = read(PUBLISHED)["acme/docs"].published
    assert published.page_of("https://docs.example.org/guide/a.html") == "guide/a.html"
    assert published.page_of("https://example.org/guide/a.html") is None


def test_a_project_in_another_letter_case_is_the_same_project(read):
    sources = read(ONE + ONE.replace("docs", "site").replace("Acme", "ACME"))
    assert (sources.projects, sources["acme/site"].project) == (["Acme"], "Acme")
