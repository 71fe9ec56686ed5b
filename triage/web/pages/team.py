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

from triage.input_text import storable
from triage.models import User
from triage.services.people import accounts
from triage.web.auth.guards import maintainer, maintainer_required, refuse
from triage.web.auth.password_limits import remember_browser
from triage.web.auth.resubmission import is_resubmission
from triage.web.forms.answers import tell_saved
from triage.web.forms.faults import PlainWords, use_plain_words


class ProfileForm(PlainWords, forms.Form):
    github_login = forms.RegexField(
        r"^@?[A-Za-z0-9][A-Za-z0-9_-]{0,38}$",
        required=False,
        label="GitHub login",
        help_text="What GitHub assigns to this login counts as yours.",
        error_messages={"invalid": "A GitHub login has up to 39 letters, digits and hyphens."},
    )


class NewAccountForm(PlainWords, forms.Form):
    username = forms.CharField(
        label="Name",
        max_length=accounts.MAX_NAME_LENGTH,
        validators=[User.username_validator],
        error_messages={"invalid": "A name may have only letters, digits and @ . + - _"},
    )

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
    use_plain_words(password)
    for field in password.fields.values():
        field.help_text = ""
        field.widget.attrs.pop("autofocus", None)
    if profile.is_valid():
        login = profile.cleaned_data["github_login"].removeprefix("@")
        tell_saved(request, "Saved.", changed=login != user.github_login)
        accounts.set_github_login(user, login)
    elif not user.github_id and password.is_valid():
        update_session_auth_hash(request, password.save())
        messages.success(request, "Saved.")
    else:
        return render(request, "access/account.html", {"profile": profile, "password": password})
    return remember_browser(request, redirect("account"))


@never_cache
@maintainer_required
def team(request: HttpRequest) -> HttpResponse:
    if not maintainer(request).is_staff:
        return refuse(request, "Only an admin manages accounts.", 403)
    action, invited = request.POST.get("action", ""), None
    if action in ("remove", "restore", "make_admin", "make_maintainer"):
        _change_access(_chosen_person(request), action)
        return redirect("team")
    if action in ("add", "invite") and is_resubmission(request):
        messages.info(request, "That form has been sent already. For another link, choose Password link.")
        return redirect("team")
    form = NewAccountForm(request.POST if action == "add" else None)
    if form.is_valid():
        invited, form = accounts.named(form.cleaned_data["username"]), NewAccountForm()
    elif action == "invite":
        invited = _chosen_person(request)
        if invited.github_id:
            return refuse(request, f"{invited} signs in with GitHub, and has no password.")
    context = {
        "people": User.objects.order_by("-is_active", "username"),
        "with_access": set(User.objects.with_access()),
        "with_github": bool(settings.GITHUB_CLIENT_ID),
        "form": form,
        "invited": invited,
        "link": invited and settings.BASE_URL + accounts.invitation_path(invited),
    }
    return render(request, "access/team.html", context)


def _change_access(person: User, action: str) -> None:
    if action == "remove":
        accounts.remove_access(person)
    elif action == "restore":
        accounts.restore_access(person)
    else:
        User.objects.filter(id=person.id).update(is_staff=action == "make_admin")


def _chosen_person(request: HttpRequest) -> User:
    """Return the account that the form names. It is never the admin's own, so that an admin always remains."""
    others = User.objects.exclude(id=maintainer(request).id)
    return get_object_or_404(others, username=storable(request.POST.get("person", "")))


urlpatterns = [path("account", account, name="account"), path("team", team, name="team")]
