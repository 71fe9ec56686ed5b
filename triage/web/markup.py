"""Other people's Markdown as safe HTML. Their HTML stays text, and their images become links."""

from collections.abc import Sequence
from html import escape
from typing import Any

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

LONGEST_MARKDOWN = 10_000  # the parser takes up to 30 microseconds a character
LONGEST_COMMENT = 4000  # a longer one shows as text, so that unclosed ones cost no search to the end
_TAGS = {"a", "blockquote", "br", "code", "em", "h4", "hr", "li", "ol", "p", "pre", "s", "strong", "ul"}
_CLEANER = nh3.Cleaner(
    tags=_TAGS | {"table", "tbody", "td", "th", "thead", "tr"},
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",  # on GitHub they lead to GitHub; here they would lead to our own pages
    link_rel="noopener noreferrer nofollow",
)


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        image = tokens[idx]
        return f'<a href="{escape(str(image.attrs["src"]))}">[{escape(image.content or "image")}]</a>'

    def heading_open(self, *_: Any) -> str:
        return "<h4>"

    def heading_close(self, *_: Any) -> str:
        return "</h4>"


def _comment(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Skip a comment that has lines to itself, as GitHub does: the instructions of templates are such."""
    start = state.bMarks[first] + state.tShift[first]
    if state.is_code_block(first) or not state.src.startswith("<!--", start):
        return False
    end = state.src.find("-->", start, min(start + LONGEST_COMMENT, state.eMarks[limit - 1]))
    last = first + state.src.count("\n", start, end)
    if end < 0 or state.src[end + 3 : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


_PARSER = MarkdownIt("js-default", {"breaks": True, "linkify": True, "maxNesting": 20}, renderer_cls=_Renderer)
_PARSER.block.ruler.before("fence", "comment", _comment, {"alt": ["paragraph"]})
_PARSER.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]  # README.md is no host


def markdown(text: str) -> SafeString:
    """The lines past the limit are shown as they were typed."""
    end = len(text) if len(text) <= LONGEST_MARKDOWN else text.rfind("\n", 0, LONGEST_MARKDOWN) + 1
    rest = f"<pre>{escape(text[end:])}</pre>" if text[end:].strip() else ""
    return mark_safe(_CLEANER.clean(_PARSER.render(text[:end]) + rest))
