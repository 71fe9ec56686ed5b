"""Who is calling, and what they may do. By default a GET needs a reader, and anything else a writing token."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security.base import AuthBase

from triage.api import limits
from triage.models import User
from triage.models.tokens import Token

TOKEN_HELP = (
    "Send `Authorization: Bearer TOKEN`. Make a token on the API tokens page, or with the create_token command."
)


@dataclass(frozen=True)
class Caller:
    user: User | None
    may_write: bool = False


class Bearer(AuthBase):
    openapi_type = "http"
    openapi_scheme = "bearer"

    def __init__(self, *, private: bool = False, only_reads: bool = False) -> None:
        super().__init__()
        self.private, self.only_reads = private, only_reads

    def __call__(self, request: HttpRequest) -> Caller:
        caller = _identify(request)
        limits.REQUESTS.spend(request, caller.user)
        writes = self.writes(str(request.method))
        if not caller.user and (writes or self.private or settings.REQUIRE_SIGN_IN):
            raise HttpError(401, f"This needs a maintainer's token. {TOKEN_HELP}")
        if writes and not caller.may_write:
            raise HttpError(403, "This token is read-only.")
        return caller

    def writes(self, method: str) -> bool:
        return method != "GET" and not self.only_reads


BY_METHOD = Bearer()
PRIVATE = Bearer(private=True)  # even reading takes a maintainer
ONLY_READS = Bearer(only_reads=True)  # a POST that changes nothing


def user_of(request: HttpRequest) -> User | None:
    caller: Caller = request.auth  # type: ignore[attr-defined]
    return caller.user


def maintainer_of(request: HttpRequest) -> User:
    """Return the caller of a route that writes or is private, who is always a maintainer."""
    user = user_of(request)
    assert user
    return user


def admin_of(request: HttpRequest) -> User:
    """Return the caller of a route that writes or is private, and refuse anybody but an admin."""
    if not (user := maintainer_of(request)).is_staff:
        raise HttpError(403, "Only an admin may do this.")
    return user


def _identify(request: HttpRequest) -> Caller:
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    if not scheme:
        # A browser's session counts only for a GET, which leaves nothing for a forged request to do.
        return Caller(request.user if request.method == "GET" and isinstance(request.user, User) else None)
    token = Token.objects.find(secret.strip()) if scheme.lower() == "bearer" else None
    if not token:
        raise HttpError(401, f"That token is wrong or revoked, or its owner has no access. {TOKEN_HELP}")
    token.record_use()
    return Caller(token.user, may_write=not token.read_only)
