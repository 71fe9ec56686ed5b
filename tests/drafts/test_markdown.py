import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from triage.drafts.markdown import JOINER, ends_cleanly, inert, link
from triage.input_text import one_line

PIECES = ["@sam", "@org/team", "Fixes #12", "closes a/b#3", "GH-4", "https://github.com/a/b/issues/5", "`", "``", "\\"]
PIECES += ["[x](y)", "]", "<b>", "&#64;sam", "*", "_", "1. ", "- ", "> ", "\n", " ", "word", "<!--", "![", "{fix}"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def inline(markdown):
    return [child for token in MarkdownIt("commonmark").parse(markdown) for child in token.children or ()]


@given(texts)
def test_quoted_text_mentions_nobody_refers_to_nothing_and_has_no_markup(text):
    tokens = inline(inert(text))
    shown = "".join(token.content for token in tokens)
    assert {token.type for token in tokens} <= {"text", "code_inline"}
    assert not re.search(r"@\w|#\d|GH-\d|/issues/\d", shown)
    assert re.sub(f"[` {JOINER}]", "", shown) == re.sub("[` ]", "", one_line(text))


@given(texts)
def test_a_links_text_cannot_change_its_address(text):
    tokens = inline(link(f"A{text}", "https://example.org/a (b).html#c"))
    assert [token.attrs["href"] for token in tokens if token.attrs] == ["https://example.org/a%20%28b%29.html#c"]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("", True),
        ("```\ncode\n```", True),
        ("Write `<!--` there.", True),
        ("<!-- closed -->", True),
        ("- a list\n> a quote", True),
        ("```\ncode", False),
        ("<!-- open", False),
        ("<pre>\nopen", False),
    ],
)
def test_text_that_would_swallow_the_signature_is_known(text, clean):
    assert ends_cleanly(text) == clean
