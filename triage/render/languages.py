"""What is particular to each markup language, chosen by a file's name."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from triage.doctree.blocks import BlockKind, blocks_of
from triage.render import doxygen, markdown, rst
from triage.render.asciidoc import blocks as asciidoc
from triage.render.asciidoc import context as asciidoc_context


def _nothing(text: str) -> Iterator[tuple[str, str]]:
    return iter(())


@dataclass(frozen=True)
class MarkupLanguage:
    to_html: Callable[[str, Mapping[str, str]], str]  # of a text and the definitions that it uses
    syntax: re.Pattern[str]  # finds the words that are markup, not text
    leads: Callable[[str], Callable[[int], str]]  # of a file's text, and then of an offset into it
    definitions: Callable[[str], Iterator[tuple[str, str]]] = _nothing


ASCIIDOC = MarkupLanguage(asciidoc.to_html, asciidoc.SYNTAX, asciidoc_context.Leads, asciidoc_context.definitions)
RST = MarkupLanguage(rst.to_html, rst.SYNTAX, rst.leads, rst.definitions)
MARKDOWN = MarkupLanguage(markdown.to_html, markdown.SYNTAX, markdown.leads)
DOXYGEN = MarkupLanguage(doxygen.to_html, doxygen.SYNTAX, doxygen.leads)
_BY_SUFFIX = {
    **dict.fromkeys(("adoc", "asciidoc", "asc", "txt"), ASCIIDOC),
    **dict.fromkeys(("md", "markdown"), MARKDOWN),
    **dict.fromkeys(("h", "hh", "hpp", "dox"), DOXYGEN),
    "rst": RST,
}


def language_of(path: str) -> MarkupLanguage | None:
    """None for code and other files that read best as they are."""
    language = _BY_SUFFIX.get(path.rpartition(".")[2].lower())
    is_code = language is ASCIIDOC and blocks_of(path, "word")[0].kind is BlockKind.CODE  # as CMakeLists.txt is
    return None if is_code else language
