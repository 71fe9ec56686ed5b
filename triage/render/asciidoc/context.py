"""What an AsciiDoc file defines, and the blocks that are open at each of its lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from triage.render.asciidoc import syntax
from triage.render.asciidoc.tables import AsciiDocTable, TableCell
from triage.render.elements import MAX_NESTING

MAX_LOOK_BACK = 8000  # characters, for the list that a passage starts in
MAX_TABLE_LENGTH = 300_000
# A leading newline, unlike ^, lets the regex engine skip ahead.
_FENCE_LINE = re.compile(rf"\n(?=[-./+`|!,:=*_])({syntax.FENCE.pattern})[ \t]*+(?=\n)")
_HEADING = re.compile(r"(?<=[\n\]])\n={2,6} \S")
_ENTRY = re.compile(r"\n:(\w[\w-]*+):(?:[ \t]++((?:.* \\\n)*+.*)|(?=\n))")
_TEXT = re.compile(r"\s*+(?:[\w{(`*<]|\[\w++\]#)[^|@]*+")
_TITLED_ANCHOR = re.compile(
    r"\n\[\[([\w:.-]++)(?:, ?([^\]\n]++))?\]\](?:(.+?)::(?=\s)|\n(?:\[.*\n){0,3}(?:=++ |\.(?=[^\s.]))(.+))?"
)
_CAPTIONED_ID = re.compile(r"\n\.([^\s.].*+)\n\[.*?\bid=([\w:.-]++)")


class _OpenBlock(NamedTuple):
    fence: str
    start: int  # of the fence's line
    content: int


def definitions(text: str) -> Iterator[tuple[str, str]]:
    text = f"\n{text}\n"
    for name, value in _ENTRY.findall(text):
        if not (name.isupper() and name in value):  # a placeholder that the build replaces: "Unknown VERSION"
            yield f"{{{name}}}", value.replace(" \\\n", " ").strip()
    yield from ((f"#{anchor}", caption) for caption, anchor in _CAPTIONED_ID.findall(text))
    for anchor, *titles in _TITLED_ANCHOR.findall(text):
        if title := next(filter(None, titles), ""):
            yield f"#{anchor}", title


class Leads:
    """For an offset into a file, the markup that reopens the blocks, the table row and the list around it."""

    def __init__(self, text: str) -> None:
        self._text = f"\n{text}"

    def __call__(self, offset: int) -> str:
        offset += 1  # for the newline in front
        blocks: tuple[_OpenBlock, ...] = ()
        last = self._section_start(offset)
        for match in _FENCE_LINE.finditer(self._text, last, offset):
            last = match.end() + 1
            blocks = _after(blocks, _OpenBlock(match[1], match.start(1), last))
        ends = [*(block.start for block in blocks[1:]), offset]
        lead = "".join(map(self._opener, blocks, ends))
        if blocks and syntax.is_verbatim(blocks[-1].fence):
            return lead
        above = self._text[max(last, offset - MAX_LOOK_BACK) : offset]
        lines = above.split("\n")[:-1]
        in_paragraph = lines and _is_text(lines[-1]) and _is_text(self._text[offset : offset + 200].split("\n")[0])
        is_item = syntax.ITEM.match(self._text, offset) and self._text[offset] != "\n"
        return lead + (
            self._attribute_lists(offset) or _list_so_far(lines) + "…\n" * bool(in_paragraph and not is_item)
        )

    def _section_start(self, offset: int) -> int:
        """No block reaches over a heading, so what lies before it need not be read."""
        while (offset := self._text.rfind("\n==", 0, offset)) > 0 and not _HEADING.match(self._text, offset):
            pass
        return max(offset, 0)

    def _attribute_lists(self, offset: int) -> str:
        """Those that stand right above a line."""
        found = []
        for line in reversed(self._text[max(offset - 1000, 0) : offset].split("\n")[:-1]):
            if syntax.ATTRIBUTE_LIST.fullmatch(line.rstrip()):
                found.append(line.rstrip())
            elif not line.startswith((".", "[[")):
                break
        return "".join(f"{line}\n" for line in reversed(found))

    def _opener(self, block: _OpenBlock, end: int) -> str:
        attributes: dict[str, str] = {}
        for line in self._attribute_lists(block.start).splitlines():
            attributes |= syntax.attributes_of(line)
        if not syntax.is_table(block.fence) or end - block.content > MAX_TABLE_LENGTH:
            return (f"[{attributes['style']}]\n" if "style" in attributes else "") + f"{block.fence}\n"
        table = AsciiDocTable(block.fence, attributes, self._text[block.content : end])
        if not table.rows:
            return self._attribute_lists(block.start) + f"{block.fence}\n"
        rows = [_row(table.rows[0], table.separator, with_text=True)] if table.has_header else []
        if len(table.rows) > len(rows):
            rows.append(_last_row(table))
        options = "header" if table.has_header else "noheader"
        return f'[cols="{table.width}",options="{options}",separator="{table.separator}"]\n{block.fence}\n' + "".join(
            rows
        )


def _after(blocks: tuple[_OpenBlock, ...], new: _OpenBlock) -> tuple[_OpenBlock, ...]:
    """A fence closes the outermost block of its kind, and all within. In a listing only a table's end counts too."""
    verbatim = bool(blocks) and syntax.is_verbatim(blocks[-1].fence)
    for depth, block in enumerate(blocks):
        counts = not verbatim or block is blocks[-1] or syntax.is_table(block.fence)
        if counts and new.fence == syntax.closing(block.fence):
            return blocks[:depth]
    return blocks if verbatim or len(blocks) >= MAX_NESTING else (*blocks, new)


def _last_row(table: AsciiDocTable) -> str:
    """Its cells without their text, after empty ones for the columns that cells of earlier rows reach down into."""
    *earlier, last = table.rows
    covered = sum(cell.columns for up, row in enumerate(reversed(earlier), 1) for cell in row if cell.rows > up)
    return _row([TableCell("", "")] * covered + last, table.separator, with_text=False)


def _row(cells: list[TableCell], separator: str, *, with_text: bool) -> str:
    texts = (cell.text.strip().partition("\n")[0] if with_text else "" for cell in cells)
    spans = (f"{cell.columns}+" if cell.columns > 1 else "" for cell in cells)
    escaped = (text.replace(separator, f"\\{separator}") for text in texts)
    return "".join(f"{span}{separator} {text}\n" for span, text in zip(spans, escaped, strict=True))


def _list_so_far(above: list[str]) -> str:
    """An empty item for each of the list's earlier ones, so that levels and numbers go on."""
    markers: list[str] = []
    for previous, line in pairwise(["", *above]):
        starts_a_paragraph = not previous.strip() and line[:1].strip() and not syntax.CONDITION.fullmatch(line)
        if item := syntax.ITEM.fullmatch(line):
            markers.append(item[1])
        elif (starts_a_paragraph and line != "+") or "|" in line[:8]:
            markers.clear()
    lead = "".join(f"{marker} {{empty}}\n" for marker in markers)
    return lead + "\n" * bool(lead and not above[-1].strip())


def _is_text(line: str) -> bool:
    """Whether a line is a paragraph's, and starts no cell or term."""
    return bool(_TEXT.fullmatch(line)) and not (syntax.TERM.fullmatch(line) or syntax.CONDITION.fullmatch(line))
