"""What follows for likely fixes when items change: their reviews are updated, and the `match` job is given work."""

from collections.abc import Collection, Iterable

from triage.models import Item
from triage.models.matches import LikelyFix, MatchRequest
from triage.queries.likely_fixes import FixReviews
from triage.services.database.locks import writing

BATCH_SIZE = 500


def update_reviews(items: Iterable[Item]) -> None:
    """Take items whose `fixed_by` is up to date."""
    issues = {item.id: item for item in items if item.kind == "issue"}
    for fix in LikelyFix.objects.filter(issue__in=issues).select_related("repository", "pull"):
        if (review := FixReviews(issues[fix.issue_id]).review_of(fix)) != fix.review:
            LikelyFix.objects.filter(id=fix.id).update(review=review)


def request_matching(step: MatchRequest.Step, items: Collection[tuple[int, int]]) -> None:
    """Take each item's id with its repository's."""
    rows = [MatchRequest(item_id=item, repository_id=repository, step=step) for item, repository in set(items)]
    with writing():
        for start in range(0, len(rows), BATCH_SIZE):
            batch = rows[start : start + BATCH_SIZE]
            MatchRequest.objects.filter(item__in=[row.item_id for row in batch], step=step).delete()
            MatchRequest.objects.bulk_create(batch)
