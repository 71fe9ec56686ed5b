"""The Model page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from triage.classify.model_card import GROUPS, Figures
from triage.queries.health import health
from triage.queries.learning import model_report
from triage.services import jobs
from triage.web.auth.guards import maintainer_required, refuse


@require_safe
def model(request: HttpRequest) -> HttpResponse:
    report = model_report()
    groups = {group: (GROUPS[group], figures) for group, figures in report.card.figures.items()}
    if (chosen := request.GET.get("of", next(iter(groups)))) not in groups:
        return refuse(request, "There are no such figures. Choose among those on the Model page.", 404)
    title, figures = groups[chosen]
    context = {"report": report, "groups": groups, "chosen": chosen, "title": title, "figures": figures}
    return render(request, "model.html", context | {"matrix": _shaded_confusion(figures)})


def _shaded_confusion(figures: Figures) -> list[dict[str, object]]:
    """Return the confusion matrix, with each count's share of its row in four steps."""
    return [
        {"label": label, "cells": [(count, sum(count > step * label.count for step in (0, 0.1, 0.5))) for count in row]}
        for label, row in zip(figures.labels, figures.confusion, strict=True)
    ]


@require_POST
@maintainer_required
def retrain(request: HttpRequest) -> HttpResponse:
    if why_not := model_report().why_not_retrain:
        messages.warning(request, why_not)
    else:
        worker_running = health().worker_running
        jobs.request("learn")
        when = "in a moment" if worker_running else "once a worker runs"
        messages.success(request, f"Training starts {when}.")
    return redirect("model")


urlpatterns = [path("model", model, name="model"), path("model/retrain", retrain, name="retrain")]
