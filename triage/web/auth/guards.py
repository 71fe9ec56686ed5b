"""Who may use a view, and how a view says no."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from triage.models import User
from triage.models.visibility import visible_sources

View = Callable[..., HttpResponseBase]
SIGNED_OUT = "You are not signed in. Sign in, and try again."


def from_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def refuse(request: HttpRequest, words: str, status: int = 400) -> HttpResponse:
    """Return an error page or, for htmx, the bare message, which the browser shows in place of any change."""
    if from_htmx(request):
        return HttpResponse(words, status=status, content_type="text/plain; charset=utf-8")
    heading = "Not saved" if request.method == "POST" else HTTPStatus(status).phrase.capitalize()
    return render(request, "error.html", {"heading": heading, "words": words, "status": status}, status=status)


def return_url(request: HttpRequest) -> str:
    """Return the page of ours that a form names as `back`, or the queue."""
    back = request.POST.get("back", "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "/queue"


def maintainer_required(view: View) -> View:
    """Require a sign-in. Only a GET is redirected to it, since a redirected change would be lost and look saved."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            return view(request, *args, **kwargs)
        if request.method == "GET" and not from_htmx(request):
            return redirect_to_login(request.get_full_path())
        return refuse(request, SIGNED_OUT, 403)

    return guarded


def admin_required(view: View) -> View:
    @maintainer_required
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if maintainer(request).is_staff:
            return view(request, *args, **kwargs)
        return refuse(request, "Only an admin may do this.", 403)

    return guarded


def source_required(view: View) -> View:
    """Show a notice in place of a list to a reader who may see no source, since an empty list would look finished."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if visible_sources():
            return view(request, *args, **kwargs)
        return render(request, "overview/nothing_public.html")

    return guarded


def maintainer(request: HttpRequest) -> User:
    """Return the user of a view behind `maintainer_required`."""
    return cast(User, request.user)
