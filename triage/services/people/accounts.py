"""Maintainers' accounts, and the one-time links that open them."""

from collections.abc import Collection
from itertools import count

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from triage.models import User
from triage.models.digests import Subscription
from triage.models.tokens import Token
from triage.services.database.locks import writing
from triage.services.items.recompute import recompute
from triage.services.people import subscriptions

FIRST_ADMIN = "admin"
MAX_NAME_LENGTH = 150


def sign_in_path(user: User) -> str:
    return reverse("sign-in-link", args=[user.id, _link_signer(user).sign(str(user.id))])


def is_valid_sign_in_token(user: User, token: str) -> bool:
    try:
        return _link_signer(user).unsign(token, settings.PASSWORD_RESET_TIMEOUT) == str(user.id)
    except BadSignature:
        return False


def invitation_path(user: User) -> str:
    """Return the link for choosing a password. Opening it does not use it up, so it survives a chat's link preview."""
    return reverse(
        "invitation", args=[urlsafe_base64_encode(str(user.id).encode()), default_token_generator.make_token(user)]
    )


def first_admin() -> User:
    """Return the oldest admin who has access, made if there is none."""
    with writing():
        admin = User.objects.with_access().filter(is_staff=True).order_by("id").first()
        return admin or User.objects.create_user(unused_name(FIRST_ADMIN), is_staff=True)


def named(name: str) -> User:
    """Return the maintainer of that name in any letter case, made if need be. A bad name raises ValidationError."""
    with writing():
        if user := User.objects.filter(username__iexact=name).first():
            return user
        User._meta.get_field("username").clean(name, None)
        return User.objects.create_user(name)


def get_or_create_from_github(github_id: int, login: str) -> User:
    """Return the account with this GitHub id, and never one that merely has the same name."""
    with writing():
        user = User.objects.filter(github_id=github_id).first()
        user = user or User.objects.create_user(unused_name(login), github_id=github_id)
        if user.github_login != login:
            set_github_login(user, login)
        return user


def set_github_login(user: User, login: str) -> None:
    with writing():
        user.github_login = login
        user.save(update_fields=["github_login"])
        recompute(list(user.items.values_list("id", flat=True)))  # they are assigned under the GitHub login


def end_credentials(user: User) -> None:
    """End a person's password, sessions, one-time links, API tokens and digest. Later access revives none of them."""
    with writing():
        user.set_unusable_password()  # a new random value, to which sessions and links are tied
        user.credentials_ended_at, user.github_token = timezone.now(), ""
        if user.github_member_until:
            user.github_member_until = timezone.now()
        user.save(update_fields=["password", "credentials_ended_at", "github_token", "github_member_until"])
        Token.objects.filter(user=user).revoke()
        subscriptions.end(Subscription.objects.filter(user=user))


def remove_access(user: User) -> None:
    with writing():
        User.objects.filter(id=user.id).update(is_active=False)
        end_credentials(user)


def restore_access(user: User) -> None:
    """Let a person sign in again. Where signing in with GitHub is on, they must also be listed or a member."""
    with writing():
        if not user.is_active:
            end_credentials(user)  # the first release left a removed person's subscription running
        user.is_active = True
        if not settings.GITHUB_CLIENT_ID:
            user.github_member_until = None
        user.save(update_fields=["is_active", "github_member_until"])


def unused_name(wanted: str, reserved: Collection[str] = ()) -> str:
    """Return the name or, if it is taken, NAME.2, NAME.3 and so on, passing over the `reserved` lower-case names."""
    if not _is_taken(wanted):
        return wanted
    suffixes = (f".{number}" for number in count(2))
    names = (wanted[: MAX_NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
    return next(name for name in names if name.lower() not in reserved and not _is_taken(name))


def _is_taken(name: str) -> bool:
    return User.objects.filter(username__iexact=name).exists()


def _link_signer(user: User) -> TimestampSigner:
    """Return the signer of a user's links. Signing in changes its salt, so a link works once."""
    return TimestampSigner(salt=f"triage.sign-in {user.password} {user.last_login}", sep=".")
