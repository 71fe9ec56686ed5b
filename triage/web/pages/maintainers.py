"""The page that shows who counts as a maintainer on GitHub, where an admin corrects it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from triage.input_text import storable
from triage.models.sources import all_sources
from triage.queries.maintainers import maintainers_by_owner
from triage.services.sources.maintainers import CorrectionError, correct
from triage.web.auth.guards import admin_required, maintainer, maintainer_required, refuse
from triage.web.forms.answers import tell_saved

ANSWERS = {"yes": True, "no": False, "evidence": None}


@require_safe
@maintainer_required
def maintainers(request: HttpRequest) -> HttpResponse:
    return render(request, "sources/maintainers.html", {"owners": maintainers_by_owner()})


@require_POST
@admin_required
def correct_maintainer(request: HttpRequest) -> HttpResponse:
    owner, login, answer = (storable(request.POST.get(name, "")) for name in ("owner", "login", "counts"))
    if answer not in ANSWERS:
        return refuse(request, "Say whether the person counts.")
    before = _corrections()
    try:
        correct(owner, login, ANSWERS[answer], maintainer(request))
    except CorrectionError as error:
        messages.error(request, str(error))
    else:
        words = f"Saved. The statuses of the items in which {login} speaks follow in a moment."
        tell_saved(request, words, changed=_corrections() != before)
    return redirect("maintainers")


def _corrections() -> dict[str, dict[str, bool]]:
    return {name: dict(source.people.corrections) for name, source in all_sources().items()}


urlpatterns = [
    path("sources/maintainers", maintainers, name="maintainers"),
    path("sources/maintainers/correct", correct_maintainer, name="correct-maintainer"),
]
