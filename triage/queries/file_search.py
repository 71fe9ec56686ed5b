"""The docs map's search for a file."""

from dataclasses import replace
from typing import NamedTuple

from triage.models import Section
from triage.models.sources import all_sources
from triage.queries.hotspots import Hotspot, issue_spots, places
from triage.queries.linked_counts import QUEUE
from triage.queries.typed_files import TypedFile

MAX_MATCHES = 50


class FileMatches(NamedTuple):
    spots: list[Hotspot]  # files or, if a line was given, its section in each
    is_sure: bool  # there is one, and it is not merely of the same name as a file of another repository


def find_files(text: str) -> FileMatches:
    """Find files by a piece of their path, by a path on a disk, or by a link to GitHub."""
    typed, sources = TypedFile.parse(text), all_sources()
    known = {
        *Section.objects.values_list("repo", "path").distinct(),
        *places(QUEUE).values_list("repo", "path").distinct(),
    }
    files = {(repo, path): f"/{path.casefold()}" for repo, path in known if repo in sources}
    meant = {repo: [f"/{path.casefold()}" for path in typed.paths_in(source)] for repo, source in sources.items()}
    wanted = f"/{typed.path.casefold()}"
    found = [key for key, path in files.items() if path in meant[key[0]] or (not typed.repo and path.endswith(wanted))]
    if not (found or typed.repo):
        found = [key for key, path in files.items() if wanted[1:] in path]
    is_sure = len(found) == 1
    found = found or [key for key, path in files.items() if wanted.endswith(path)]
    hot = {(spot.repo, spot.path): spot for spot in issue_spots(QUEUE) if not spot.section}
    spots = [hot.get(key) or Hotspot(*key, pull_count=None) for key in sorted(found)]
    spots = sorted(spots, key=lambda spot: -spot.issue_count)[:MAX_MATCHES]
    return FileMatches([_at_line(spot, typed.lines[0]) if typed.lines else spot for spot in spots], is_sure)


def _at_line(file: Hotspot, line: int) -> Hotspot:
    section = Section.objects.filter(repo=file.repo, path=file.path, start_line__lte=line, end_line__gte=line).first()
    return replace(file, section=section.heading) if section else file
