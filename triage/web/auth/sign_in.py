"""Signing in and out, and who may read."""

import math
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from triage.models import User
from triage.services.database.locks import writing
from triage.services.people import accounts, rate_counters
from triage.web.auth import github_sign_in, landing, password_limits
from triage.web.auth.guards import SIGNED_OUT, from_htmx, refuse
from triage.web.forms.faults import PlainWords, use_plain_words

NO_GITHUB_ACCESS = "GitHub has not confirmed that you are a listed person or a member. Sign in with GitHub."


class SignInMiddleware(LoginRequiredMiddleware):
    """End the session of whoever has lost access and, with TRIAGE_REQUIRE_SIGN_IN, keep pages for maintainers."""

    def process_request(self, request: HttpRequest) -> None:
        if isinstance(request.user, User) and not request.user.has_access:
            logout(request)

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not settings.REQUIRE_SIGN_IN or request.path.startswith("/api/"):  # the API checks its own tokens
            return None
        to_sign_in = super().process_view(request, view_func, view_args, view_kwargs)
        if to_sign_in and (from_htmx(request) or request.method == "POST"):  # a redirected change would look saved
            return refuse(request, SIGNED_OUT, 403)
        return to_sign_in


class PasswordForm(PlainWords, AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username", "")
        if known := User.objects.filter(username__iexact=name).first():
            name = self.cleaned_data["username"] = known.username
        assert self.request
        guesses = password_limits.guess_counters(self.request, name, known)
        if wait := rate_counters.increment(
            *guesses
        ):  # counted first, so that guesses sent at once cannot pass the limit
            raise ValidationError(f"Too many attempts. Try again in {math.ceil(wait / 60)} min.")
        cleaned = super().clean()
        if self.user_cache:
            rate_counters.decrement(*guesses)
        return cleaned

    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That name and password do not match."}


class SignInView(views.LoginView):
    template_name = "access/sign_in.html"
    form_class = PasswordForm

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated and "next" in request.GET:  # they have signed in since, in another tab
            return landing.land(request)
        return landing.remember(request, super().get(request, *args, **kwargs))

    def get_redirect_url(self, request: HttpRequest | None = None) -> str:
        return landing.wanted_page(request or self.request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(with_github=bool(settings.GITHUB_CLIENT_ID), **context)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        super().form_valid(form)
        return password_limits.remember_browser(self.request, landing.land(self.request))


class InvitationView(views.PasswordResetConfirmView):
    template_name = "access/invitation.html"
    post_reset_login = True
    success_url = "/"

    def get_form(self, form_class: Any = None) -> Any:
        use_plain_words(form := super().get_form(form_class))
        return form

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        super().form_valid(form)
        return password_limits.remember_browser(self.request, landing.land(self.request))


@login_not_required
@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    with writing():
        user = User.objects.filter(id=user_id, is_active=True).first()
        if user and accounts.is_valid_sign_in_token(user, token):
            if not user.has_access:
                messages.error(request, NO_GITHUB_ACCESS)
                return redirect("sign-in")
            login(request, user)
    if request.user.is_authenticated and request.user == user:
        return password_limits.remember_browser(request, landing.land(request))
    messages.error(request, "That link has been used or has expired.")
    return redirect("sign-in")


urlpatterns = [
    path("sign-in", SignInView.as_view(), name="sign-in"),
    path("sign-in/github", github_sign_in.redirect_to_github, name="github-sign-in"),
    path("sign-in/github/callback", github_sign_in.callback, name="github-callback"),
    path("sign-in/<int:user_id>/<token>", sign_in_by_link, name="sign-in-link"),
    path("invitation/<uidb64>/<token>", InvitationView.as_view(), name="invitation"),
    path("sign-out", login_not_required(views.LogoutView.as_view()), name="sign-out"),
]
