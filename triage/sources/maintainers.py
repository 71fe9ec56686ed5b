"""The one rule for who is a maintainer of a source."""

from triage.sources import Source
from triage.vocabulary import is_bot

ASSOCIATIONS = ("OWNER", "MEMBER", "COLLABORATOR")


def is_maintainer(login: str | None, association: str, source: Source) -> bool:
    """Return whether a person counts as a maintainer. `association` is what GitHub says beside their post.

    An admin's correction decides. Otherwise it is whoever GitHub calls one, is listed in the source's `maintainers`,
    or has merged a pull request: GitHub shows a member whose membership is private as a mere contributor.
    """
    name, people = (login or "").casefold(), source.people
    if is_bot(login, source):
        return False
    if name in people.corrections:
        return people.corrections[name]
    return association.upper() in ASSOCIATIONS or name in source.maintainers or name in people.mergers
