"""The docs map: which part of the docs hurts most, and what else to fix in the file at hand."""

from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path as route
from django.views.decorators.http import require_safe

from triage.input_text import storable
from triage.models.visibility import visible_repository
from triage.queries import docs_map, hotspots
from triage.queries.defects import tip_defects
from triage.queries.file_search import find_files
from triage.queries.hotspots import Hotspot
from triage.queries.linked_counts import QUEUE
from triage.queries.outcomes import decided_in_file
from triage.web.auth.guards import refuse, source_required
from triage.web.display import charts
from triage.web.display.passages import section_glimpses

MAX_PATH_LENGTH = 500


@require_safe
@source_required
def overview(request: HttpRequest) -> HttpResponse:
    if wanted := storable(request.GET.get("file", "")).strip()[:MAX_PATH_LENGTH]:
        found = find_files(wanted)
        if found.is_sure:
            return redirect(_url_of(found.spots[0]))
        matches = [(spot, _url_of(spot)) for spot in found.spots]
        return render(request, "overview/map_matches.html", {"wanted": wanted, "found": matches})
    spots = hotspots.issue_spots(QUEUE)
    hottest = [spot for spot in spots if spot.section][: docs_map.HOTTEST_SECTIONS]
    return render(request, "overview/map.html", {"trees": docs_map.trees(spots), "hottest": hottest})


@require_safe
def browse(request: HttpRequest, owner: str, name: str, path: str = "") -> HttpResponse:
    repository, path = visible_repository(f"{owner}/{name}"), storable(path).strip("/")
    if not repository:
        return refuse(request, "That repository is not a source.", 404)
    found = docs_map.look_up(repository.source_name, path) if len(path) <= MAX_PATH_LENGTH else None
    if not found:
        return refuse(request, "The docs have no such file or folder, and no item points at one.", 404)
    context: dict[str, Any] = {"repository": repository, "spot": found.spot, "crumbs": _crumbs(found.spot)}
    context["defect_count"] = tip_defects([repository.source_name], path).count()
    if isinstance(found, docs_map.Folder):
        return render(request, "overview/map_folder.html", context | {"folder": found, "hottest": found.hottest})
    everything = request.GET.get("sections") == "all"
    context |= {
        "file": found,
        "everything": everything,
        "moved_to": docs_map.new_repository(repository.source),
        "parts": [part for part in found.parts if everything or part.spot.issue_count or part.spot.pull_count],
        "glimpses": section_glimpses(found.spot.repo, path, [issue for part in found.parts for issue in part.issues]),
        "calls_decided": decided_in_file(found.spot.repo, path),
        "marks": charts.marks(found),
        "blob": f"{repository.url}/blob/{found.commit}/{quote(path)}",
        "editor": f"{repository.url}/edit/{quote(repository.source.branch)}/{quote(path)}",
    }
    return render(request, "overview/map_file.html", context)


def _url_of(spot: Hotspot) -> str:
    """A section without open items is shown only among all sections."""
    return spot.get_absolute_url().replace("#", "?sections=all#")


def _crumbs(spot: Hotspot) -> list[Hotspot]:
    names = spot.path.split("/") if spot.path else []
    return [Hotspot(spot.repo, "/".join(names[:depth])) for depth in range(len(names))]


urlpatterns = [
    route("map", overview, name="map"),
    route("map/<owner>/<name>", browse),
    route("map/<owner>/<name>/", browse),
    route("map/<owner>/<name>/<path:path>", browse),
]
