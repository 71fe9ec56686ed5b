"""A table's text as rows of cells."""

import re
from collections.abc import Mapping
from typing import NamedTuple

MAX_SPAN = 50
CELL_SPEC = r"(?:(\d{1,2})?(?:\.(\d{1,2}))?([+*]))?[<^>]?(?:\.[<^>])?([adehlmsv])?"
_SPEC_AT_END = re.compile(rf"(?:^|(?<=\s)){CELL_SPEC}\Z")
_MAX_SPEC_LENGTH = 12


class TableCell(NamedTuple):
    spec: str
    text: str
    columns: int = 1
    rows: int = 1
    style: str = ""


class AsciiDocTable:
    def __init__(self, fence: str, attributes: Mapping[str, str], text: str) -> None:
        self.separator = attributes.get("separator", fence[0])[0]
        if fence[0] in ",:":
            text = re.sub(r"(?m)^(?=.)", lambda _: self.separator, text)
        self.preamble, cells = _cells(text, self.separator)
        self.width = _declared_width(attributes.get("cols", "")) or _first_line_width(cells)
        self.rows = _rows(cells, self.width)
        options = attributes.get("options", "") + attributes.get("opts", "") + attributes.get("style", "")
        implied = bool(re.match(r".+\n\n", text)) and _first_line_width(cells) == self.width
        self.has_header = "noheader" not in options and ("header" in options or implied)


def _cells(text: str, separator: str) -> tuple[str, list[TableCell]]:
    """The text before the first cell, and the cells. A separator in a comment line does not count."""
    bars = [bar.start() for bar in re.finditer(rf"(?m)^//.*|(?<!\\){re.escape(separator)}", text) if len(bar[0]) == 1]
    specs = []
    for bar, previous in zip(bars, [-1, *bars], strict=False):
        spec = _SPEC_AT_END.search(text, max(previous + 1, bar - _MAX_SPEC_LENGTH), bar)
        specs.append(spec if spec and spec[0] else None)
    starts = [spec.start() if spec else bar for spec, bar in zip(specs, bars, strict=True)]
    cells = []
    for spec, bar, end in zip(specs, bars, [*starts[1:], len(text)], strict=False):
        content = text[bar + 1 : end].replace(f"\\{separator}", separator)
        across, down, operator, style = spec.groups() if spec else (None,) * 4
        count, rows = (min(max(int(number or 1), 1), MAX_SPAN) for number in (across, down))
        if operator == "*" and not content.strip():
            cells += [TableCell("", content)] * count
        else:  # a repeated cell is shown once, across its columns
            cells.append(TableCell(spec[0] if spec else "", content, count, rows, style or ""))
    return text[: starts[0]] if starts else text, cells


def _declared_width(cols: str) -> int:
    if re.fullmatch(r"[0-9]{1,2}", cols):
        return int(cols)
    repeats = (re.match(r"\s*([0-9]{1,2})\*", column) for column in re.split("[,;]", cols))
    return sum(int(repeat[1]) if repeat else 1 for repeat in repeats) if cols else 0


def _first_line_width(cells: list[TableCell]) -> int:
    last = next((index for index, cell in enumerate(cells) if "\n" in cell.text), len(cells))
    return sum(cell.columns for cell in cells[: last + 1]) or 1


def _rows(cells: list[TableCell], width: int) -> list[list[TableCell]]:
    rows: list[list[TableCell]] = []
    taken = [0] * (len(cells) + MAX_SPAN)  # the columns of each row that are filled
    for cell in cells:
        if not rows or taken[len(rows) - 1] >= width:
            rows.append([])
        rows[-1].append(cell)
        for row in range(len(rows) - 1, len(rows) - 1 + cell.rows):
            taken[row] += cell.columns
    return rows
