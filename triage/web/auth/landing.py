"""Where somebody lands after signing in: on the page that they had asked for, whichever way they sign in."""

from datetime import timedelta
from urllib.parse import quote, unquote

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

COOKIE = "after_sign_in"  # a one-time link knows nothing of the page, and a session would be a row for every visitor
REMEMBERED_FOR = timedelta(minutes=30)
MAX_LENGTH = 1000
_NO_DESTINATIONS = ("/sign-in", "/sign-out", "/invitation/")


def wanted_page(request: HttpRequest) -> str:
    """Return the page of ours that the request names as `next`, or else the one that the browser remembers."""
    named = request.POST.get("next") or request.GET.get("next") or ""
    return next(filter(_is_destination, (named, unquote(request.COOKIES.get(COOKIE, "")))), "/")


def remember(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    if (page := wanted_page(request)) != "/" and len(page) <= MAX_LENGTH:
        response.set_cookie(
            COOKIE, quote(page), REMEMBERED_FOR, secure=request.is_secure(), httponly=True, samesite="Lax"
        )
    return response


def land(request: HttpRequest) -> HttpResponse:
    response = HttpResponseRedirect(wanted_page(request))
    response.delete_cookie(COOKIE, samesite="Lax")
    return response


def _is_destination(page: str) -> bool:
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, None)
    return is_ours and not page.startswith(_NO_DESTINATIONS)
