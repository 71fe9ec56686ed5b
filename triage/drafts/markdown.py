"""Put other people's text into Markdown for GitHub, where it must stay text and notify nobody."""

import re
from urllib.parse import quote

from markdown_it import MarkdownIt

from triage.input_text import one_line

JOINER = "\N{WORD JOINER}"  # invisible, and ends a mention, a reference or a keyword for GitHub
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])")
_CODE_OR_MARKUP = re.compile(rf"(?P<code>(?<!`)`[^`]+`(?!`))|{_MARKUP.pattern}")
_LIST_MARKER = re.compile(r"^(\d*)((?<=\d)[.)]|^[-+])(?= |$)")
_BEFORE_NUMBER = re.compile(r"(?:#|GH-|/(?:issues|pull)/)(?=\d)", re.IGNORECASE)
_COMMONMARK = MarkdownIt("commonmark")


def literal(text: str) -> str:
    """Return one line that Markdown shows as it is, and in which nobody is mentioned."""
    return _LIST_MARKER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text))).replace("@", f"@{JOINER}")


def inert(text: str) -> str:
    """Return `literal` text that keeps its inline code, and whose "Fixes #12" links and closes nothing."""
    line = _CODE_OR_MARKUP.sub(lambda found: found["code"] or f"\\{found[0]}", one_line(text))
    return _BEFORE_NUMBER.sub(rf"\g<0>{JOINER}", _LIST_MARKER.sub(r"\1\\\2", line)).replace("@", f"@{JOINER}")


def link(text: str, url: str) -> str:
    return f"[{inert(text)}]({quote(url, safe='%/:#?=&')})"


def ends_cleanly(markdown: str) -> bool:
    """Return whether a paragraph after this text would be shown as one. An open code block or comment swallows it."""
    tokens = _COMMONMARK.parse(f"{markdown}\n\nEnd")
    in_comment = any(token.type == "html_block" and _opens_comment(token.content) for token in tokens)
    return tokens[-1].type == "paragraph_close" and not in_comment


def _opens_comment(html: str) -> bool:
    return html.rfind("<!--") > html.rfind("-->")
