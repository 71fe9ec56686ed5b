"""The pages for what goes wrong outside a view."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from triage.web.auth.guards import SIGNED_OUT, from_htmx, refuse


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page_without_frame(
        request, "Bad request", "The request is malformed, too large, or for a host that is not served.", 400
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, str(exception) or "Your account may not do this.", 403)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, "There is nothing at this address.", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    return _page_without_frame(
        request, "Something went wrong", "The server failed, and its log says why. Try again.", 500
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    expired = "This page has expired, or cookies are blocked. Reload it, and try again."
    return refuse(request, SIGNED_OUT if from_htmx(request) and not request.user.is_authenticated else expired, 403)


def _page_without_frame(request: HttpRequest, heading: str, words: str, status: int) -> HttpResponse:
    """Render an error without the navigation, which needs the session and the database."""
    if from_htmx(request):
        return refuse(request, words, status)
    return HttpResponse(render_to_string("failure.html", {"heading": heading, "words": words}), status=status)
