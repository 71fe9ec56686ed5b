"""The Backports and Releases pages."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from triage.models.visibility import find_project, visible_sources
from triage.queries import releases as queries
from triage.queries.missing_data import release_gaps
from triage.services.items.overruling import last_decision_id
from triage.web.auth.guards import refuse, source_required
from triage.web.display.queue_urls import with_query

PAGE_ROWS = 50


@require_safe
@source_required
def backports(request: HttpRequest) -> HttpResponse:
    last_decision = last_decision_id() if request.user.is_authenticated else 0
    project, dismissed = request.GET.get("project", ""), request.GET.get("dismissed") == "true"
    try:
        projects = [find_project(project)] if project else []
    except ValueError as error:
        return refuse(request, str(error), 404)
    sources = [s for s in visible_sources().values() if s.release_branches and (not projects or s.project in projects)]
    found = {line.repository.source_name: line.branches for line in queries.release_lines()}
    rows = {side: queries.missing_backports(*projects, dismissed=side) for side in (False, True)}
    context = {
        "page": Paginator(rows[dismissed], PAGE_ROWS).get_page(request.GET.get("page")),
        "dismissed": dismissed,
        "last_decision": last_decision,
        "missing_count": rows[False].count(),
        "dismissed_count": rows[True].count(),
        "sources": sources,
        "checked": [f"{branch} of {s.repo}" for s in sources for branch in found.get(s.repo, ())],
        "unread": [source for source in sources if source.repo not in found],
        "absent": [(s, name) for s in sources for name in s.release_branches if name not in found.get(s.repo, [name])],
        "gaps": release_gaps([source.repo for source in sources]),
    }
    return render(request, "releases/backports.html", context)


@require_safe
@source_required
def releases(request: HttpRequest) -> HttpResponse:
    sources = [source for source in visible_sources().values() if source.release_tags]
    name = request.GET.get("repo", "")
    source = visible_sources().get(name) if name else next(iter(sources), None)
    if name and source not in sources:
        return refuse(request, "No release tags are set for that repository.", 404)
    lines = [line for line in queries.release_lines() if source and line.repository.source_name == source.repo]
    context = {"tabs": [(other, with_query("/releases", {"repo": other.repo})) for other in sources], "source": source}
    if not source or not lines or not lines[0].tags:
        gaps = release_gaps([source.repo] if source else [])
        return render(request, "releases/releases.html", context | {"read": bool(lines), "gaps": gaps})
    try:
        log = queries.change_log(lines[0], request.GET.get("since", ""), request.GET.get("until", ""))
    except queries.NoSuchRange as error:
        return render(
            request, "releases/releases.html", context | {"tags": lines[0].tags[::-1], "error": error}, status=400
        )
    if request.GET.get("format") == "md":
        return HttpResponse(log.markdown, content_type="text/markdown; charset=utf-8")
    more = {
        "log": log,
        "tags": lines[0].tags[::-1],
        "groups": [
            (category, queries.HEADINGS[category], [_row(log, change) for change in changes])
            for category, changes in log.groups.items()
        ],
    }
    return render(request, "releases/releases.html", context | more)


def _row(log: queries.ChangeLog, change: queries.Change) -> dict[str, str]:
    """Spell a row's values here, since a template takes several times as long over a thousand numbers and dates."""
    return {
        "number": str(change.number),
        "title": change.title,
        "tag": change.tag or "Not released yet",
        "fixed": log.fixed_by(change),
        "day": f"{change.merged_at.day} {change.merged_at:%b %Y}" if change.merged_at else "",
    }


urlpatterns = [path("backports", backports, name="backports"), path("releases", releases, name="releases")]
