"""Sphinx's directives and roles, which reStructuredText and MyST share. None of them reads a file or runs."""

import csv
import re
from collections.abc import Callable, Mapping
from html import escape
from typing import NamedTuple

from triage.doctree.blocks import BlockKind
from triage.doctree.blocks.rst import directive_body
from triage.render import elements
from triage.render.formulas import formula

OPTION = re.compile(r":([\w-]+):(?:\s+(.*))?")
TEXT_OPTIONS = ("caption", "alt", "description", "keywords")  # the values of other options are markup
OPTION_SYNTAX = rf"^[ \t]*+:(?:(?:{'|'.join(TEXT_OPTIONS)}):|[\w-]++:(?!\S).*)"
_TITLED = re.compile(r"(.*?)\s*<([^<>]+)>", re.DOTALL)
_NOTES = {"seealso": "See also", "versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated"}
_FILES = {"include": "Includes", "literalinclude": "Includes", "image": "Image", "figure": "Figure"}
_CAPTIONED = {"tab-set", "tab-item", "table", "topic", "sidebar", "dropdown", "card", "grid-item-card"}
_ROLE_TAGS = {"sup": "sup", "superscript": "sup", "sub": "sub", "subscript": "sub", "emphasis": "em", "dfn": "em"}
_REFERENCES = {"ref", "doc", "term", "numref", "download", "any"}


class SphinxDirective(NamedTuple):
    name: str
    argument: str
    options: dict[str, str]
    body: str

    @classmethod
    def read(cls, name: str, argument: str, content: str) -> "SphinxDirective":
        """`content` is what stands below the directive's own line, without its indentation."""
        lines = content.split("\n")
        options: dict[str, str] = {}
        last, taken = "", 0
        for line in lines:
            if option := OPTION.fullmatch(line.strip()):
                last = option[1]
                options[last] = option[2] or ""
            elif last in TEXT_OPTIONS and line.startswith(" "):
                options[last] += line
            else:
                break
            taken += 1
        return cls(name.lower(), argument.strip(), options, "\n".join(lines[taken:]))


def directive_html(directive: SphinxDirective, blocks: Callable[[str], str], inline: Callable[[str], str]) -> str:
    """`blocks` and `inline` render the language that the directive stands in."""
    name, argument, options, body = directive
    title = elements.caption(inline(options.get("caption", "")))
    described = "".join(elements.aside(options[key], key.capitalize()) for key in TEXT_OPTIONS[1:] if key in options)
    kind = directive_body(name, argument).kind
    if name in elements.ADMONITIONS or name in _NOTES:
        return elements.admonition(name, blocks(f"{argument}\n{body}"), _NOTES.get(name, ""))
    if name == "admonition":
        return elements.admonition("note", blocks(body), inline(argument))
    if name == "rubric":
        return elements.heading(inline(argument)) + blocks(body)
    if name == "math":
        return formula(f"{argument}\n{body}", block=True)
    if name == "csv-table":
        return elements.caption(inline(argument)) + _csv_table(options.get("header", ""), body, inline)
    if name in _CAPTIONED:
        return elements.caption(inline(argument)) + blocks(body)
    if kind is BlockKind.CODE:
        return title + elements.listing(body)
    if name == "parsed-literal":
        return elements.element("pre", inline(body.strip("\n")))
    label = elements.aside(argument, _FILES.get(name, name))
    return title + label + described + (blocks(body) if kind is BlockKind.PROSE else elements.listing(body))


def role_html(role: str, text: str, definitions: Mapping[str, str]) -> str:
    if role == "math":
        return formula(text)
    if role in _ROLE_TAGS:
        return elements.element(_ROLE_TAGS[role], escape(text))
    titled = _TITLED.fullmatch(text)
    if role.rpartition(":")[2] not in _REFERENCES:
        return elements.code(text)
    if titled and titled[1]:
        return elements.link(titled[2], escape(titled[1]))
    title = definitions.get(f"#{text}")
    return elements.link("", elements.substitution(text, escape(title)) if title else escape(text))


def _csv_table(header: str, body: str, inline: Callable[[str], str]) -> str:
    def rows(text: str, *, header: bool) -> list[str]:
        records = csv.reader((f"{line.strip()}\n" for line in text.splitlines()), skipinitialspace=True)
        return ["".join(elements.cell(inline(field), header=header) for field in row) for row in records if row]

    return elements.table(rows(header, header=True) + rows(body, header=False))
