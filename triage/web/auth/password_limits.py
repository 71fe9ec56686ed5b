"""Limit the guessing of passwords, in a way that lets no stranger lock a maintainer out."""

import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from triage.models import User
from triage.services.people import rate_counters
from triage.services.people.client_address import client_address
from triage.services.people.rate_counters import Counter

MAX_GUESSES = 10  # at one name, from one address or one known browser
MAX_GUESSES_FROM_ADDRESS = 50  # at all names
MAX_GUESSES_AT_NAME = 30  # from all addresses where its owner has not signed in
WINDOW_SECONDS = 5 * 60
KNOWN_FOR_SECONDS = 365 * 24 * 3600


def guess_counters(request: HttpRequest, name: str, user: User | None) -> list[Counter]:
    """Return the counters that a wrong password for this name adds to. `user` has that name, if anybody does."""
    if user and (browser := request.get_signed_cookie(_cookie_name(user), None, _cookie_salt(user))):
        return [Counter(f"guesses by browser {browser}", MAX_GUESSES, WINDOW_SECONDS)]
    address, name = client_address(request), name.lower()
    limits = [
        Counter(f"guesses from {address} at {name}", MAX_GUESSES, WINDOW_SECONDS),
        Counter(f"guesses from {address}", MAX_GUESSES_FROM_ADDRESS, WINDOW_SECONDS),
    ]
    if not (user and rate_counters.is_at_limit(_known_address(request, user))):
        limits.append(Counter(f"guesses at {name}", MAX_GUESSES_AT_NAME, WINDOW_SECONDS))
    return limits


def remember_browser(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Note the browser and the address of whoever is signed in, so that others' guesses do not count against them."""
    if isinstance(user := request.user, User):
        rate_counters.increment(_known_address(request, user))
        response.set_signed_cookie(
            _cookie_name(user),
            secrets.token_hex(16),
            _cookie_salt(user),
            max_age=KNOWN_FOR_SECONDS,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def _known_address(request: HttpRequest, user: User) -> Counter:
    return Counter(f"sign-in of {user.id} from {client_address(request)}", 1, KNOWN_FOR_SECONDS)


def _cookie_name(user: User) -> str:
    return f"{settings.SESSION_COOKIE_NAME}-browser-{user.id}"


def _cookie_salt(user: User) -> str:
    """Return a salt that changes with the password, so that a new one makes every other browser unknown again."""
    return user.get_session_auth_hash()
