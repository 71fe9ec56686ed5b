"""Maintainers' accounts, and the one-time links that open them."""

from itertools import count

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from triage.models import User
from triage.services.locks import writing
from triage.services.settle import settle


class SignInTokens(PasswordResetTokenGenerator):
    key_salt = "triage.sign-in"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        """Signing in changes it, even within the same second."""
        return f"{user.pk}{user.password}{user.last_login}{timestamp}"


def sign_in_path(user: User) -> str:
    return reverse("sign-in-link", args=[user.id, SignInTokens().make_token(user)])


def invitation_path(user: User) -> str:
    """Where a person chooses a password. Opening it spends nothing, so it survives a chat's link preview."""
    return reverse(
        "invitation", args=[urlsafe_base64_encode(str(user.id).encode()), default_token_generator.make_token(user)]
    )


def first_admin() -> User:
    with writing():
        admin = User.objects.filter(is_staff=True, is_active=True).order_by("id").first()
        return admin or User.objects.create_user(_unused_name("admin"), is_staff=True)


def named(name: str) -> User:
    """The maintainer of that name in any letter case, made if there is none. Raises ValidationError for a bad name."""
    with writing():
        if user := User.objects.filter(username__iexact=name).first():
            return user
        User._meta.get_field("username").clean(name, None)
        return User.objects.create_user(name)


def from_github(github_id: int, login: str) -> User:
    """Never an account that merely has the same name."""
    with writing():
        user = User.objects.filter(github_id=github_id).first()
        user = user or User.objects.create_user(_unused_name(login), github_id=github_id)
        if user.github_login != login:
            user.github_login = login
            save_profile(user)
        return user


def save_profile(user: User) -> None:
    with writing():
        user.save()
        settle(list(user.items.values_list("id", flat=True)))  # they are assigned under the GitHub login


def _unused_name(wanted: str) -> str:
    names = (wanted if number == 1 else f"{wanted}.{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
