"""An issue taken apart: its links, its quotations and its own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import unquote

from triage.records import Thread

MAX_CHARACTERS = 20_000  # of a body or a comment; what follows is logs
MAX_COMMENTS = 20
MAX_LINKS = 40
MAX_QUOTATIONS = 60
MIN_BOLD_WORDS = 6

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FORM_LINE = re.compile(r"^(?:#{3} [^\n`]{1,40}|_No response_|[ \t]*+[-*] \[ \] .*)$", re.MULTILINE)
_FENCED = re.compile(r"^[ \t>]*+(```|~~~)[^\n`]*+\n(.*?)(?:^[ \t>]*+\1|\Z)", re.DOTALL | re.MULTILINE)
_BLOCKQUOTE = re.compile(r"(?:^ {0,6}>.*+\n?)++", re.MULTILINE)
_IN_QUOTES = re.compile(
    r"""["“„«]([^"“”»\n]{3,400}+)["”“»]
    | (?<![\w*])[_*]{1,3}+(\w[^_*\n]{12,400}+)[_*]
    | (?<!\S)["“](\w(?:[^"“”\n]|\n(?=[ ]*\w)){3,400}+)(?<=\S)["”](?!\w)  # wrapped
    | (?<!\S)['‘](\w(?:[^'’"\n]|(?<=\w)['’](?=\w)){20,400}+)['’](?!\w)  # a sentence in single quotes
    """,
    re.VERBOSE,
)
_IN_BACKTICKS = re.compile(r"`([^`\n]{1,400}+)`")
_TEXT_FRAGMENT = re.compile(r":~:text=(?:[^\s,&]*-,)?([^\s,&]+)")  # a browser's "copy link to highlight"
_LINK = re.compile(
    r"(?:\[([^\[\]\n]{0,200}+)\]\()?"
    r"(?:https?://|(?<![\w./@-])(?=(?:[a-z\d-]{1,63}+\.){1,4}(?:com|org|io|net|dev)/))"
    r"((?:[^\s<>()\[\]\"`|]|\([^\s()]{0,200}+\))++)(?(1)\)?)"
)


class ReportLink(NamedTuple):
    address: str  # the host and path, decoded
    fragment: str
    label: str
    quoted: bool  # it came along with pasted text


class Quotation(NamedTuple):
    text: str
    kind: Literal["quote", "code", "inline"]  # a block quote; a code block or span; in quotation marks or italics


@dataclass(frozen=True)
class Report:
    title: str
    prose: str  # the body without code blocks, link addresses and template text
    code: str
    links: tuple[ReportLink, ...]
    quotations: tuple[Quotation, ...]
    code_spans: tuple[str, ...]

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.prose}"


def read_report(title: str, body: str) -> Report:
    body = _visible(body)
    title = title[:MAX_CHARACTERS]
    prose = _without_links(_FORM_LINE.sub("", _FENCED.sub("", body)))
    return Report(
        title=_without_links(title),
        prose=prose,
        code="\n".join(match[2] for match in _FENCED.finditer(body)),
        links=tuple(dict.fromkeys(_links(f"{title}\n{body}")))[:MAX_LINKS],
        quotations=tuple(quotations(f"{title}\n\n{body}")),
        code_spans=tuple(_IN_BACKTICKS.findall(f"{title}\n{prose}")),
    )


def read_comments(thread: Thread) -> Report:
    """Read the first comments as one report. The caller has left out those of bots."""
    posts = thread.comments[:MAX_COMMENTS]
    return read_report("", "\n\n".join(post.body[: MAX_CHARACTERS // 5] for post in posts))


def quotations(body: str) -> list[Quotation]:
    """Return every stretch of a text that may be copied from the docs."""
    body = _visible(body)
    found = [Quotation(match[2], "code") for match in _FENCED.finditer(body)]
    body = _without_links(_FENCED.sub("", body))
    found += (Quotation(re.sub(r"(?m)^[ >]+", "", quote), "quote") for quote in _BLOCKQUOTE.findall(body))
    body = _BLOCKQUOTE.sub("", body)
    inline = (match for match in _IN_QUOTES.finditer(body) if not _only_stressed(match[0]))
    found += (Quotation(match[match.lastindex or 0], "inline") for match in inline)
    found += (Quotation(span, "code") for span in _IN_BACKTICKS.findall(body) if " " in span)
    stripped = (Quotation(text.strip(), kind) for text, kind in found if text.strip())
    return list(dict.fromkeys(stripped))[:MAX_QUOTATIONS]


def _only_stressed(marked: str) -> bool:
    """A few words in bold are the reporter's own."""
    return marked.startswith(("**", "__")) and len(marked.split()) < MIN_BOLD_WORDS


def _visible(body: str) -> str:
    return _HIDDEN.sub("", body[:MAX_CHARACTERS].removeprefix("\ufeff").replace("\r\n", "\n"))


def _without_links(text: str) -> str:
    return _LINK.sub(_words_of_link, text)


def _words_of_link(link: re.Match[str]) -> str:
    highlighted = _TEXT_FRAGMENT.search(link[2])
    return (link[1] or "") + (f" “{unquote(highlighted[1])}”" if highlighted else "")


def _links(text: str) -> Iterator[ReportLink]:
    for row in text.split("\n"):
        for match in _LINK.finditer(row):
            address, _, fragment = match[2].rstrip(".,;:!?'*").partition("#")
            address, fragment = unquote(address.partition("?")[0]), unquote(fragment.partition(":~:")[0])
            yield ReportLink(address, fragment, match[1] or "", row.lstrip()[:1] == ">")
