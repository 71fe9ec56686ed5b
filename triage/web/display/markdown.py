"""Render other people's Markdown as safe HTML. Their HTML stays text, and their images become links.

A few kilobytes of Markdown can take seconds to parse and give megabytes of HTML. So the work is counted, in steps of
the parser, and a text that takes too many is shown as it was typed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

MAX_MARKDOWN_LENGTH = 10_000  # characters; the lines after them are not parsed
MAX_HTML_COMMENT_LENGTH = 4000  # a longer one shows as text, so that unclosed ones cost no search to the end
MAX_STEPS = 6000  # for one text; prose takes about one for five characters
MAX_NESTING = 20
CHARACTERS_PER_STEP = 20  # scanning or copying this many counts as one step
_LINK_TARGET = re.compile(r"\]\((?=(\s*\S*))")
_TAGS = {"a", "blockquote", "br", "code", "em", "h4", "hr", "li", "ol", "p", "pre", "s", "strong", "ul"}
_CLEANER = nh3.Cleaner(
    tags=_TAGS | {"table", "tbody", "td", "th", "thead", "tr"},
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",  # on GitHub they lead to GitHub; here they would lead to our own pages
    link_rel="noopener noreferrer nofollow",
)


class Rendered(NamedTuple):
    html: SafeString
    steps: int


class _TooComplexError(Exception):
    pass


@dataclass
class _StepCounter:
    steps: int = 0
    block_tokens: int = 0  # those that have been counted

    def add(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise _TooComplexError


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        image = tokens[idx]
        return f'<a href="{escape(str(image.attrs["src"]))}">[{escape(image.content or "image")}]</a>'

    def heading_open(self, *_: Any) -> str:
        return "<h4>"

    def heading_close(self, *_: Any) -> str:
        return "</h4>"


def _skip_html_comment(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Skip an HTML comment that has lines to itself, as GitHub does. Issue templates keep their instructions there."""
    start = state.bMarks[first] + state.tShift[first]
    if state.is_code_block(first) or not state.src.startswith("<!--", start):
        return False
    end = state.src.find("-->", start, min(start + MAX_HTML_COMMENT_LENGTH, state.eMarks[limit - 1]))
    last = first + state.src.count("\n", start, end)
    if end < 0 or state.src[end + 3 : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


def _count_block_step(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A rule that matches nothing. It runs for each block and line, so it sees a table grow row by row."""
    if state.level >= MAX_NESTING - 2:  # a list opens two levels, and the parser drops the text that is deeper
        raise _TooComplexError
    counter: _StepCounter = state.env["counter"]
    new_tokens, counter.block_tokens = len(state.tokens) - counter.block_tokens, len(state.tokens)
    counter.add(1 + new_tokens)
    return False


def _count_inline_step(state: StateInline, silent: bool) -> bool:
    """A rule that matches nothing. It runs for each piece of text, and again whenever the parser looks ahead."""
    state.env["counter"].add(1)
    return False


_PARSER = MarkdownIt("js-default", {"breaks": True, "linkify": True, "maxNesting": MAX_NESTING}, renderer_cls=_Renderer)
_PARSER.block.ruler.before("fence", "html_comment", _skip_html_comment, {"alt": ["paragraph"]})
_PARSER.block.ruler.before(
    "table", "count", _count_block_step, {"alt": ["paragraph", "reference", "blockquote", "list"]}
)
_PARSER.inline.ruler.before("text", "count", _count_inline_step)
_PARSER.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]  # README.md is no host


def markdown(text: str) -> SafeString:
    return render_markdown(text).html


def render_markdown(text: str) -> Rendered:
    """Return the HTML and the steps that it took. Whatever is past a limit is shown as it was typed."""
    end = len(text) if len(text) <= MAX_MARKDOWN_LENGTH else text.rfind("\n", 0, MAX_MARKDOWN_LENGTH) + 1
    counter = _StepCounter()
    try:
        html, rest = _to_html(text[:end], counter), text[end:]
    except _TooComplexError:
        html, rest = "", text
    if rest.strip():
        html += f"<pre>{escape(rest, quote=False)}</pre>"
    return Rendered(mark_safe(html), min(counter.steps, MAX_STEPS))


def _to_html(text: str, counter: _StepCounter) -> str:
    # The parser reads on from each "](" to the next space, within a single step.
    scanned = sum(match.end(1) - match.start(1) for match in _LINK_TARGET.finditer(text))
    counter.add((len(text) + scanned) // CHARACTERS_PER_STEP)
    env = {"counter": counter}
    blocks = _PARSER.parse(text, env)
    for block in blocks:
        for token in block.children or ():
            # One long reference can be the address and title of thousands of links.
            counter.add(1 + sum(len(str(value)) for value in token.attrs.values()) // CHARACTERS_PER_STEP)
    return _CLEANER.clean(_PARSER.renderer.render(blocks, _PARSER.options, env))
