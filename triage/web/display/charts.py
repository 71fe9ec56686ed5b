"""The geometry of the charts. Widths are percentages, so that a chart stretches and its text does not."""

from dataclasses import dataclass

from triage.queries.docs_map import File
from triage.queries.hotspots import Hotspot
from triage.queries.linked_counts import Tally
from triage.queries.trends import Week

AXIS, TALLEST = 96, 78  # pixels; templates/overview/weeks.html draws the frame around them
MIN_SCALE = 4  # so that a lone item is no peak
THINNEST_MARK = 0.5


@dataclass(frozen=True)
class Bar:
    label: str
    tally: Tally
    width: float


@dataclass(frozen=True)
class Column:
    week: Week
    series: str
    tally: Tally
    x: float
    middle: float
    width: float
    y: int
    height: int
    number_y: int


@dataclass(frozen=True)
class MinimapMark:
    spot: Hotspot
    x: float
    width: float


def bars(tallies: dict[str, Tally]) -> list[Bar]:
    most = max(tally.count for tally in tallies.values()) or 1
    return [Bar(label, tally, round(100 * tally.count / most, 1)) for label, tally in tallies.items()]


def columns(weeks: list[Week]) -> list[Column]:
    """Lay out the weekly columns. Opened stands on the axis and closed hangs from it, so colour is not needed."""
    most = max(MIN_SCALE, *(tally.count for week in weeks for tally in (week.opened, week.closed)))
    step = 100 / len(weeks)
    drawn = []
    for index, week in enumerate(weeks):
        across = round((index + 0.15) * step, 2), round((index + 0.5) * step, 2), round(0.7 * step, 2)
        for series, tally in (("opened", week.opened), ("closed", week.closed)):
            if tally.count:
                height = max(2, round(TALLEST * tally.count / most))
                y, number_y = (
                    (AXIS - height - 1, AXIS - height - 5) if series == "opened" else (AXIS + 1, AXIS + height + 13)
                )
                drawn.append(Column(week, series, tally, *across, y, height, number_y))
    return drawn


def months(weeks: list[Week]) -> list[tuple[float, str]]:
    """Return the position and name of each month's first Monday."""
    firsts = [(index, week.monday) for index, week in enumerate(weeks[:-1]) if week.monday.day <= 7]
    return [(round(100 * (index + 0.15) / len(weeks), 2), f"{monday:%b}") for index, monday in firsts]


def marks(file: File) -> list[MinimapMark]:
    """Lay out the sections that have issues along the file's length. The hottest are drawn last, on top."""
    drawn = []
    for part in sorted(file.parts, key=lambda part: part.spot.heat):
        for start, end in part.spans if part.spot.issue_count else ():
            width = max(100 * (end - start + 1) / file.lines, THINNEST_MARK)
            drawn.append(
                MinimapMark(part.spot, round(min(100 * (start - 1) / file.lines, 100 - width), 2), round(width, 2))
            )
    return drawn
