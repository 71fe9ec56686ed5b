"""An item's brief, to read and to copy."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from triage.models import Item
from triage.queries.briefs import brief_of


@require_safe
def show(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    if not (item := Item.objects.present().find(f"{owner}/{name}", number)):
        raise Http404
    return render(request, "item/brief.html", {"item": item, "text": brief_of(item)})


urlpatterns = [path("items/<owner>/<name>/<int:number>/brief", show)]
