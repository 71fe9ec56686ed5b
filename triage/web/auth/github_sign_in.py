"""Signing in with GitHub, for listed people and members of listed organizations."""

from typing import Any

from authlib.integrations.django_client import OAuth, OAuthError
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from requests import RequestException

from triage.github.errors import GitHubError
from triage.services.people import github_access
from triage.web.auth import landing


@login_not_required
@require_POST
def redirect_to_github(request: HttpRequest) -> HttpResponse:
    response: HttpResponse = _oauth_client().authorize_redirect(request, settings.BASE_URL + reverse("github-callback"))
    return landing.remember(request, response)


@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    github = _oauth_client()
    try:
        token = github.authorize_access_token(request)
        profile = github.get("user", token=token)
        profile.raise_for_status()
        person = profile.json()
        user = github_access.admit(person["id"], person["login"], token["access_token"])
    except OAuthError:
        return _refuse(request, "GitHub did not confirm the sign-in. Try again.")
    except (RequestException, GitHubError):
        return _refuse(request, "GitHub could not be reached. Try again.")
    except github_access.NotAdmitted as error:
        return _refuse(request, str(error))
    login(request, user)
    return landing.land(request)


def _oauth_client() -> Any:
    if not settings.GITHUB_CLIENT_ID:
        raise Http404
    return OAuth().register(
        "github",
        client_id=settings.GITHUB_CLIENT_ID,
        client_secret=settings.GITHUB_CLIENT_SECRET,
        authorize_url=f"{settings.GITHUB_SERVER_URL}/login/oauth/authorize",
        access_token_url=f"{settings.GITHUB_SERVER_URL}/login/oauth/access_token",
        api_base_url=f"{settings.GITHUB_API_URL}/",
        client_kwargs={
            "scope": "read:org" if settings.GITHUB_ORGS else None,  # private members are invisible without it
            "code_challenge_method": "S256",
            "token_endpoint_auth_method": "client_secret_post",
            "default_timeout": 10,
        },
    )


def _refuse(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("sign-in")
