from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A maintainer. Everybody who can sign in is one; an admin (`is_staff`) also manages accounts and lists."""

    github_login = models.CharField(max_length=100, blank=True)
    github_id = models.BigIntegerField(null=True, unique=True)  # set by signing in with GitHub; logins can change hands

    @property
    def handle(self) -> str:
        """The name under which items are assigned to this person, here and on GitHub."""
        return (self.github_login or self.username).lower()
