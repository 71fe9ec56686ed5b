"""Store which pull request is said to fix which issue."""

import logging
from collections.abc import Collection, Iterator

from django.db.models import Q

from triage.models import FixLink, Item, Repository
from triage.models.items import MAX_NUMBER
from triage.queries.likely_fixes import FixReviews
from triage.references import fix_claims

Key = tuple[int, int]  # a repository's id and an item's number
log = logging.getLogger(__name__)


def key_of(item: Item) -> Key:
    return item.repository_id, item.number


def touching(keys: Collection[Key]) -> list[FixLink]:
    """Return the links that have one of these items at either end."""
    numbers = {number for _, number in keys}
    links = FixLink.objects.filter(Q(issue_number__in=numbers) | Q(pull_number__in=numbers))
    return [link for link in links if link.issue_key in keys or link.pull_key in keys]


def ends(links: list[FixLink]) -> set[Key]:
    """Return the items at both ends of the links."""
    return {key for link in links for key in (link.issue_key, link.pull_key)}


def relink(items: list[Item]) -> set[Key]:
    """Read the items' claims again, and return every item that is or was linked to one of them."""
    repositories, keys = Repository.objects.by_name(), {key_of(item) for item in items}
    before = touching(keys)
    claimed = [link for item in items if not item.gone for link in _links_claimed_by(item, repositories)]
    claimed += [link for item in items if not item.gone for link in _links_accepted_on(item)]
    FixLink.objects.filter(claimed_by__in=items).delete()
    FixLink.objects.bulk_create(claimed)
    return ends(before + claimed)


def _links_accepted_on(issue: Item) -> Iterator[FixLink]:
    for repository, number in FixReviews(issue).accepted_pulls:
        yield FixLink(
            claimed_by=issue,
            issue_repository_id=issue.repository_id,
            issue_number=issue.number,
            pull_repository_id=repository,
            pull_number=number,
            partial=False,
        )


def _links_claimed_by(item: Item, repositories: dict[str, Repository]) -> Iterator[FixLink]:
    try:
        claims = fix_claims(item.thread, item.repository.source)
    except Exception:  # it must not stop the page of threads that it is stored with
        log.exception("The references of %s could not be read", item)
        return
    for claim in claims:
        issue_repo, pull_repo = (repositories.get(ref.repo.lower()) for ref in (claim.issue, claim.pull))
        if issue_repo and pull_repo and max(claim.issue.number, claim.pull.number) <= MAX_NUMBER:
            yield FixLink(
                claimed_by=item,
                issue_repository=issue_repo,
                issue_number=claim.issue.number,
                pull_repository=pull_repo,
                pull_number=claim.pull.number,
                partial=claim.partial,
            )
