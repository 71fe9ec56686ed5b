import hashlib
import secrets
from datetime import timedelta

from django.db import models
from django.utils import timezone

from triage.models.accounts import User

PREFIX = "dtr_"  # lets a secret scanner, and a person, tell what it is
RECORD_USE_EVERY = timedelta(hours=1)  # so that reads seldom write


def _hash_secret(secret: str) -> str:
    """Return the hash to store. 256 random bits need no salt or key, so a token outlives the site's secret key."""
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenQuerySet(models.QuerySet["Token"]):
    def issue(self, user: User, name: str, read_only: bool = False) -> str:
        """Create a token and return its secret, which is stored nowhere."""
        secret = PREFIX + secrets.token_hex(32)
        self.create(user=user, name=name, read_only=read_only, hash=_hash_secret(secret), hint=secret[-4:])
        return secret

    def usable(self) -> "TokenQuerySet":
        return self.filter(revoked_at=None, user__in=User.objects.with_access())

    def find(self, secret: str) -> "Token | None":
        return self.usable().select_related("user").filter(hash=_hash_secret(secret)).first()

    def revoke(self) -> int:
        return self.filter(revoked_at=None).update(revoked_at=timezone.now())


class Token(models.Model):
    """A maintainer's key to the REST API."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    hash = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4)  # the secret's end, to tell tokens apart
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    objects = TokenQuerySet.as_manager()

    def record_use(self) -> None:
        now = timezone.now()
        if not self.used_at or now - self.used_at > RECORD_USE_EVERY:
            Token.objects.filter(id=self.id).update(used_at=now)
