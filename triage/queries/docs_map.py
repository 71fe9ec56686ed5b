"""The docs as folders, files and sections: all that is at the tip, and whatever else an open item points at."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, StrIndex, Substr

from triage.models import Item, Place, Section
from triage.models.visibility import visible_sources
from triage.queries.filters import at_or_under
from triage.queries.hotspots import Hotspot, issues_at, places, ranked
from triage.queries.linked_counts import QUEUE, Tally, narrow
from triage.queries.redaction import may_see_docs
from triage.sources import Source

HOTTEST_FILES = 6
HOTTEST_SECTIONS = 8
MAX_ITEMS = 50
Key = tuple[str, int]  # an item's kind and id


@dataclass(frozen=True)
class Tree:
    source: Source
    spot: Hotspot
    files: int  # none without a mirror
    hottest: list[Hotspot]

    @property
    def moved_to(self) -> str:
        return new_repository(self.source)


@dataclass(frozen=True)
class FolderEntry:
    spot: Hotspot
    is_folder: bool
    files: int  # at the tip
    lines: int


@dataclass(frozen=True)
class Folder:
    spot: Hotspot
    mirrored: bool
    entries: list[FolderEntry]
    hottest: list[Hotspot]


@dataclass(frozen=True)
class FileSection:
    """A file's section. A heading that occurs twice is one part, and one that is no longer at the tip has no lines."""

    spot: Hotspot
    spans: list[tuple[int, int]]
    issues: list[Item]
    pulls: list[Item]


@dataclass(frozen=True)
class File:
    spot: Hotspot
    mirrored: bool
    commit: str  # empty when the file is not at the tip
    lines: int
    parts: list[FileSection]
    elsewhere: list[Item]  # issues that are known to be in the file, but not in which section
    pulls: list[Item]  # likewise
    with_guesses: Tally

    @property
    def cut(self) -> bool:
        return max(self.spot.issue_count, self.spot.pull_count or 0) > MAX_ITEMS


def new_repository(source: Source) -> str:
    """Return the repository that a source's docs have moved to, if the reader may see it."""
    move = source.moved_to
    return move.repo if move and may_see_docs(move.repo) else ""


def trees(spots: list[Hotspot]) -> list[Tree]:
    """Return each source that has docs, by project, with its share of these `issue_spots`."""
    files = dict(Section.objects.values_list("repo").annotate(Count("path", distinct=True)))
    wholes = {spot.repo: spot for spot in spots if not spot.path}
    visible = visible_sources()
    sources = sorted(visible.values(), key=lambda source: visible.projects.index(source.project))
    return [
        Tree(
            source,
            wholes.get(source.repo) or Hotspot(source.repo, pull_count=None),
            files.get(source.repo, 0),
            [spot for spot in spots if spot.repo == source.repo and spot.path and not spot.section][:HOTTEST_FILES],
        )
        for source in sources
        if source.docs
    ]


def look_up(repo: str, path: str, only_counts: bool = False) -> Folder | File | None:
    """Return the folder or file at a path, or None if neither the tip nor any item has it.

    With `only_counts`, a file's lists of items stay empty.
    """
    here = Q(repo=repo) & (at_or_under(path) if path else Q())
    at_tip = Section.objects.filter(here)
    named = Place.objects.filter(here, Exists(Item.objects.present().filter(id=OuterRef("item")))).order_by()
    example = next(iter(at_tip.values_list("path", flat=True)[:1] or named.values_list("path", flat=True)[:1]), None)
    if path and example is None:
        return None
    spot, mirrored = Hotspot(repo, path), Section.objects.filter(repo=repo).exists()
    return _file(spot, mirrored, at_tip, only_counts) if example == path else _folder(spot, mirrored, at_tip)


def _folder(folder: Hotspot, mirrored: bool, at_tip: QuerySet[Section]) -> Folder:
    """Return a folder with its files and subfolders, and their counts."""
    prefix = f"{folder.path}/" if folder.path else ""
    rest = Substr("path", len(prefix) + 1)
    child = Substr(rest, 1, StrIndex(Concat(rest, Value("/"), output_field=TextField()), Value("/")))

    def child_of(path: str) -> str:
        return "".join(path.removeprefix(prefix).partition("/")[:2])

    items: dict[str, set[Key]] = defaultdict(set)
    for name, key in (
        places(narrow(folder.where, kind=["pull"])).filter(weak=False).values_list(child, "item").distinct()
    ):
        items[name].add(("pull", key))
    issues = issues_at(folder.where)
    for (_, path, section), keys in issues.items():
        if path and not section:
            items[child_of(path)].update(("issue", key) for key in keys)
    lengths = defaultdict(list)
    for path, lines in at_tip.values_list("path").annotate(Max("end_line")):
        lengths[child_of(path)].append(lines)
    entries = [
        FolderEntry(
            _counted(Hotspot(folder.repo, prefix + name.rstrip("/")), items[name]),
            is_folder=name.endswith("/"),
            files=len(lengths[name]),
            lines=sum(lengths[name]),
        )
        for name in sorted({*items, *lengths}, key=lambda name: (not name.endswith("/"), name.casefold()))
    ]
    hottest = [spot for spot in ranked(issues, QUEUE) if spot.section][:HOTTEST_SECTIONS]
    return Folder(_counted(folder, set[Key]().union(*items.values())), mirrored, entries, hottest)


def _file(file: Hotspot, mirrored: bool, at_tip: QuerySet[Section], only_counts: bool) -> File:
    rows = list(at_tip.order_by("start_line").values_list("heading", "start_line", "end_line", "commit"))
    spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for heading, start, end, _ in rows:
        spans[heading].append((start, end))
    sections: dict[str, set[Key]] = defaultdict(set)
    with_guesses = set()
    for kind in ("issue", "pull"):  # quicker than a join for the kind
        for section, key, weak in places(narrow(file.where, kind=[kind])).values_list("section", "item", "weak"):
            with_guesses.add(key)
            if not weak:
                sections[section or ""].add((kind, key))
    unplaced = sections.pop("", set())
    placed = set[Key]().union(*sections.values())
    issues, pulls = ([] if only_counts else _items_to_show(placed | unplaced, kind) for kind in ("issue", "pull"))
    parts = [
        FileSection(
            _counted(Hotspot(file.repo, file.path, heading), sections[heading]),
            spans[heading],
            [issue for issue in issues if ("issue", issue.id) in sections[heading]] if sections[heading] else [],
            [pull for pull in pulls if ("pull", pull.id) in sections[heading]] if sections[heading] else [],
        )
        for heading in [*spans, *sorted(sections.keys() - spans.keys())]
    ]
    return File(
        spot=_counted(file, placed | unplaced),
        mirrored=mirrored,
        commit=rows[0][3] if rows else "",
        lines=rows[-1][2] if rows else 0,
        parts=parts,
        elsewhere=[issue for issue in issues if ("issue", issue.id) not in placed],
        pulls=[pull for pull in pulls if ("pull", pull.id) not in placed],
        with_guesses=Tally(len(with_guesses), narrow(file.where, guesses=True)),
    )


def _items_to_show(keys: Collection[Key], wanted: str) -> list[Item]:
    """Return as many items of one kind as a page shows, so that neither kind crowds out the other."""
    shown = Item.objects.filter(id__in=sorted(key for kind, key in keys if kind == wanted)[-MAX_ITEMS:])
    large = ("changes__files_json", "changes__callouts_json", "merge_check__conflicts_json")
    return list(
        shown.select_related("repository", "changes", "merge_check").defer(*large).order_by("-created_at", "-id")
    )


def _counted(spot: Hotspot, keys: Collection[Key]) -> Hotspot:
    issues = sum(kind == "issue" for kind, _ in keys)
    return replace(spot, issue_count=issues, pull_count=len(keys) - issues) if keys else spot
