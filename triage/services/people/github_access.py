"""Admit people who sign in with GitHub, and keep checking that they are still listed or members.

A membership can be private, and then only the person's own token is sure to show it. So that token is kept, encrypted.
"""

from base64 import urlsafe_b64encode
from contextlib import closing
from datetime import timedelta

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from triage.github.client import Client
from triage.github.errors import GitHubError, RateLimited, Unavailable
from triage.github.membership import Membership, membership_of, own_membership
from triage.models import User
from triage.services.database.locks import writing
from triage.services.github.connection import paced_client
from triage.services.jobs import JobError
from triage.services.people import accounts

CONFIRMATION_LASTS = timedelta(days=1)  # how long access outlasts an outage of GitHub
TIME_TO_SIGN_IN = timedelta(days=7)  # for an account that was stored without a token
RETRY_AFTER = timedelta(minutes=5)


class NotAdmitted(Exception):
    """Why somebody may not sign in, in words for them."""


def admit(github_id: int, login: str, token: str) -> User:
    """Return the account of a person whom GitHub has just identified, made if need be. Raises GitHubError too."""
    member_until = timezone.now()
    if login.lower() not in settings.GITHUB_USERS:
        _require_membership(login, token)
        member_until += CONFIRMATION_LASTS
    with writing():
        user = accounts.get_or_create_from_github(github_id, login)
        if not user.is_active:
            raise NotAdmitted(f"An admin has removed {user}'s access.")
        user.github_member_until = member_until
        user.github_token = _cipher().encrypt(token.encode()).decode() if settings.GITHUB_ORGS else ""
        user.save(update_fields=["github_member_until", "github_token"])
    return user


def check_access() -> None:
    """The job's step: renew the access of members, and end the credentials of those who have left."""
    if not (settings.GITHUB_USERS or settings.GITHUB_ORGS):
        return
    from_github = User.objects.filter(is_active=True).exclude(github_id=None)
    for user in from_github.filter(github_member_until=None):
        _set_member_until(user, timedelta(0) if user.is_listed else TIME_TO_SIGN_IN)
    trouble: GitHubError | None = None
    for user in from_github.exclude(credentials_ended_at__gt=F("last_login")):
        try:
            _check(user)
        except RateLimited as error:  # of one person's token, so the others can still be checked
            trouble = error
        except Unavailable as error:
            trouble = error
            break
    if trouble:
        raise JobError(f"Membership of the organizations could not be checked. {trouble}", timezone.now() + RETRY_AFTER)


def _require_membership(login: str, token: str) -> None:
    membership = _own_membership(token)
    if membership == Membership.HIDDEN:
        raise NotAdmitted(
            f"GitHub does not show whether {login} is a member. An organization that restricts OAuth apps "
            "must approve this one."
        )
    if membership == Membership.NOT_MEMBER:
        raise NotAdmitted(f"{login} is not among the people or organizations that may sign in here.")


def _check(user: User) -> None:
    membership = _ask_with_own_token(user) if settings.GITHUB_ORGS else Membership.NOT_MEMBER
    if membership == Membership.NOT_MEMBER and not user.is_listed:
        with writing():
            if _unchanged(user).exists():
                accounts.end_credentials(user)
        return
    if membership == Membership.HIDDEN:
        membership = _ask_with_site_token(user)
    if membership == Membership.MEMBER:
        _set_member_until(user, CONFIRMATION_LASTS)
    elif membership == Membership.NOT_MEMBER or user.github_token:
        # Only suspended: the site's token asks by login, which may have changed, and a hidden member may still be one.
        _set_member_until(user, timedelta(0))


def _ask_with_own_token(user: User) -> Membership:
    try:
        return _own_membership(_cipher().decrypt(user.github_token).decode())
    except InvalidToken:  # there is none, or the secret key has changed
        return Membership.HIDDEN
    except (RateLimited, Unavailable):
        raise
    except GitHubError:  # the person has revoked the token
        _set_member_until(user, timedelta(0))
        _unchanged(user).update(github_token="")
        user.github_token = ""
        return Membership.HIDDEN


def _ask_with_site_token(user: User) -> Membership:
    if not settings.GITHUB_TOKEN or user.github_id is None:
        return Membership.HIDDEN
    try:
        with paced_client(settings.GITHUB_TOKEN) as client:
            return membership_of(client, settings.GITHUB_ORGS, user.github_login, user.github_id)
    except GitHubError:  # collecting reports what is wrong with this token
        return Membership.HIDDEN


def _own_membership(token: str) -> Membership:
    with closing(Client(settings.GITHUB_API_URL, token)) as client:
        return own_membership(client, settings.GITHUB_ORGS)


def _set_member_until(user: User, from_now: timedelta) -> None:
    _unchanged(user).update(github_member_until=timezone.now() + from_now)


def _unchanged(user: User) -> QuerySet[User]:
    """Return the user's row, unless they have signed in or been removed while GitHub was being asked."""
    return User.objects.filter(id=user.id, github_token=user.github_token, is_active=True)


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("triage.github-token", "", algorithm="sha256").digest()))
