"""Find a section by words of its headings, path or anchor, so that a person can choose it as a place."""

from collections.abc import Collection

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length

from triage.models import Section

MAX_WORDS = 8


def search_sections(query: str, repos: Collection[str]) -> QuerySet[Section]:
    """Find sections that have every word: first those whose own heading ends as the query does, then the outermost."""
    words = query.split()[:MAX_WORDS]
    if not words:
        return Section.objects.none()
    has = [Q(heading__icontains=word) | Q(path__icontains=word) | Q(anchor__icontains=word) for word in words]
    closeness = Case(
        When(Q(heading__iendswith=words[-1]) | Q(anchor__iexact=words[-1]), then=0),
        When(heading__icontains=words[-1], then=1),
        default=2,
    )
    return Section.objects.filter(*has, repo__in=repos).order_by(closeness, Length("heading"), "path", "start_line")
