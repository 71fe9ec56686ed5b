"""The further parts of a pull request's changes, and the record of what a maintainer has seen of them."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from triage.models import Item
from triage.queries.changes import changes_of
from triage.services.changes.mark_viewed import mark_viewed
from triage.web.auth.guards import from_htmx, maintainer, maintainer_required, refuse
from triage.web.display.changes import changes_context

CHANGED_SINCE = "This pull request has changed since you opened it. Open it again."


@require_safe
@never_cache
def show_part(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    """For htmx one more part, or the section around it if that is the target. Otherwise the section as a page."""
    item, start = _pull(owner, name, number), request.GET.get("start", "0")
    if not (start.isdecimal() and len(start) < 10):
        return refuse(request, "The address has a start that is not a number.")
    changes = changes_of(item)
    is_current = changes is not None and request.GET.get("of") in (None, changes.digest)
    if from_htmx(request) and not is_current:
        return refuse(request, CHANGED_SINCE, 409)
    context = changes_context(request, item, int(start) if is_current else 0, "all" in request.GET) | {"item": item}
    if not from_htmx(request):
        return render(request, "changes/page.html", context)
    whole_section = request.headers.get("HX-Target") == "changes"
    return render(request, "changes/section.html" if whole_section else "changes/part.html", context)


@require_POST
@maintainer_required
def note_look(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    if changes := changes_of(_pull(owner, name, number)):
        mark_viewed(maintainer(request), changes, request.POST.get("of", ""), request.POST.get("keys", "").split())
    return HttpResponse(status=204)


def _pull(owner: str, name: str, number: int) -> Item:
    item = Item.objects.present().find(f"{owner}/{name}", number)
    if not item or item.kind != "pull":
        raise Http404
    return item


urlpatterns = [
    path("items/<owner>/<name>/<int:number>/changes", show_part),
    path("items/<owner>/<name>/<int:number>/look", note_look),
]
