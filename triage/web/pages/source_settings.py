"""The pages on which an admin adds, changes and removes a source."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from triage.input_text import storable
from triage.models.sources import SourceProposal, all_sources
from triage.queries.health import health
from triage.services.sources.editing import find_added, remove_source, save_source
from triage.services.sources.proposals import ask_for_proposal
from triage.sources import SourcesError
from triage.vocabulary import OPEN_STATUSES, Category
from triage.web.auth.guards import admin_required, maintainer, refuse
from triage.web.display.template_tags import version_of
from triage.web.forms.answers import NeedsConsent, ask, tell_saved
from triage.web.forms.colleagues import require_version
from triage.web.forms.faults import PlainWords

MAX_TEXT_LENGTH = 20_000


class LinesField(forms.CharField):
    """A list, with an entry on each line."""

    def __init__(self, **options: Any) -> None:
        widget = forms.Textarea({"rows": 4, "class": "mono", "spellcheck": "false"})
        super().__init__(required=False, max_length=MAX_TEXT_LENGTH, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class LabelsField(LinesField):
    """A table, with `label = meaning` on each line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(" = ".join, value.items())) if isinstance(value, dict) else value

    def clean(self, value: Any) -> Any:
        rows = [line.rpartition("=") for line in super().clean(value)]
        if faulty := next(("".join(row) for row in rows if not row[0]), None):
            raise ValidationError(f"Write “{faulty}” as: label = meaning")
        return {label.strip(): meaning.strip() for label, _, meaning in rows}


class SourceForm(PlainWords, forms.Form):
    """The commonest keys of a source. The others keep their values."""

    project = forms.CharField(max_length=100, help_text="Sources with the same project are shown together.")
    branch = forms.CharField(required=False, max_length=255, help_text="Leave it empty for the default branch.")
    release_tags = forms.CharField(required=False, max_length=255, help_text="A pattern, such as v[0-9]*")
    docs = LinesField(label="Doc paths", help_text="One pattern a line, as in .gitignore.")
    category_labels = LabelsField(
        label="Labels that hint at a category", help_text=f"label = docs, or one of {', '.join(Category)}"
    )
    status_labels = LabelsField(
        label="Labels that give a status",
        help_text=f"label = one of {', '.join(dict.fromkeys((*OPEN_STATUSES['issue'], *OPEN_STATUSES['pull'])))}",
    )
    docs_only = forms.BooleanField(required=False, label="The repository holds nothing but docs")
    shallow = forms.BooleanField(required=False, label="It is too large to clone: fetch only its history and docs")

    def applied_to(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in keys.items() if key not in self.fields}
        return kept | {key: value for key, value in self.cleaned_data.items() if value}

    def add_problem(self, problem: str) -> None:
        """Show a line about the sources file's keys at the field that it is about, without the key."""
        found = re.fullmatch(r"key (\w+)(?:\.(.+?))?: (.*)", problem)
        if not found or found[1] not in self.fields:
            return self.add_error(None, problem)
        key, label, words = found.groups()
        words = words.replace(", in quotes", "")
        return self.add_error(key, f"“{label}”: {words}." if label else f"{capfirst(words)}.")


@require_POST
@admin_required
def propose(request: HttpRequest) -> HttpResponse:
    try:
        proposal = ask_for_proposal(storable(request.POST.get("repo", "")))
    except SourcesError as error:
        messages.error(request, str(error))
        return redirect("sources")
    return redirect("source-proposal", *proposal.asked_for.split("/"))


@admin_required
def proposal(request: HttpRequest, owner: str, name: str) -> HttpResponse:
    found = SourceProposal.objects.filter(asked_for=storable(f"{owner}/{name}").lower()).first()
    if not found:
        return redirect("sources")
    if "discard" in request.POST:
        found.delete()
        return redirect("sources")
    if found.keys is None:
        return render(request, "sources/looking.html", {"proposal": found, "health": health()})
    return _settings_page(request, found.repo, found.keys, {"proposal": found})


@admin_required
def edit(request: HttpRequest, owner: str, name: str) -> HttpResponse:
    if not (row := find_added(storable(f"{owner}/{name}"))):
        return refuse(request, "No such source was added here. Those of the sources file are changed there.", 404)
    if "remove" not in request.POST:
        return _settings_page(request, row.repo, row.keys, {"added": row})
    try:
        remove_source(row)
    except SourcesError as error:
        return refuse(request, str(error), 409)
    messages.success(request, f"{row} is removed. Its items and decisions come back if you add it again.")
    return redirect("sources")


def _settings_page(request: HttpRequest, repo: str, keys: dict[str, Any], context: dict[str, Any]) -> HttpResponse:
    form = SourceForm(request.POST if request.method == "POST" else None, initial=keys)
    form.fields["project"].widget.attrs["list"] = "projects"
    if form.is_valid():
        try:
            if "added" in context:
                require_version(
                    request.POST, keys, "Another admin has changed these settings since your page was loaded."
                )
            save_source(repo, form.applied_to(keys), maintainer(request))
        except NeedsConsent as question:
            return ask(request, question)
        except SourcesError as error:
            for problem in str(error).splitlines():
                form.add_problem(problem)
        else:
            tell_saved(
                request, f"Saved. {repo} is read in a moment.", "proposal" in context or form.applied_to(keys) != keys
            )
            return redirect("sources")
    context |= {"repo": repo, "form": form, "projects": all_sources().projects}
    context["version"] = request.POST.get("version", version_of(keys))
    return render(request, "sources/settings.html", context, status=400 if form.errors else 200)


urlpatterns = [
    path("sources/proposals", propose, name="propose-source"),
    path("sources/proposals/<owner>/<name>", proposal, name="source-proposal"),
    path("sources/settings/<owner>/<name>", edit, name="source-settings"),
]
