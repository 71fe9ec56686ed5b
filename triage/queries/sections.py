"""Find a section or a file by what a person types, so that they can choose it as a place."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length

from triage.models import Place, Section
from triage.models.visibility import visible_sources
from triage.queries.typed_files import TypedFile

MAX_WORDS = 8
_REGISTRY = Q(path__endswith=".xml")  # it lists every name, and explains none


class FoundFile(NamedTuple):
    repo: str
    path: str
    start_line: int | None = None
    end_line: int | None = None


def search_sections(query: str, repos: Collection[str]) -> QuerySet[Section]:
    """Find the sections of a file or a line, or else those that have every word.

    Prose comes before a registry, then those whose own heading ends as the query does, and then the outermost.
    """
    words = query.replace("`", " ").replace("()", " ").split()[:MAX_WORDS]  # as a report writes a function's name
    typed = TypedFile.parse(query)
    sections = Section.objects.filter(repo__in=repos)
    if not words:
        return sections.none()
    if typed.repo or typed.lines:
        return sections.filter(_in_file(typed, repos)).order_by("repo", "path", "start_line")
    has = [Q(heading__icontains=word) | Q(path__icontains=word) | Q(anchor__icontains=word) for word in words]
    closeness = Case(
        When(_REGISTRY, then=3),
        When(Q(heading__iendswith=words[-1]) | Q(anchor__iexact=words[-1]), then=0),
        When(heading__icontains=words[-1], then=1),
        default=2,
    )
    return sections.filter(*has).order_by(closeness, Length("heading"), "path", "start_line")


def unmirrored_files(query: str, repos: Collection[str], limit: int) -> list[FoundFile]:
    """Find files of docs whose sections are unknown: those that other items point at, and the one that was typed."""
    typed, found = TypedFile.parse(query), []
    for source in (source for source in visible_sources().values() if source.repo in repos and typed.path):
        if Section.objects.filter(repo=source.repo).exists():
            continue
        paths = typed.paths_in(source)
        has = (
            [Q(path__in=paths)] if typed.repo else [Q(path__icontains=word) for word in typed.path.split()[:MAX_WORDS]]
        )
        known = Place.objects.filter(*has, repo=source.repo).values_list("path", flat=True).distinct().order_by("path")
        whole = [path for path in paths if source.is_doc(path) and "." in path.rpartition("/")[2]]
        found += [
            FoundFile(source.repo, path, *typed.lines or ()) for path in dict.fromkeys([*whole[:1], *known[:limit]])
        ]
    return found[:limit]


def _in_file(typed: TypedFile, repos: Collection[str]) -> Q:
    sources = (source for source in visible_sources().values() if source.repo in repos)
    files = Q(*(Q(repo=source.repo, path__in=typed.paths_in(source)) for source in sources), _connector=Q.OR)
    if not typed.repo:
        files |= Q(path__iexact=typed.path) | Q(path__iendswith=f"/{typed.path}")
    return files & Q(start_line__lte=typed.lines[1], end_line__gte=typed.lines[0]) if typed.lines else files
