"""The Sources page, and the routes for monitoring."""

import logging

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from triage.models import Repository
from triage.models.github import Allowance
from triage.models.sources import SourceProposal, all_sources
from triage.queries.health import health
from triage.services.jobs import request_sync
from triage.web.auth.guards import maintainer_required, refuse, source_required

log = logging.getLogger(__name__)


@require_safe
@source_required
def sources(request: HttpRequest) -> HttpResponse:
    context = {"health": health(), "allowance": Allowance.current(), "has_token": bool(settings.GITHUB_TOKEN)}
    if request.user.is_staff:
        context["proposals"] = SourceProposal.objects.order_by("id")
        context["added"] = [name for name in all_sources() if name not in settings.FILE_SOURCES]
    return render(request, "overview/sources.html", context)


@require_POST
@maintainer_required
def sync_now(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("repo")
    if name and name not in all_sources():
        return refuse(request, "That repository is not a source.", 404)
    heard = health().worker_running
    request_sync([all_sources()[name].repo] if name else all_sources())
    if heard:
        messages.success(request, "The sync starts in a moment.")
    else:
        messages.warning(request, "The sync will start once a worker runs.")
    return redirect("sources")


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """Old data is no reason to restart a server, so only the database counts."""
    try:
        Repository.objects.exists()
    except Error as error:
        return _database_away(error)
    return JsonResponse({"ok": True})


@login_not_required
@never_cache
@require_safe
def freshness(request: HttpRequest) -> HttpResponse:
    """503 when a person should look. Every source counts, but only those that the caller may read are named."""
    try:
        now, may_read = health(), request.user.is_authenticated or not settings.REQUIRE_SIGN_IN
    except Error as error:
        return _database_away(error)
    sources, named = now.sources + now.hidden, now.sources if may_read else []
    ok = now.worker_running and not any(each.out_of_date for each in sources)
    ages = [
        {"repo": each.source.repo if each in named else None, "state": each.state, "age_seconds": each.age_seconds}
        for each in sources
    ]
    return JsonResponse({"ok": ok, "worker_running": now.worker_running, "sources": ages}, status=200 if ok else 503)


def _database_away(error: Error) -> HttpResponse:
    log.warning("The database does not answer: %s", error)
    return JsonResponse({"ok": False, "error": "The database does not answer."}, status=503)


urlpatterns = [
    path("sources", sources, name="sources"),
    path("sources/sync", sync_now, name="sync-now"),
    path("healthz", healthz),
    path("healthz/sources", freshness),
]
