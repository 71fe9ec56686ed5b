"""Answer a form, whether a script sent it or the browser did."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from triage.web.auth.guards import from_htmx, return_url

Choices = Mapping[str, Mapping[str, Sequence[str]]]  # a button's words -> the fields that it changes in the form


class NeedsConsent(Exception):
    """The form would replace something that its sender may not know of. Raised in a transaction, it saves nothing."""

    def __init__(self, words: str, choices: Choices) -> None:
        super().__init__(words)
        self.choices = choices


def ask(request: HttpRequest, question: NeedsConsent) -> HttpResponse:
    """Say what would be replaced, and offer to send the form again with each choice's fields."""
    if from_htmx(request):
        return JsonResponse({"words": str(question), "choices": question.choices}, status=409)
    sent = {name: values for name, values in request.POST.lists() if name != "csrfmiddlewaretoken"}
    forms = [(words, (sent | dict(fields)).items()) for words, fields in question.choices.items()]
    back = return_url(request) if "back" in request.POST else request.path
    return render(request, "consent.html", {"words": str(question), "forms": forms, "back": back}, status=409)


def tell_saved(request: HttpRequest, words: str, changed: bool) -> None:
    if changed:
        messages.success(request, words)
    else:
        messages.info(request, "Nothing changed: it was so already.")


def done(request: HttpRequest, **decided: Any) -> HttpResponse:
    """Show the request's messages. The page's scripts get the keywords in the event `decided`."""
    if not from_htmx(request):
        return redirect(return_url(request))
    response = render(request, "partials/toasts.html")
    response["HX-Trigger-After-Swap"] = json.dumps({"decided": decided})
    return response


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if from_htmx(request) else redirect(url)
