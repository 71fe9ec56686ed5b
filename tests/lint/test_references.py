import pytest

from tests.lint.samples import REGISTRY, found, lint

BOOK = (
    "= Book\n:toc:\n:product: Acme\n\ninclude::parts/one.adoc[]\n\n[[queue-model]]\n== Queue Model\n\n== Plain Title\n"
)


def in_a_book(text, **more):
    return found({"book.adoc": BOOK, "parts/one.adoc": text, "parts/two.adoc": "Two.", **more})


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("See <<queue-modle>>.", "queue-modle", "queue-model"),
        ("See <<nowhere,the\nrest>>.", "nowhere", None),
        ("See xref:nowhere[it].", "nowhere", None),
        ("It is {prodcut}.", "prodcut", "product"),
        ("include::tow.adoc[]", "tow.adoc", "two.adoc"),
    ],
)
def test_a_dead_reference_in_asciidoc(text, wrong, right):
    assert in_a_book(text) == [("reference", wrong, right)]


@pytest.mark.parametrize(
    "text",
    [
        "See <<queue-model>>, <<Queue Model>> and <<_plain_title,that>>.",
        "It is {PRODUCT} in {cpp}, and not \\{other} or +{third}+.",
        "Shift with a << b and c >> d.",
        "----\n<<nowhere>> {nothing}\n----",
        "include::{generated}/table.adoc[]\n\ninclude::maybe.adoc[opts=optional]",
        "// <<nowhere>>",
        "{acmeFlush} returns {ACME_SUCCESS}.",
        "See <<local memory>>.\n\n[[local-memory]]local memory::\n  It is near.",
    ],
)
def test_a_live_reference_in_asciidoc(text):
    assert in_a_book(text) == []


def test_an_anchor_of_another_book_is_out_of_reach():
    [defect] = lint({"a.adoc": "= A\n:toc:\n\n[[intro]]\n== Intro\n", "b.adoc": "= B\n:toc:\n\nSee <<intro>>.\n"})
    assert (defect.path, defect.message) == ("b.adoc", "The anchor “intro” is in another book.")


def test_the_registry_and_the_makefile_define_attributes():
    more = {"api.xml": REGISTRY, "Makefile": "OPTS = -a revision=3"}
    assert in_a_book("{acmeFlush} {ACME_BAD_QUEUE_anchor} {revision} <<acmeFlush>>", **more) == []


SPHINX = {
    "docs/conf.py": 'rst_prolog = ".. |name| replace:: Acme"',
    "docs/guide/queues.rst": ".. _Queue-Model:\n\nQueues\n======\n",
    "docs/notes.md": "# Notes\n\n## Known problems\n",
    ".gitignore": "/docs/built/\n",
}


@pytest.mark.parametrize(
    ("path", "text", "wrong", "right"),
    [
        ("a.rst", "See :ref:`it <queue-modle>`.", "queue-modle", "queue-model"),
        ("a.rst", "See :doc:`/guide/queue`.", "/guide/queue", "/guide/queues"),
        ("a.rst", "See `Nothing here`_.", "Nothing here", None),
        ("a.rst", "It is |nmae|.", "nmae", None),
        ("a.rst", ".. literalinclude:: gone.cpp", "gone.cpp", None),
        ("a.rst", ".. toctree::\n   :hidden:\n\n   notes\n   gone\n", "gone", None),
        ("a.md", "See [it](guide/queues.md).", "guide/queues.md", "guide/queues.rst"),
        ("a.md", "See [it](notes.md#known-problem).", "known-problem", "known-problems"),
        ("a.md", "See {ref}`gone`.", "gone", None),
    ],
)
def test_a_dead_reference_in_a_sphinx_project(path, text, wrong, right):
    assert found({**SPHINX, f"docs/{path}": text}) == [("reference", wrong, right)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rst", "Own Title\n=========\n\n:ref:`queue-model`, :doc:`notes`, :doc:`other:page`, `own title`_, |name|."),
        ("a.rst", ".. include:: built/table.rst\n\nWrite ``see :ref:`gone` here`` for that."),
        ("a.md", "[a](guide/queues), [b](notes.md#known-problems), [c](https://example.org/x), [d](../../../issues)."),
        ("a.md", "Write `[a](gone.md)`, and see [the folder](guide/)."),
    ],
)
def test_a_live_reference_in_a_sphinx_project(path, text):
    assert found({**SPHINX, f"docs/{path}": text}) == []


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": "[It](b.md#keys)", "b.md": "# B\n\n> ## Keys\n"},
        {"a.md": "[It](b.md#keys)", "b.md": "# B\n\nAll keys { #keys }\n"},
        {"a.md": "[It](b.md#keys)", "b.md": '# B\n\n--8<-- "keys.md"\n'},
        {"a.md": "![It](/static/logo.png)"},
        {"a.md": "There are two\n[kinds of page]: Project pages and others."},
        {"mkdocs.yml": "", "a.md": "[It](../guide/keys)"},
        {"conf.py": "intersphinx_mapping = {}", "a.rst": "See :doc:`library/re`."},
        {"conf.py": "", "a.rst": "See :doc:`doxygen/html/files`."},
        {"conf.py": "", "includes/a.rst": "See :doc:`b`.", "b.rst": "Text."},
        {"conf.py": "", "a.md": "See {numref}`grid`.\n\n:::{figure-md} grid\nA grid.\n:::\n"},
        {"a.adoc": ":first-token   : 7\n\nIt is {first-token}, in the set {_d_}."},
        {"a.adoc": "See xref:attachment$model.obj[it]."},
        {"templates/a.md": "[It](#known-issues)"},
        {"a.adoc": "= A\n\n== Build Options\n\nSee <<build-options>>."},
        {"a.adoc": "ifndef::base[:base: x]\n\nIt is at {base}."},
        {"antora.yml": "name: a\n", "a.adoc": "include::partial$b.adoc[]\n\nIt is {site-version}."},
        {"a.txt": ":Version: 1\n\nSee the `home page`_.\n\n.. _home page: https://example.org\n"},
    ],
)
def test_what_a_site_generator_resolves_is_left_alone(files):
    assert found(files) == []


def test_an_anchor_that_differs_by_a_short_word_is_no_sure_repair():
    text = "[[sync-with-egl-fences]]\nSee <<sync-with-gl-fences>>."
    assert found({"a.adoc": text}) == [("reference", "sync-with-gl-fences", None)]


def test_an_anchor_made_from_an_attribute_is_no_repair():
    text = ":op_load: Fetch\n\n[[{op_load}]]\nSee <<OpLoad>>."
    assert found({"a.adoc": text}) == [("reference", "OpLoad", None)]
