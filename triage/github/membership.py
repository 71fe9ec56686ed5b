"""Ask GitHub whether somebody belongs to an organization."""

from collections.abc import Iterable
from enum import Enum, auto
from urllib.parse import quote

from triage.github.client import Client
from triage.github.errors import NotFound, Refused


class Membership(Enum):
    MEMBER = auto()
    NOT_MEMBER = auto()
    HIDDEN = auto()  # from this token


def own_membership(client: Client, organizations: Iterable[str]) -> Membership:
    """Return whether the token's owner is in any of the organizations. `read:org` shows private membership too."""
    return _in_any(_ask(client, f"/user/memberships/orgs/{quote(name)}") for name in organizations)


def membership_of(client: Client, organizations: Iterable[str], login: str, github_id: int) -> Membership:
    """Return whether another person is in any of the organizations. Only a fellow member's token can tell."""

    def in_one(name: str) -> Membership:
        if own_membership(client, [name]) != Membership.MEMBER:
            return Membership.HIDDEN
        return _ask(client, f"/orgs/{quote(name)}/memberships/{quote(login)}", github_id)

    return _in_any(in_one(name) for name in organizations)


def _ask(client: Client, url: str, github_id: int | None = None) -> Membership:
    try:
        membership = client.get(url).data
    except NotFound:
        return Membership.NOT_MEMBER
    except Refused:  # as when the organization has not approved the OAuth app
        return Membership.HIDDEN
    same_person = github_id is None or membership["user"]["id"] == github_id  # logins change hands
    accepted = membership["state"] == "active"  # somebody who has only been invited is "pending"
    return Membership.MEMBER if same_person and accepted else Membership.NOT_MEMBER


def _in_any(answers: Iterable[Membership]) -> Membership:
    result = Membership.NOT_MEMBER
    for answer in answers:
        if answer == Membership.MEMBER:
            return answer
        if answer == Membership.HIDDEN:
            result = answer
    return result
