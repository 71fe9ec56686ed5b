"""AsciiDoc, by a scanner that visits only the lines that give structure."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal

from triage.doctree.outline import ENTRY, IDENTIFIER, LONGEST_TITLE, Heading, LineCounter, Mark, tidy

# A leading newline, unlike ^, lets the regex engine skip ahead.
_FENCE = re.compile(r"\n(-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|```)(?:(?<=`)\w++)?(?=\n)")
_STRUCTURE = re.compile(
    r"\n(?=[-=\[])(?:(?P<depth>={1,6})[ \t]++(?P<title>\S.*)"
    r"|(?P<open>--)(?=\n)"
    r"|\[(?P<attributes>(?=.*(?:refpage=|synopsis)).*))"
)
_NOT_PROSE = re.compile(r"[\[:=]|//|--|\.\.|\+\+|<<<|'''|```|\|==|\w+::")
_ID = re.compile(r"\[\[\[?([A-Za-z_:][\w:.-]*+)(?:,[^\]\n]{0,200})?\]\]|\[#([\w:.-]++)|[\[, ]id=[\"']?([\w:.-]++)")
_REFPAGE = re.compile(r"\b(?:refpage|alias)=[\"']([^\"'\n]*)")
_INCLUDE = re.compile(r"\ninclude::([^\[\n]+)\[")
_TERM = re.compile(r"\{(\w+)_anchor\}")
_TABLE = re.compile(r"\n\.([^\s.].*)\n(?:\[.*\n){0,4}\|===")
_DEFINITION = re.compile(r"\n(?:\[\[[^\]\n]*\]\])?([^\s/:].{0,80}?) ?::(?=\n)")
_BOLD_FUNCTION = re.compile(r"\*(?<=\w \*)(\w++)\* ?\(")
_CELL_SIGNATURE = re.compile(r"\na[@|]\n\[source.*\n----\n((?:.+\n){1,3})")
_CALLED = re.compile(r"\b(\w++)\(")
_INLINE = re.compile(r"\[\[[^\[\]]*\]\]|\[\w+\](?=#)|[#*`^]|\\(?=\W)|\b_(?=[^\W_])|(?<=[^\W_])_\b")
_REFERENCE = re.compile(r"<<(?:[^<>,]*, ?)?([^<>]*)>>")
_ATTRIBUTE = re.compile(r"\{(\w+?)(?:_anchor|(?<=[a-z\d])_[A-Z]+)?\}")


def headings(text: str) -> Iterator[Heading]:
    text = f"\n{text}\n"
    line_at = LineCounter(text)
    used: Counter[str] = Counter()
    refpage_fences = 0  # that are yet to come
    for match in _STRUCTURE.finditer(_without_verbatim(text)):
        line = line_at(match.start())
        if match["open"] and refpage_fences:
            refpage_fences -= 1
            if not refpage_fences:
                yield Heading(line + 1, ENTRY, "")
        elif match["title"] and not _continues_paragraph(text, match.start()):
            above = _metadata_above(text, match.start())
            title = _plain_title(match["title"].rstrip("= \t"))
            anchors = _ids(*above, match["title"]) or (_generated_id(title, used),)
            yield Heading(line - len(above), len(match["depth"]), title, anchors, _numbering(above))
        elif match["attributes"]:
            above = _metadata_above(text, match.start())
            anchors = _ids(*above, match[0])
            if names := " ".join(_REFPAGE.findall(match[0])).split():
                refpage_fences = 2
                yield Heading(line - len(above), ENTRY, tidy(names[0]), (*anchors, *names))
            elif captions := [row[1:] for row in above if row.startswith(".")]:
                yield Heading(line - len(above), ENTRY, _plain_title(captions[0]), anchors)


def marks(text: str) -> Iterator[Mark]:
    text = f"\n{text}\n"
    prose = _without_verbatim(text)
    line_at = LineCounter(text)

    def line(match: re.Match[str]) -> int:
        return line_at(match.start() + 1) - 1

    yield from (Mark(line(match), "include", match[1]) for match in _INCLUDE.finditer(text))
    yield from (Mark(line(match), "anchor", match[match.lastindex or 0]) for match in _ID.finditer(prose))
    yield from (Mark(line(match), "term", match[1]) for match in _TERM.finditer(prose))
    yield from (Mark(line(match), "table", _plain_title(match[1])) for match in _TABLE.finditer(prose))
    for match in chain(_DEFINITION.finditer(prose), _BOLD_FUNCTION.finditer(prose)):
        yield Mark(line(match), "symbol", _plain_title(match[1]))
    for match in _REFPAGE.finditer(prose):
        yield from (Mark(line(match), "symbol", name) for name in match[1].split() if IDENTIFIER.fullmatch(name))
    for match in _CELL_SIGNATURE.finditer(text):
        if called := _CALLED.search(match[1]):
            yield Mark(line(match), "symbol", called[1])


def _without_verbatim(text: str) -> str:
    """The text with listings and comment blocks blanked. A fence that is never closed hides nothing."""
    kept, position, unclosed = [], 0, set()
    while match := _FENCE.search(text, position):
        fence = match[1]
        end = -1 if fence in unclosed else text.find(f"\n{fence}\n", match.end())
        if end < 0:
            unclosed.add(fence)
            end = match.start()
        end += len(fence) + 1
        kept += text[position : match.start()], " " * (end - match.start())
        position = end
    return "".join((*kept, text[position:]))


def _continues_paragraph(text: str, newline: int) -> bool:
    previous = text[text.rfind("\n", 0, newline) + 1 : newline].strip()
    return bool(previous) and not _NOT_PROSE.match(previous)


def _metadata_above(text: str, newline: int) -> list[str]:
    """The anchors, attribute lists and caption that stand directly above a line."""
    rows: list[str] = []
    while newline > 0 and len(rows) < 5:
        start = text.rfind("\n", 0, newline)
        row = text[start + 1 : newline].rstrip()
        if not ((row.startswith("[") and row.endswith("]")) or re.match(r"\.[^\s.]", row)):
            break
        rows.insert(0, row)
        newline = start
    return rows


def _ids(*rows: str) -> tuple[str, ...]:
    return tuple(match[match.lastindex or 0] for row in rows for match in _ID.finditer(row))


def _plain_title(title: str) -> str:
    return _without_markup(title[: 2 * LONGEST_TITLE])


@lru_cache(1 << 12)  # the next version of a file has the same titles
def _without_markup(title: str) -> str:
    title = _REFERENCE.sub(r"\1", title.replace("{cpp}", "C++"))
    return tidy(_INLINE.sub("", _ATTRIBUTE.sub(r"\1", title)))


def _generated_id(title: str, used: Counter[str]) -> str:
    name = "_" + re.sub(r"[ _.-]+", "_", re.sub(r"[^\w .-]", "", title.lower())).strip("_")
    used[name] += 1
    return name if used[name] == 1 else f"{name}_{used[name]}"


def _numbering(above: list[str]) -> Literal["arabic", "letter", "none"]:
    styles = "".join(row for row in above if not row.startswith("[["))
    if "[appendix" in styles:
        return "letter"
    return "none" if re.search(r"\[(?:preface|discrete|float|glossary|bibliography|colophon)", styles) else "arabic"
