"""The HTML that all markup languages share. Arguments named `html` are HTML already; all others are text."""

import re
from collections.abc import Iterable
from html import escape
from textwrap import dedent

MAX_NESTING = 12  # of blocks, and of inline markup
ADMONITIONS = {"attention", "caution", "danger", "error", "hint", "important", "note", "tip", "warning"}
_WARNINGS = {"attention", "caution", "danger", "error", "warning", "deprecated"}
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)


class TooComplexError(Exception):
    """The passage is past a limit, and is shown as source."""


def deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise TooComplexError
    return depth + 1


def element(tag: str, html: str, style: str = "", title: str = "") -> str:
    attributes = (f' class="{style}"' if style else "") + (f' title="{escape(title)}"' if title else "")
    return f"<{tag}{attributes}>{html}</{tag}>"


def code(text: str) -> str:
    return element("code", escape(text))


def listing(text: str) -> str:
    return element("pre", escape(dedent(text).strip("\n"))) if text.strip() else ""


def heading(html: str) -> str:
    return element("p", html, "doc-heading")  # a real heading would break into the outline of our page


def caption(html: str) -> str:
    return element("p", html, "doc-caption") if html else ""


def aside(text: str, label: str = "") -> str:
    """What the published page does not show as it stands: a comment, a condition, an included file."""
    return element("span", f"{element('b', escape(label))} {escape(text)}" if label else escape(text), "doc-aside")


def admonition(kind: str, html: str, title_html: str = "") -> str:
    style = "doc-note doc-warning" if kind.lower() in _WARNINGS else "doc-note"
    return element("div", caption(title_html or escape(kind.capitalize())) + html, style) if html or title_html else ""


def link(target: str, html: str) -> str:
    """Only a web address leads anywhere. A cross-reference tells its target when pointed at."""
    if _WEB_ADDRESS.match(target):
        return f'<a href="{escape(target)}" title="{escape(target)}">{html}</a>'
    return element("span", html, "doc-reference", target)


def substitution(source: str, html: str) -> str:
    """Text that stands in for a piece of source, as an attribute's value does. It is marked as a whole."""
    return element("data", re.sub(r"</?data\b[^>]*>", "", html), title=source)


def item_list(items_html: Iterable[str], start: int | None = None) -> str:
    """A numbered list if it has a start. Empty items stand for those before the passage: they only count."""
    numbered = [(number, html) for number, html in enumerate(items_html, start or 0) if html]
    if not numbered:
        return ""
    if start is None:
        return element("ul", "".join(element("li", html) for _, html in numbered))
    return element("ol", "".join(f'<li value="{number}">{html}</li>' for number, html in numbered))


def cell(html: str, *, header: bool = False, columns: int = 1, rows: int = 1) -> str:
    tag = "th" if header else "td"
    spans = (f' colspan="{columns}"' if columns > 1 else "") + (f' rowspan="{rows}"' if rows > 1 else "")
    return f"<{tag}{spans}>{html}</{tag}>"


def table(rows_html: Iterable[str]) -> str:
    return element("table", "".join(element("tr", html) for html in rows_html))
