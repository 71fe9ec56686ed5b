"""Turn the files and folders that somebody typed into paths of the docs, or say why that cannot be done."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from django.db.models import Q
from django.utils import timezone
from rapidfuzz import fuzz

from triage.models import Item, Place, Section
from triage.models.sources import all_sources
from triage.models.visibility import find_repository, visible_places, visible_sources
from triage.queries.filters import MAX_PATHS
from triage.sources import Source

MAX_PATH_LENGTH = 200
RECENTLY_CLOSED = timedelta(days=90)
LINK = re.compile(r"(?:https?://[^/]*|(?:www\.)?github\.com)/?([^?#]*)", re.IGNORECASE)
GITHUB_VIEWS = ("tree", "blob", "edit", "blame", "raw", "commits")


class PathError(ValueError):
    pass


@dataclass
class ResolvedPaths:
    paths: list[str] = field(default_factory=list)  # as the docs spell them
    unchecked: list[str] = field(default_factory=list)  # those of them that may lie in docs that have no mirror yet
    problems: dict[str, str] = field(default_factory=dict)  # what was typed -> why it names no path


def resolve_paths(entries: list[str], projects: list[str]) -> ResolvedPaths:
    """Look the entries up in the docs that the current reader may see. No projects means all of them."""
    docs, resolved = _DocsIndex(projects), ResolvedPaths()
    typed = list(dict.fromkeys(part for entry in entries for part in _split(entry, docs) if _normalize(part)))
    for text in typed[:MAX_PATHS]:
        try:
            found = _resolve(text, docs)
        except PathError as error:
            resolved.problems[text] = str(error)
        else:
            resolved.paths += [path for path in found if path not in resolved.paths]
    if len(typed) > MAX_PATHS or len(resolved.paths) > MAX_PATHS:
        resolved.problems[typed[-1]] = f"Give {MAX_PATHS} files or folders at most."
        del resolved.paths[MAX_PATHS:]
    resolved.unchecked = [path for path in resolved.paths if not docs.find(path)]
    return resolved


class _DocsIndex:
    """The files and folders that the items of some projects can be about."""

    def __init__(self, projects: list[str]) -> None:
        visible = visible_sources()
        self.projects = projects
        self.trackers = [source for source in visible.values() if not projects or source.project in projects]
        homes = {home.repo: home for source in self.trackers for home in all_sources().docs_for(source)}
        self.homes = [home for home in homes.values() if home.repo in visible]

    def find(self, path: str) -> list[str]:
        """Return the path itself if it exists, or else those that differ from it only in letter case."""
        spellings = self._spellings.get(path.casefold(), [])
        return [path] if path in spellings else spellings

    def may_be_unmirrored(self, path: str) -> bool:
        return any(_may_cover(pattern, path) for home in self._unmirrored for pattern in home.docs)

    def nearest(self, path: str) -> str | None:
        """Return the most similar path, preferring one that ends in what was typed."""
        wanted = path.casefold()
        folders = (re.match(r"/([^*?\[]+)/", pattern) for home in self._unmirrored for pattern in home.docs)
        known = _with_folders([*self._files, *(folder[1] for folder in folders if folder)])

        def similarity(candidate: str) -> tuple[bool, float]:
            return candidate.casefold().endswith(f"/{wanted}"), fuzz.ratio(wanted, candidate.casefold())

        return max(sorted(known), key=similarity, default=None)

    @cached_property
    def _files_by_repo(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        sections = Section.objects.filter(repo__in=[home.repo for home in self.homes])
        for repo, path in sections.values_list("repo", "path").distinct():
            files[repo].append(path)
        return files

    @cached_property
    def _files(self) -> list[str]:
        return [path for paths in self._files_by_repo.values() for path in paths]

    @cached_property
    def _unmirrored(self) -> list[Source]:
        return [home for home in self.homes if home.repo not in self._files_by_repo]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Include the files of recent items: one that has been moved or deleted can still be in the news."""
        items = Item.objects.present().filter(
            Q(state="open") | Q(closed_at__gte=timezone.now() - RECENTLY_CLOSED),
            repository__source_name__in=[source.repo for source in self.trackers],
        )
        placed = Place.objects.filter(visible_places(), item__in=items).order_by().values_list("path", flat=True)
        spellings = defaultdict(list)
        for path in sorted(_with_folders([*self._files, *placed.distinct()])):
            spellings[path.casefold()].append(path)
        return spellings


def _split(entry: str, docs: _DocsIndex) -> list[str]:
    """Split a list that was typed on one line, unless it is the name of one file."""
    if docs.find(_normalize(entry)):
        return [entry.strip()]
    words = entry.split()
    if all(docs.find(_normalize(word)) for word in words):
        return words
    return [part.strip() for part in re.split(r"[,;\r\n]", entry)]


def _normalize(text: str) -> str:
    """Return the path as git spells it. The root of a repository is the empty path."""
    path = text.strip(" \t\r\n\xa0\ufeff\u200b\"'`“”‘’<>").replace("\\", "/")
    return posixpath.normpath(f"/{path.removesuffix('/**').removesuffix('/*')}").strip("/")


def _resolve(text: str, docs: _DocsIndex) -> list[str]:
    link = LINK.match(text.strip("\"'`<>"))
    if link:
        candidates = _paths_in_link(text, _normalize(unquote(link[1])))
    else:
        candidates = [_normalize(text), *_path_after_repository(_normalize(text))]
    for path in candidates:
        if found := docs.find(path):
            return found
    if len(candidates[0]) > MAX_PATH_LENGTH:
        raise PathError(f"A path may have {MAX_PATH_LENGTH} characters at most.")
    if re.search(r"[*?]", candidates[0]):
        raise PathError(f"{text} is a pattern. Give a file or folder.{_suggestion(candidates[0], docs)}")
    for path in candidates:
        if docs.may_be_unmirrored(path):
            return [path]
    if not docs.projects:
        cause = "is not a file or folder of the docs"
    elif _DocsIndex([]).find(candidates[0]):
        cause = "is in the docs of a project that is not chosen"
    else:
        cause = f"is not a file or folder of the {' or '.join(docs.projects)} docs"
    raise PathError(f"{candidates[0]} {cause}.{_suggestion(candidates[0], docs)}")


def _suggestion(path: str, docs: _DocsIndex) -> str:
    nearest = docs.nearest(path)
    return f" The nearest is {nearest}." if nearest else ""


def _path_after_repository(path: str) -> list[str]:
    """Return the rest of a path that begins with a source's OWNER/NAME, if it does."""
    steps = path.split("/")
    return ["/".join(steps[2:])] if len(steps) > 2 and "/".join(steps[:2]) in visible_sources() else []


def _paths_in_link(link: str, address: str) -> list[str]:
    """Return the paths that a link to GitHub or to the docs map may mean, since a branch's name can hold slashes."""
    steps = address.split("/")
    on_map = steps[0] == "map"
    name, rest = ("/".join(steps[1:3]), steps[3:]) if on_map else ("/".join(steps[:2]), steps[2:])
    if not on_map and rest and rest[0] not in GITHUB_VIEWS:
        raise PathError(f"{link} is not a link to a file or folder on GitHub. Give its path in the repository.")
    try:
        branch = find_repository(name).source.branch.split("/")
    except ValueError as error:
        raise PathError(str(error)) from None
    if on_map:
        starts = [0]
    elif rest[1 : 1 + len(branch)] == branch:
        starts = [1 + len(branch)]
    else:
        starts = [2, 3, 4]
    if paths := ["/".join(rest[start:]) for start in starts if rest[start:]]:
        return paths
    raise PathError(f"{link} is a whole repository. Choose its project, or give a folder in it.")


def _may_cover(pattern: str, path: str) -> bool:
    """Return whether a gitignore pattern could match the path, or something in it."""
    if pattern.startswith("!"):
        return False
    if "/" not in pattern.rstrip("/"):  # it matches at any depth
        return True
    for wanted, step in zip(pattern.casefold().strip("/").split("/"), path.casefold().split("/"), strict=False):
        if wanted == "**":
            return True
        if not fnmatchcase(step, wanted):
            return False
    return True


def _with_folders(files: Iterable[str]) -> set[str]:
    paths = set(files)
    return paths | {str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]}
