"""The docs as folders, files and sections: all that is at the tip, and whatever else an open item points at."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from django.conf import settings
from django.db.models import Count, Max, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, StrIndex, Substr

from triage.models import Item, Section
from triage.queries.filters import ItemFilter, at_or_under
from triage.queries.heat import Spot, counted, firm_places, places
from triage.queries.tally import QUEUE, Tally, narrow
from triage.sources import Source

HOTTEST_FILES = 6
MOST_ITEMS = 100
MOST_MATCHES = 50


@dataclass(frozen=True)
class Entry:
    spot: Spot
    is_folder: bool = False
    files: int = 0  # at the tip
    lines: int = 0


@dataclass(frozen=True)
class Tree:
    source: Source
    spot: Spot
    files: int  # none without a mirror
    hottest: list[Spot]


@dataclass(frozen=True)
class Folder:
    spot: Spot
    mirrored: bool
    entries: list[Entry]


@dataclass(frozen=True)
class Part:
    """A file's section. A heading that occurs twice is one part, and one that is no longer at the tip has no lines."""

    spot: Spot
    spans: list[tuple[int, int]]
    items: list[Item]


@dataclass(frozen=True)
class File:
    spot: Spot
    mirrored: bool
    commit: str  # empty when the file is not at the tip
    lines: int
    parts: list[Part]
    elsewhere: list[Item]  # known to be in the file, but not in which section
    with_guesses: Tally

    @property
    def cut(self) -> bool:
        return self.spot.items.count > MOST_ITEMS


def trees(sources: list[Source]) -> list[Tree]:
    files = dict(Section.objects.values_list("repo").annotate(Count("path", distinct=True)))
    totals = {repo: Spot(repo, "", "", issues, pulls) for repo, issues, pulls in counted(firm_places(QUEUE), "repo")}
    spots = defaultdict(list)
    for spot in sorted(_files(QUEUE), key=lambda spot: (spot.coolness, spot.path)):
        spots[spot.repo].append(spot)
    return [
        Tree(each, totals.get(each.repo, Spot(each.repo)), files.get(each.repo, 0), spots[each.repo][:HOTTEST_FILES])
        for each in sources
    ]


def look_up(repo: str, path: str) -> Folder | File | None:
    """None if neither the tip nor any item, open or closed, has such a path."""
    within = narrow(QUEUE, docs_repo=repo, path=path)
    ever = places(narrow(ItemFilter(category=["all"]), docs_repo=repo, path=path))
    at_tip = Section.objects.filter(at_or_under(path) if path else Q(), repo=repo)
    example = next(iter(at_tip.values_list("path", flat=True)[:1] or ever.values_list("path", flat=True)[:1]), None)
    if path and example is None:
        return None
    issues, pulls = next((row[1:] for row in counted(firm_places(within), "repo")), (0, 0))
    spot, mirrored = Spot(repo, path, "", issues, pulls), Section.objects.filter(repo=repo).exists()
    if example == path:
        return _file(spot, mirrored, at_tip)
    return Folder(spot, mirrored, _entries(spot, at_tip))


def find_files(text: str) -> list[Spot]:
    """Files by a piece of their path, or by a longer path that ends in theirs: one on a disk, or a link to GitHub."""
    text = text.strip().replace("\\", "/").casefold()
    wanted = "/" + (unquote(re.split("[?#]", text)[0]) if text.startswith(("http://", "https://")) else text).strip("/")
    at_tip = Section.objects.filter(repo__in=list(settings.SOURCES)).values_list("repo", "path").distinct()
    known = {key: Spot(*key) for key in at_tip} | {(spot.repo, spot.path): spot for spot in _files(QUEUE)}
    spots = [(f"/{spot.path.casefold()}", spot) for spot in known.values()]
    whole = [spot for path, spot in spots if wanted.endswith(path) or path.endswith(wanted)]
    found = _named_in(wanted, whole) or whole or [spot for path, spot in spots if wanted[1:] in path]
    return sorted(found, key=lambda spot: (spot.coolness, spot.repo, spot.path))[:MOST_MATCHES]


def _named_in(link: str, spots: list[Spot]) -> list[Spot]:
    return [spot for spot in spots if any(f"/{name.casefold()}/" in link for name in settings.SOURCES[spot.repo].names)]


def _files(within: ItemFilter) -> Iterable[Spot]:
    rows = counted(firm_places(within), "repo", "path")
    return (Spot(repo, path, "", issues, pulls) for repo, path, issues, pulls in rows)


def _entries(folder: Spot, at_tip: QuerySet[Section]) -> list[Entry]:
    """Children are keyed by name, and a folder's name ends in a slash."""
    prefix = f"{folder.path}/" if folder.path else ""
    rest = Substr("path", len(prefix) + 1)
    child = Substr(rest, 1, StrIndex(Concat(rest, Value("/"), output_field=TextField()), Value("/")))
    sizes = {name: (issues, pulls) for name, issues, pulls in counted(firm_places(folder.where), child)}
    lengths = defaultdict(list)
    for path, lines in at_tip.values_list("path").annotate(Max("end_line")):
        lengths["".join(path.removeprefix(prefix).partition("/")[:2])].append(lines)
    entries = [
        Entry(
            Spot(folder.repo, prefix + name.rstrip("/"), "", *sizes.get(name, (0, 0))),
            is_folder=name.endswith("/"),
            files=len(lengths[name]),
            lines=sum(lengths[name]),
        )
        for name in {*sizes, *lengths}
    ]
    return sorted(entries, key=lambda entry: (not entry.is_folder, entry.spot.path.casefold()))


def _file(file: Spot, mirrored: bool, at_tip: QuerySet[Section]) -> File:
    rows = list(at_tip.order_by("start_line").values_list("heading", "start_line", "end_line", "commit"))
    spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for heading, start, end, _ in rows:
        spans[heading].append((start, end))
    sizes = {row[0]: row[1:] for row in counted(firm_places(file.where).filter(section__gt=""), "section")}
    items = _items_by_section(file)
    parts = [
        Part(Spot(file.repo, file.path, heading, *sizes.get(heading, (0, 0))), spans[heading], items[heading])
        for heading in [*spans, *sorted(sizes.keys() - spans.keys())]
    ]
    with_guesses = narrow(file.where, guesses=True)
    return File(
        spot=file,
        mirrored=mirrored,
        commit=rows[0][3] if rows else "",
        lines=rows[-1][2] if rows else 0,
        parts=parts,
        elsewhere=items[""],
        with_guesses=Tally(with_guesses.items().count(), with_guesses),
    )


def _items_by_section(file: Spot) -> dict[str, list[Item]]:
    """The newest issues, then the newest pull requests, as far as one page should go."""
    first = list(file.where.items().prefetch_related("repository").order_by("kind", "-created_at")[:MOST_ITEMS])
    sections = defaultdict(set)
    for key, section in firm_places(file.where).filter(item__in=first).values_list("item", "section"):
        sections[key].add(section or "")
    items = defaultdict(list)
    for item in first:
        for section in sections[item.id] - {""} or {""}:
            items[section].append(item)
    return items
