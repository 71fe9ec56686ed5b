"""Home: what to do now, and how the work is going."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from triage.models import Item, User
from triage.models.visibility import find_project
from triage.queries import hotspots, trends, workload
from triage.queries.filters import NEW_FOR
from triage.queries.health import SourceState, health, lacks_history
from triage.web.auth.guards import refuse, source_required
from triage.web.display import charts

SHOWN = 5


@require_safe
@source_required
def home(request: HttpRequest) -> HttpResponse:
    project = request.GET.get("project", "")
    try:
        named = [find_project(project)] if project else []
    except ValueError as error:
        return refuse(request, str(error), 404)
    now = health()
    context: dict[str, Any] = {"health": now, "has_token": bool(settings.GITHUB_TOKEN)}
    if now.never_read and not Item.objects.present().exists():
        return render(request, "overview/first_run.html", context)
    whole, parts = workload.workloads(request.user.handle if isinstance(request.user, User) else "")
    focus = next((part for part in parts if part.project in named), whole)
    arriving = any(source.state == SourceState.FIRST_SYNC for source in now.sources)
    context |= {
        "whole": whole,
        "parts": parts,
        "focus": focus,
        "new_days": NEW_FOR.days,
        "arriving": arriving,
        "live": now.worker_running and (arriving or now.filling or whole.pending.count > 0),
        "newest": workload.newest(focus.new.where if focus.new.count else focus.open.where, SHOWN),
        "hottest": hotspots.hottest_sections(focus.open.where, SHOWN),
        "categories": [(each, [part.categories[each] for part in (*parts, whole)]) for each in whole.categories],
        "statuses": [
            (each, [part.statuses[each] for part in (*parts, whole)])
            for each, tally in whole.statuses.items()
            if tally.count
        ],
    }
    return render(request, "overview/home.html", context | _charts(trends.trends(named)))


def _charts(figures: trends.Trends) -> dict[str, Any]:
    responses = {label: tally for label, tally in figures.responses.items() if tally.count or label != trends.UNREAD}
    return {
        "trends": figures,
        "lacks_history": lacks_history(),
        "columns": charts.columns(figures.weeks),
        "months": charts.months(figures.weeks),
        "ages": charts.bars(figures.ages),
        "responses": charts.bars(responses),
    }


urlpatterns = [path("", home, name="home")]
