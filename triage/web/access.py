"""Signing in and out, and who may read."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from triage.models import User
from triage.services.accounts import SignInTokens
from triage.services.locks import writing
from triage.web import github_sign_in
from triage.web.guards import SIGNED_OUT, from_htmx, refuse

MOST_ATTEMPTS = 10
LOCKED_MINUTES = 5


class SignInMiddleware(LoginRequiredMiddleware):
    """With TRIAGE_REQUIRE_SIGN_IN, pages are for maintainers only. The API checks its own tokens."""

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not settings.REQUIRE_SIGN_IN or request.path.startswith("/api/"):
            return None
        to_sign_in = super().process_view(request, view_func, view_args, view_kwargs)
        if to_sign_in and (from_htmx(request) or request.method == "POST"):  # a redirected change would look saved
            return refuse(request, SIGNED_OUT, 403)
        return to_sign_in


class PasswordForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username", "")
        if known := User.objects.filter(username__iexact=name).first():
            name = self.cleaned_data["username"] = known.username
        attempts = f"sign-in:{hashlib.sha256(name.lower().encode()).hexdigest()}"
        cache.add(attempts, 0, LOCKED_MINUTES * 60)
        if cache.incr(attempts) > MOST_ATTEMPTS:
            raise ValidationError(f"Too many attempts. Try again in {LOCKED_MINUTES} minutes.")
        cleaned = super().clean()
        if self.user_cache:
            cache.delete(attempts)
        return cleaned

    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That name and password do not match."}


class SignIn(views.LoginView):
    template_name = "access/sign_in.html"
    form_class = PasswordForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(with_github=bool(settings.GITHUB_CLIENT_ID), **context)


class Invitation(views.PasswordResetConfirmView):
    template_name = "access/invitation.html"
    post_reset_login = True
    success_url = "/"

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None


@login_not_required
@never_cache
@require_GET
def follow_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    with writing():
        user = User.objects.filter(id=user_id, is_active=True).first()
        if user and SignInTokens().check_token(user, token):
            login(request, user)
    if request.user.is_authenticated and request.user == user:
        return redirect("/")
    messages.error(request, "That link has been used or has expired.")
    return redirect("sign-in")


urlpatterns = [
    path("sign-in", SignIn.as_view(), name="sign-in"),
    path("sign-in/github", github_sign_in.begin, name="github-sign-in"),
    path("sign-in/github/callback", github_sign_in.finish, name="github-callback"),
    path("sign-in/<int:user_id>/<token>", follow_link, name="sign-in-link"),
    path("invitation/<uidb64>/<token>", Invitation.as_view(), name="invitation"),
    path("sign-out", login_not_required(views.LogoutView.as_view()), name="sign-out"),
]
