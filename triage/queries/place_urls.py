"""Where a place is on GitHub."""

from collections.abc import Sequence
from urllib.parse import quote

from django.conf import settings

from triage.models import Item, Place, Section
from triage.models.sources import all_sources


def source_url(item: Item, place: Place) -> str:
    """Return the link to a place's lines on GitHub, or to the pull request's files if the commit is unknown."""
    if not place.commit and item.kind == "pull":
        return f"{item.url}/files"
    lines = f"?plain=1#L{place.start_line}-L{place.end_line}" if place.start_line else ""
    return _file_url(place, "blob", place.commit or _branch(place) or "HEAD") + lines


def edit_urls(places: Sequence[Place]) -> list[str]:
    """Return each place's link to GitHub's editor at today's line, or nothing if the file may be gone."""
    if not places:
        return []
    sections = Section.objects.filter(repo__in={p.repo for p in places}, path__in={p.path for p in places})
    tips = {(repo, path): commit for repo, path, commit in sections.values_list("repo", "path", "commit").distinct()}
    of_places = sections.filter(heading__in={p.section or "" for p in places if p.commit != tips.get((p.repo, p.path))})
    rows = of_places.order_by("-start_line").values_list("repo", "path", "heading", "start_line")
    starts = {(repo, path, heading): line for repo, path, heading, line in rows}

    def url(place: Place) -> str:
        if not (tip := tips.get((place.repo, place.path))) or not (branch := _branch(place)):
            return ""
        line = place.start_line if place.commit == tip else starts.get((place.repo, place.path, place.section or ""))
        return _file_url(place, "edit", branch) + (f"#L{line}" if line else "")

    return [url(place) for place in places]


def _file_url(place: Place, view: str, revision: str) -> str:
    return f"{settings.GITHUB_SERVER_URL}/{place.repo}/{view}/{quote(revision)}/{quote(place.path)}"


def _branch(place: Place) -> str:
    source = all_sources().get(place.repo)
    return source.branch if source else ""
