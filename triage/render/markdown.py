"""Markdown and MyST, parsed by markdown-it. HTML in it stays text, and an image is only named."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from triage.render import elements, rst, sphinx

MAX_TABLE_CELLS = 10_000  # short rows are filled up, so a small text can make many
MAX_LOOK_BACK = 8000  # characters, for the list item that a passage starts in
SYNTAX = re.compile(
    rf"^[ \t>]*+(?:`{{3,}}+|~{{3,}}+|:{{3,}}+)\S*+(?:(?<=code-block\}}).*)?|\{{[\w:-]++\}}(?=`)|^[ \t>]*+\d++[.)](?= )"
    rf"|(?<=> )\[![A-Z]++\]|<br ?/?>|{rst.SYNTAX.pattern}",
    re.MULTILINE,
)
_FENCE = re.compile(r"^[ \t]*+(`{3,}+(?!.*`)|~{3,}+|:{3,}+)(\S*+).*\n", re.MULTILINE)
_TABLE_HEAD = re.compile(r"^[^|\n]*+\|.*+\n(?=.*\|)[ \t|:]*+-[ \t|:-]*+\n", re.MULTILINE)
_UNINDENTED = re.compile(r"^(?:((?:[*+-]|\d++[.)]) ++)|\S)", re.MULTILINE)
_NO_TEXT = "\u200b"
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}(.*)")
_ALERT = re.compile(r"<blockquote>\n<p>\[!([A-Z]+)\]\s*(.*?)</blockquote>", re.DOTALL)
_HTML_COMMENT = re.compile(r"<p>&lt;!--([^<]*)--&gt;</p>")
_LINE_BREAK = re.compile(r"&lt;br ?/?&gt;")


class _PassageRenderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return _LINE_BREAK.sub("<br>", escape(tokens[idx].content))

    def heading_open(self, *_: Any) -> str:
        return '<p class="doc-heading">'

    def heading_close(self, *_: Any) -> str:
        return "</p>"

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        opening, _, env["link_end"] = elements.link(str(tokens[idx].attrs["href"]), "\0").rpartition("\0")
        return opening

    def link_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return str(env["link_end"])

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        image = tokens[idx]
        return elements.aside(f"{image.content} {image.attrs['src']} {image.attrs.get('title', '')}", "Image")

    def myst_role(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return sphinx.role_html(tokens[idx].meta["name"], tokens[idx].content, env["definitions"])

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        token, definitions, depth = tokens[idx], env["definitions"], elements.deeper(env["depth"])
        if not (found := _DIRECTIVE.match(token.info.strip())):
            return elements.listing(token.content)
        if found[1] == "eval-rst":
            return rst.to_html(token.content, definitions, depth)
        return sphinx.directive_html(
            sphinx.SphinxDirective.read(found[1], found[2], token.content),
            lambda text: to_html(text, definitions, depth),
            lambda text: _PARSER.renderInline(text, {**env, "depth": depth}),
        )


# A passage seldom holds the definitions of its reference links, and one long one could be repeated without end.
_PARSER = MarkdownIt("js-default", {"linkify": True, "maxNesting": 20}, renderer_cls=_PassageRenderer)
_PARSER.disable("reference").use(colon_fence_plugin).use(myst_role_plugin)
_PARSER.add_render_rule("colon_fence", _PassageRenderer.fence)
_PARSER.add_render_rule("myst_role", _PassageRenderer.myst_role)
_PARSER.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]  # README.md is no host


def to_html(text: str, definitions: Mapping[str, str], depth: int = 0) -> str:
    lines = text.split("\n")
    if max(line.count("|") for line in lines) * len(lines) > MAX_TABLE_CELLS:
        raise elements.TooComplexError
    html = _PARSER.render(text, {"definitions": definitions, "depth": depth}).replace(f"<p>{_NO_TEXT}</p>", "")
    html = _HTML_COMMENT.sub(r'<span class="doc-aside">\1</span>', html)
    return _ALERT.sub(lambda alert: elements.admonition(alert[1], f"<p>{alert[2]}"), html)


def leads(text: str) -> Callable[[int], str]:
    return lambda offset: _lead(text[:offset]) or _item_around(text[:offset], text[offset : offset + 1000])


def _lead(above: str) -> str:
    """The fences that are open, and the head of the table that goes on."""
    fences: list[re.Match[str]] = []
    for fence in _FENCE.finditer(above):
        if fences and not fence[2] and fence[1].startswith(fences[-1][1]):
            fences.pop()
        elif not fences or _can_hold(fences[-1], fence):
            fences.append(fence)
    in_code = fences and not fences[-1][2].startswith("{")
    head = None if in_code else _TABLE_HEAD.search(above.rpartition("\n\n")[2])
    return "".join(f"{fence[1]}{fence[2]}\n" for fence in fences) + (head[0] if head else "")


def _item_around(above: str, passage: str) -> str:
    """An empty item for the one that the passage is indented under. Without it, indented text would be code."""
    outer = _UNINDENTED.findall(above[-MAX_LOOK_BACK:])
    if not (passage.lstrip("\n").startswith(" ") and outer and outer[-1]):
        return ""
    return f"{outer[-1]}{_NO_TEXT}\n" + "\n" * above.endswith("\n\n")


def _can_hold(outer: re.Match[str], inner: re.Match[str]) -> bool:
    return outer[2].startswith("{") and not inner[1].startswith(outer[1])
