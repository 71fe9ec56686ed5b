"""Markdown and MyST."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from triage.doctree.parsers.outline import MAX_TITLE_LENGTH, Declaration, Heading, LineCounter, tidy

# Only the rules that decide what is a heading: the others would take most of the time.
_BLOCKS = (
    MarkdownIt("zero")
    .enable(["code", "fence", "heading", "lheading", "hr", "list"])
    .disable(["inline", "text_join"])
    .use(front_matter_plugin)
)
_TARGET = re.compile(r"^\(([\w:. -]+)\)= *$|<a (?:name|id)=[\"']([^\"'\n]{1,200})", re.MULTILINE)
_INCLUDE = re.compile(r"^ *+(?:`{3,}+|:{3,}+)\{(?:literal)?include\} +(\S+)", re.MULTILINE)
_INLINE = re.compile(r"</?a\b[^<>]*>|\]\([^()]*\)|[`*\[]|\\(?=[\W_])")


def headings(text: str) -> Iterator[Heading]:
    rows = text.split("\n")
    used: Counter[str] = Counter()
    for opening, content in pairwise(_BLOCKS.parse(text.replace("\r", " "))):
        if opening.type == "heading_open" and opening.map:
            index = opening.map[0]
            title = tidy(_INLINE.sub("", content.content[: 2 * MAX_TITLE_LENGTH]))
            above = index - 1 if rows[index - 1].strip() else index - 2
            target = _TARGET.fullmatch(rows[above]) if above >= 0 else None
            first, labels = (above, [_label(target)]) if target else (index, [])
            yield Heading(first + 1, int(opening.tag[1]), title, (_slug(title, used), *labels))


def declarations(text: str) -> Iterator[Declaration]:
    line_at = LineCounter(text)
    yield from (Declaration(line_at(match.start()), "anchor", _label(match)) for match in _TARGET.finditer(text))
    yield from (Declaration(line_at(match.start()), "include", match[1]) for match in _INCLUDE.finditer(text))


def _label(target: re.Match[str]) -> str:
    return target[1] or target[2]


def _slug(title: str, used: Counter[str]) -> str:
    """Return the anchor that GitHub would give this title."""
    slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
    used[slug] += 1
    return slug if used[slug] == 1 else f"{slug}-{used[slug] - 1}"
