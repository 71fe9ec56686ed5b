"""AsciiDoc, by a scanner that visits only the lines that give structure."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal

from triage.doctree.parsers.outline import ENTRY, IDENTIFIER, MAX_TITLE_LENGTH, Declaration, Heading, LineCounter, tidy

LOOK_BACK = 1000  # characters, for what stands above a heading

# A leading newline, unlike ^, lets the regex engine skip ahead.
_STRUCTURE = re.compile(
    r"\n(?=[-=\[./+`])(?:(?P<fence>-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|```)(?:(?<=`)\w++)?"
    r"|(?P<open>--)|={1,6}[ \t]++\S.*+|\[(?!\[)(?=.*?(?:refpage=|synopsis)).*+)(?=\n)"
)
_METADATA = re.compile(r"\[.*\]|\.[^\s.].*")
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
    used: dict[str, int] = {}
    refpage_fences = 0  # that are yet to come
    for match, _ in _structure(text):
        if match["open"] and refpage_fences:
            refpage_fences -= 1
            if not refpage_fences:
                yield Heading(line_at(match.start()) + 1, ENTRY, "")
        elif not match.lastgroup and (found := _heading(_paragraph_up_to(text, match))):
            above, level, title, anchors, numbering = found
            if level != ENTRY and not anchors:
                name = _generated_id(title)
                used[name] = used.get(name, 0) + 1
                anchors = (name if used[name] == 1 else f"{name}_{used[name]}",)
            if "refpage=" in match[0]:
                refpage_fences = 2
            yield Heading(line_at(match.start()) - above, level, title, anchors, numbering)


def declarations(text: str) -> Iterator[Declaration]:
    text = f"\n{text}\n"
    prose = _without_verbatim(text)
    line_at = LineCounter(text)

    def line(match: re.Match[str]) -> int:
        return line_at(match.start() + 1) - 1

    yield from (Declaration(line(match), "include", match[1]) for match in _INCLUDE.finditer(text))
    yield from (Declaration(line(match), "anchor", match[match.lastindex or 0]) for match in _ID.finditer(prose))
    yield from (Declaration(line(match), "term", match[1]) for match in _TERM.finditer(prose))
    yield from (Declaration(line(match), "table", _plain_title(match[1])) for match in _TABLE.finditer(prose))
    for match in chain(_DEFINITION.finditer(prose), _BOLD_FUNCTION.finditer(prose)):
        yield Declaration(line(match), "symbol", _plain_title(match[1]))
    for match in _REFPAGE.finditer(prose):
        yield from (Declaration(line(match), "symbol", name) for name in match[1].split() if IDENTIFIER.fullmatch(name))
    for match in _CELL_SIGNATURE.finditer(text):
        if called := _CALLED.search(match[1]):
            yield Declaration(line(match), "symbol", called[1])


def _structure(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each structural line and where it ends. A fence ends with its listing, unless it is never closed."""
    position, unclosed = 0, set()
    while match := _STRUCTURE.search(text, position):
        position = match.end()
        if (fence := match["fence"]) and fence not in unclosed:
            if (end := text.find(f"\n{fence}\n", position)) < 0:
                unclosed.add(fence)
            else:
                position = end + len(fence) + 1
        yield match, position


def _without_verbatim(text: str) -> str:
    kept: list[str] = []
    position = 0
    for match, end in _structure(text):
        if match["fence"]:
            kept += text[position : match.start()], " " * (end - match.start())
            position = end
    return "".join((*kept, text[position:]))


def _paragraph_up_to(text: str, match: re.Match[str]) -> str:
    earliest = max(match.start() - LOOK_BACK, 0)
    start = max(text.rfind("\n\n", earliest, match.start() + 1), earliest)
    return text[start : min(match.end(), match.start() + LOOK_BACK)]


@lru_cache(1 << 12)  # the next version of a file has nearly the same headings
def _heading(paragraph: str) -> Heading | None:
    """Return the heading that a paragraph ends in. Its `line` counts the lines of anchors and attributes before it."""
    *rows, last = (row.rstrip() for row in paragraph.split("\n"))
    above: list[str] = []
    while rows and _METADATA.fullmatch(rows[-1]):
        above.insert(0, rows.pop())
    anchors = _ids(*above, last)
    if last.startswith("="):
        in_paragraph = not above and rows and rows[-1] and not _NOT_PROSE.match(rows[-1].lstrip())
        level, title = len(last) - len(last.lstrip("=")), _plain_title(last.strip("= \t"))
        return None if in_paragraph or not title else Heading(len(above), level, title, anchors, _numbering(above))
    if names := " ".join(_REFPAGE.findall(last)).split():
        return Heading(len(above), ENTRY, tidy(names[0]), (*anchors, *names))
    captions = [row[1:] for row in above if row.startswith(".")]
    return Heading(len(above), ENTRY, _plain_title(captions[0]), anchors) if captions else None


def _ids(*rows: str) -> tuple[str, ...]:
    return tuple(match[match.lastindex or 0] for row in rows for match in _ID.finditer(row))


def _plain_title(title: str) -> str:
    title = _REFERENCE.sub(r"\1", title[: 2 * MAX_TITLE_LENGTH].replace("{cpp}", "C++"))
    return tidy(_INLINE.sub("", _ATTRIBUTE.sub(r"\1", title)))


@lru_cache(1 << 12)
def _generated_id(title: str) -> str:
    return "_" + re.sub(r"[ _.-]+", "_", re.sub(r"[^\w .-]", "", title.lower())).strip("_")


def _numbering(above: list[str]) -> Literal["arabic", "letter", "none"]:
    styles = "".join(row for row in above if not row.startswith("[["))
    if "[appendix" in styles:
        return "letter"
    return "none" if re.search(r"\[(?:preface|discrete|float|glossary|bibliography|colophon)", styles) else "arabic"
