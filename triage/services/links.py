"""Tie pull requests to the issues that they fix."""

import logging
from collections.abc import Collection, Iterator

from django.db.models import Q

from triage.models import FixLink, Item, Repository
from triage.models.items import LARGEST_NUMBER
from triage.references import fix_claims

Key = tuple[int, int]
log = logging.getLogger(__name__)


def key_of(item: Item) -> Key:
    return item.repository_id, item.number


def touching(keys: Collection[Key]) -> list[FixLink]:
    """The links with an end among these items."""
    numbers = {number for _, number in keys}
    links = FixLink.objects.filter(Q(issue_number__in=numbers) | Q(pull_number__in=numbers))
    return [link for link in links if link.issue_key in keys or link.pull_key in keys]


def ends(links: list[FixLink]) -> set[Key]:
    return {key for link in links for key in (link.issue_key, link.pull_key)}


def relink(items: list[Item]) -> set[Key]:
    """Read the items' claims again, and return every item that is or was linked to one of them."""
    repositories, keys = Repository.objects.by_name(), {key_of(item) for item in items}
    before = touching(keys)
    claimed = [link for item in items if not item.gone for link in _claims(item, repositories)]
    FixLink.objects.filter(claimed_by__in=items).delete()
    FixLink.objects.bulk_create(claimed)
    return ends(before + claimed)


def _claims(item: Item, repositories: dict[str, Repository]) -> Iterator[FixLink]:
    try:
        claims = fix_claims(item.thread, item.repository.source)
    except Exception:  # it must not stop the page of threads that it is stored with
        log.exception("The references of %s could not be read", item)
        return
    for claim in claims:
        issue_home, pull_home = (repositories.get(ref.repo.lower()) for ref in (claim.issue, claim.pull))
        if issue_home and pull_home and max(claim.issue.number, claim.pull.number) <= LARGEST_NUMBER:
            yield FixLink(
                claimed_by=item,
                issue_repository=issue_home,
                issue_number=claim.issue.number,
                pull_repository=pull_home,
                pull_number=claim.pull.number,
                partial=claim.partial,
            )
