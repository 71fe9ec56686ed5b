"""A maintainer's own account, and the accounts that an admin manages."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from triage.models import User
from triage.models.tokens import Token
from triage.services import accounts
from triage.services.locks import writing
from triage.text import storable
from triage.web.guards import maintainer, maintainer_required, refuse

ACCESS = {
    "make_admin": {"is_staff": True},
    "make_maintainer": {"is_staff": False},
    "restore": {"is_active": True},
}


class ProfileForm(forms.Form):
    github_login = forms.RegexField(
        r"^@?[A-Za-z0-9][A-Za-z0-9_-]{0,38}$",
        required=False,
        label="GitHub login",
        help_text="What GitHub assigns to this login counts as yours.",
    )


class NewAccountForm(forms.Form):
    username = forms.CharField(label="Name", max_length=150, validators=[User.username_validator])

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exists():
            raise ValidationError("Somebody has that name already.")
        return name


@maintainer_required
def account(request: HttpRequest) -> HttpResponse:
    user = maintainer(request)
    sent = {name: request.POST if name in request.POST else None for name in ("profile", "password")}
    profile = ProfileForm(sent["profile"], initial={"github_login": user.github_login})
    profile.fields["github_login"].disabled = bool(user.github_id)
    password = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, sent["password"])
    for field in password.fields.values():
        field.help_text = ""
        field.widget.attrs.pop("autofocus", None)
    if profile.is_valid():
        user.github_login = profile.cleaned_data["github_login"].removeprefix("@")
        accounts.save_profile(user)
    elif not user.github_id and password.is_valid():  # a password would outlast leaving the organisation
        update_session_auth_hash(request, password.save())
    else:
        return render(request, "access/account.html", {"profile": profile, "password": password})
    messages.success(request, "Saved.")
    return redirect("account")


@never_cache
@maintainer_required
def team(request: HttpRequest) -> HttpResponse:
    if not maintainer(request).is_staff:
        return refuse(request, "Only an admin manages accounts.", 403)
    action, invited = request.POST.get("action", ""), None
    form = NewAccountForm(request.POST if action == "add" else None)
    if form.is_valid():
        invited, form = accounts.named(form.cleaned_data["username"]), NewAccountForm()
    elif action == "invite":
        invited = _colleague(request)
        if invited.github_id:  # a password would outlast leaving the organisation
            return refuse(request, f"{invited} signs in with GitHub, and has no password.")
    elif action == "remove":
        _remove(_colleague(request))
        return redirect("team")
    elif action in ACCESS:
        User.objects.filter(id=_colleague(request).id).update(**ACCESS[action])
        return redirect("team")
    link = invited and settings.BASE_URL + accounts.invitation_path(invited)
    people = User.objects.order_by("-is_active", "username")
    return render(request, "access/team.html", {"people": people, "form": form, "invited": invited, "link": link})


def _remove(person: User) -> None:
    """A session is tied to the password, so none of them comes back if the access is restored."""
    with writing():
        person.is_active = False
        person.set_unusable_password()
        person.save(update_fields=["is_active", "password"])
        Token.objects.filter(user=person).revoke()


def _colleague(request: HttpRequest) -> User:
    """Never oneself, so that an admin always remains."""
    others = User.objects.exclude(id=maintainer(request).id)
    return get_object_or_404(others, username=storable(request.POST.get("person", "")))


urlpatterns = [path("account", account, name="account"), path("team", team, name="team")]
