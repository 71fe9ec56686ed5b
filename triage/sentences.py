"""What a person says in their own words: Markdown as sentences, without code blocks, quotations and comments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

MAX_CHARACTERS = 8000  # characters, since statuses are judged while the database is locked for writing
_MARKDOWN = MarkdownIt("commonmark").enable("strikethrough").disable("html_block")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FENCED = re.compile(r"^ {0,3}(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^ {0,3}\1|\Z)", re.MULTILINE)
_THREAD_URL = re.compile(r"/(?:issues|pull)/\d")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) +")
_CODE = re.compile(r"`[^`]*`")
_GLUE = "\N{NO-BREAK SPACE}"


class Sentence(NamedTuple):
    shown: str  # for quoting
    said: str  # for matching: inline code is blanked and apostrophes are straight


@lru_cache(maxsize=64)
def sentences(markdown: str) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(" ".join(text.split()), " ".join(_CODE.sub("``", text).replace("’", "'").split()))
        for paragraph in _paragraphs(markdown)
        for line in paragraph.splitlines()
        for text in _SENTENCE_END.split(line)
        if text.strip()
    )


def gist(markdown: str) -> str:
    return " ".join(sentence.shown for sentence in sentences(markdown))


def _paragraphs(markdown: str) -> Iterator[str]:
    quoted = 0
    for token in _MARKDOWN.parse(_shortened(_COMMENT.sub("", markdown.removeprefix("\ufeff").replace("\r\n", "\n")))):
        if token.tag == "blockquote":
            quoted += token.nesting
        elif token.children and not quoted and not token.content.startswith("[ ]"):
            yield "".join(_words(token.children))


def _shortened(markdown: str) -> str:
    """Cut long Markdown: code blocks first, then the middle. Cuts are at line ends, as half a sentence can mislead."""
    if len(markdown) > MAX_CHARACTERS:
        markdown = _FENCED.sub("", markdown)
    if len(markdown) <= MAX_CHARACTERS:
        return markdown
    start, end = markdown[: MAX_CHARACTERS // 2], markdown[-MAX_CHARACTERS // 2 :]
    return start.rsplit("\n", 1)[0] + "\n\n" + end.split("\n", 1)[-1]


def _words(tokens: list[Token]) -> Iterator[str]:
    """Yield the text of inline tokens. A link to a thread gives its address, and struck-out words give nothing."""
    silent_until = ""
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True):
        if silent_until:
            silent_until = "" if token.type == silent_until else silent_until
        elif token.type == "s_open":
            silent_until = "s_close"
        elif token.type == "link_open" and _THREAD_URL.search(address := str(token.attrs["href"])):
            silent_until = "link_close"
            yield address
        elif token.type == "code_inline":
            yield f"`{token.content.replace('`', '').replace(' ', _GLUE)}`"
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n" if following.content[:1].isupper() else " "
        elif token.type == "text":
            yield token.content
