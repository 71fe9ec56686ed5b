"""A maintainer's API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from triage.models import User
from triage.models.tokens import Token, TokenQuerySet
from triage.web.auth.guards import maintainer, maintainer_required
from triage.web.auth.resubmission import is_resubmission
from triage.web.forms.faults import PlainWords


class TokenForm(PlainWords, forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?", label_suffix="")
    access = forms.ChoiceField(choices={"read": "Read only", "write": "Read and decide"}, label_suffix="")


@maintainer_required
@never_cache
@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    """List and make tokens. A new secret is in the answer to the POST, since a redirect would have to store it."""
    user, form, secret = maintainer(request), TokenForm(request.POST or None), ""
    if form.is_valid():
        if is_resubmission(request):
            messages.info(request, "That token has been made already. If you did not copy it, revoke it.")
            return redirect("tokens")
        secret = Token.objects.issue(user, form.cleaned_data["name"], form.cleaned_data["access"] == "read")
        form = TokenForm()
    listed = _managed_by(user).select_related("user").order_by("-created_at")
    return render(request, "tokens.html", {"form": form, "secret": secret, "tokens": listed})


@maintainer_required
@require_POST
def revoke(request: HttpRequest, key: int) -> HttpResponse:
    token = get_object_or_404(_managed_by(maintainer(request)), id=key)
    Token.objects.filter(id=token.id).revoke()
    messages.success(request, f"“{token.name}” no longer works.")
    return redirect("tokens")


def _managed_by(user: User) -> TokenQuerySet:
    unrevoked = Token.objects.filter(revoked_at=None)
    return unrevoked if user.is_staff else unrevoked.filter(user=user)


urlpatterns = [
    path("tokens", tokens, name="tokens"),
    path("tokens/<int:key>/revoke", revoke, name="revoke-token"),
]
