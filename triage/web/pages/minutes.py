"""A project's past calls: their minutes, and a search of what they decided."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from triage.input_text import storable
from triage.queries.minutes import (
    Minutes,
    held_calls,
    minutes_at,
    minutes_of,
    search_notes,
    search_outcomes,
    with_minutes,
)
from triage.queries.outcomes import outcomes, unanswered, with_items
from triage.web.display.queue_urls import with_query
from triage.web.pages.agenda import project_or_404

PAGE_CALLS = 10
MAX_FOUND = 50
MAX_QUERY_LENGTH = 200


@require_safe
@never_cache
def all_minutes(request: HttpRequest, project: str) -> HttpResponse:
    project, query = project_or_404(project), storable(request.GET.get("q", ""))[:MAX_QUERY_LENGTH].strip()
    if "running" in request.GET:
        return _show(request, Minutes(project, None))
    if query:
        found, notes = search_outcomes(project, query), search_notes(project, query).reverse()[:MAX_FOUND]
        results = {
            "found": with_items(found.reverse()[:MAX_FOUND]),
            "total": found.count(),
            "notes": with_minutes(project, notes),
        }
        return render(request, "minutes/search.html", {"project": project, "query": query} | results)
    page, running = Paginator(held_calls(project), PAGE_CALLS).get_page(request.GET.get("page")), Minutes(project, None)
    listed = [running] * (page.number == 1 and bool(running.outcomes or running.notes))
    listed += minutes_of(project, list(page))
    return render(request, "minutes/list.html", {"project": project, "page": page, "listed": listed})


@require_safe
@never_cache
def of_call(request: HttpRequest, key: str) -> HttpResponse:
    call = get_object_or_404(held_calls(), id=key)
    return _show(request, Minutes(call.project, call))


@require_safe
def of_outcome(request: HttpRequest, key: str) -> HttpResponse:
    outcome = get_object_or_404(outcomes(), id=key)
    return redirect(f"{minutes_at(outcome.project, outcome.created_at).url}#outcome-{outcome.id}")


def _show(request: HttpRequest, minutes: Minutes) -> HttpResponse:
    if request.GET.get("format") == "md":
        return HttpResponse(minutes.markdown, content_type="text/plain; charset=utf-8")
    waiting = [item.id for item in unanswered(minutes.outcomes)] if request.user.is_authenticated else []
    context = {
        "minutes": minutes,
        "unanswered": len(waiting),
        "review": with_query("/replies/review", {"item": waiting}),
    }
    return render(request, "minutes/one.html", context)


urlpatterns = [
    path("minutes/<path:project>", all_minutes, name="minutes"),
    re_path(r"^calls/(?P<key>[0-9]{1,9})/minutes$", of_call, name="call-minutes"),
    re_path(r"^outcomes/(?P<key>[0-9]{1,9})$", of_outcome, name="outcome"),
]
