"""A project's agenda, and marking its call as held."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from triage.models.calls import Call
from triage.models.visibility import find_project, visible_sources
from triage.queries.agenda import Agenda, AgendaItem, AgendaList, agenda
from triage.queries.agenda_markdown import agenda_markdown
from triage.queries.minutes import Minutes
from triage.queries.topics import last_edit
from triage.services.calls.mark_held import hold_call, undo_call
from triage.services.items.decide import DecisionError
from triage.web.auth.guards import maintainer, maintainer_required, refuse, source_required
from triage.web.display.passages import PassageView, place_view


@require_safe
@source_required
def first_agenda(request: HttpRequest) -> HttpResponse:
    """Redirect to the agenda that this browser saw last, or else to the first project with a working group."""
    seen = request.session.get("agenda")
    by_need = sorted(visible_sources().values(), key=lambda source: (source.project != seen, not source.working_group))
    return redirect("agenda", by_need[0].project)


@require_safe
@never_cache
@source_required
def agenda_page(request: HttpRequest, project: str) -> HttpResponse:
    found = agenda(project_or_404(project))
    if request.user.is_authenticated and request.session.get("agenda") != found.project:
        request.session["agenda"] = found.project
    if "part" in request.GET:
        return render(request, "agenda/rest.html", {"agenda": found, "parts": _shown([_rest(request, found)])})
    context = {
        "agenda": found,
        "parts": _shown(found.parts),
        "projects": visible_sources().projects,
        **plan_context(request, found),
    }
    return render(request, "agenda/page.html", context)


@require_safe
def as_markdown(request: HttpRequest, project: str) -> HttpResponse:
    return HttpResponse(agenda_markdown(agenda(project_or_404(project))), content_type="text/plain; charset=utf-8")


@require_POST
@maintainer_required
def call_held(request: HttpRequest) -> HttpResponse:
    call, is_new = hold_call(maintainer(request), project_or_404(request.POST.get("project", "")))
    if is_new:
        messages.success(request, "The call is marked as held. The next agenda starts here.")
    else:
        messages.warning(request, f"Nothing has changed: {call.user} marked this call as held within the last hour.")
    minutes = Minutes(call.project, call)
    return redirect(minutes.url) if minutes.outcomes else redirect("agenda", call.project)


@require_http_methods(["GET", "HEAD", "POST"])
@maintainer_required
def call_not_held(request: HttpRequest, key: str) -> HttpResponse:
    call = get_object_or_404(Call, id=key)
    if request.method != "POST":
        return render(request, "agenda/undo_call.html", {"call": call})
    try:
        undo_call(call)
    except DecisionError as error:
        return refuse(request, str(error), 409)
    messages.success(request, "The call is no longer marked as held.")
    return redirect("agenda", call.project)


def plan_context(request: HttpRequest, found: Agenda) -> dict[str, Any]:
    undo = last_edit(maintainer(request), found.project) if request.user.is_authenticated else None
    return {"plan": found.plan, "undo": undo, "markdown": agenda_markdown(found)}


def project_or_404(name: str) -> str:
    try:
        return find_project(name)
    except ValueError as error:
        raise Http404(error) from None


def _rest(request: HttpRequest, found: Agenda) -> AgendaList:
    """Return the part that the address names, from the entry at which it starts."""
    parts = {part.key: part for part in (*found.parts, found.older_reports)}
    start = request.GET.get("start", "0")
    if request.GET["part"] not in parts or not (start.isdecimal() and len(start) < 10):
        raise Http404("The agenda has no such part.")
    return replace(parts[request.GET["part"]], start=int(start))


def _shown(parts: list[AgendaList]) -> list[tuple[AgendaList, list[tuple[AgendaItem, PassageView | None]]]]:
    return [(part, [(entry, _excerpt(entry)) for entry in part.entries]) for part in parts]


def _excerpt(entry: AgendaItem) -> PassageView | None:
    place, passage = entry.place, entry.passage
    return place_view(place, passage).glimpse() if place and passage and passage.text and not place.weak else None


urlpatterns = [
    path("agenda", first_agenda, name="agendas"),
    path("agenda/<path:project>.md", as_markdown, name="agenda_markdown"),
    path("agenda/<path:project>", agenda_page, name="agenda"),
    path("calls", call_held, name="call_held"),
    re_path(r"^calls/(?P<key>[0-9]{1,9})/undo$", call_not_held, name="call_not_held"),
]
