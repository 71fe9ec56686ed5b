from typing import ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone


class AccountManager(UserManager["User"]):
    use_in_migrations = False

    def with_access(self) -> models.QuerySet["User"]:
        """Return those whose sessions, tokens and digest work at this moment."""
        allowed = Q(github_id=None) | Q(lower_login__in=settings.GITHUB_USERS)
        if settings.GITHUB_ORGS:
            allowed |= Q(github_member_until__gt=timezone.now())
        if settings.GITHUB_ORGS or not settings.GITHUB_USERS:
            allowed |= Q(github_member_until=None)  # its first check is due, or signing in with GitHub is off
        return self.alias(lower_login=Lower("github_login")).filter(allowed, is_active=True)


class User(AbstractUser):
    """A maintainer. Everybody who can sign in is one; an admin (`is_staff`) also manages accounts and lists."""

    github_login = models.CharField(max_length=100, blank=True)
    github_id = models.BigIntegerField(null=True, unique=True)  # set by signing in with GitHub; logins can change hands
    github_token = models.TextField(blank=True)  # encrypted; only for asking about their membership
    github_member_until = models.DateTimeField(null=True)  # how long they count as a member; None if never checked
    credentials_ended_at = models.DateTimeField(null=True)  # when their password, tokens and digest were last ended
    restored_identities = models.JSONField(default=list, blank=True)  # of the accounts in backups that became this one

    objects: ClassVar[AccountManager] = AccountManager()

    @property
    def handle(self) -> str:
        """The name under which items are assigned to this person, here and on GitHub."""
        return (self.github_login or self.username).lower()

    @property
    def has_trusted_handle(self) -> bool:
        """Anybody can type any login. One is believed if GitHub or an admin gave it, or if there is nobody else."""
        if self.github_id or self.is_staff or self.handle == self.username.lower():
            return True
        return not User.objects.filter(is_active=True).exclude(id=self.id).exists()

    @property
    def has_access(self) -> bool:
        if self.github_id is None:  # saves every page a query
            return self.is_active
        return User.objects.with_access().filter(id=self.id).exists()

    @property
    def is_listed(self) -> bool:
        return self.github_login.lower() in settings.GITHUB_USERS
