"""What is stored of a pull request's changes and of its merge, as far as it still holds."""

from dataclasses import dataclass

from triage.diff.records import Applies, Conflict, WordingToday
from triage.models import Item, Repository
from triage.models.changes import MergeCheck, PullChanges
from triage.models.docs import MirrorState
from triage.models.items import with_repositories
from triage.models.visibility import present_items
from triage.queries.redaction import may_see_docs

NO_MIRROR = "There is no mirror of this repository to compare it in."
WAITING = "It has not been compared yet."
NOT_DOCS = "It is closed and changes no documentation, so it is not compared."


@dataclass(frozen=True)
class CausedConflict:
    conflict: Conflict
    pull: Item | None  # the merged pull request that brought it, if that is known


@dataclass(frozen=True)
class MergeOutlook:
    applies: Applies
    reason: str = ""  # why it is unknown
    branch: str = ""
    tip: str = ""
    superseded: bool = False
    conflicts: tuple[CausedConflict, ...] = ()
    wordings: tuple[WordingToday, ...] = ()
    applied_in: str = ""  # the commit that made the same change,
    applied_by: Item | None = None  # and its pull request


def changes_of(item: Item) -> PullChanges | None:
    """The comparison of the pull request's present head. One of an earlier head would mislead."""
    if item.kind != "pull":
        return None
    return PullChanges.objects.filter(item=item, head_sha=item.thread.head_sha).first()


def why_not_compared(item: Item, changes: PullChanges | None) -> str:
    """Empty if it is compared."""
    if changes:
        return changes.reason
    if not MirrorState.objects.filter(repo=item.repository.source_name).exists():
        return NO_MIRROR
    is_skipped = item.state == "closed" and item.category == "not_docs" and not item.places.exists()
    return NOT_DOCS if is_skipped else WAITING


def merge_outlook(item: Item) -> MergeOutlook | None:
    """None unless the item is an open pull request."""
    if item.kind != "pull" or item.state != "open":
        return None
    check: MergeCheck | None = getattr(item, "merge_check", None)
    if not check or check.head_sha != item.thread.head_sha:
        return MergeOutlook(
            Applies.UNKNOWN, why_not_compared(item, changes_of(item)) or "Its merge has not been tried yet."
        )
    conflicts, wordings = check.conflicts, check.wordings
    commits = [conflict.cause.commit for conflict in conflicts if conflict.cause]
    commits += [check.applied_in] if check.applied_in else []
    pulls = _merged_by(commits, item.repository)
    visible = tuple(wording for wording in wordings if may_see_docs(wording.repo))
    return MergeOutlook(
        Applies(check.applies),
        check.reason,
        check.branch,
        check.tip,
        check.superseded and (check.applies == Applies.ALREADY_APPLIED or len(visible) == len(wordings)),
        tuple(CausedConflict(each, pulls.get(each.cause.commit) if each.cause else None) for each in conflicts),
        visible,
        check.applied_in,
        pulls.get(check.applied_in),
    )


def _merged_by(commits: list[str], repository: Repository) -> dict[str, Item]:
    """Return the repository's pull requests by the commits that merged them."""
    if not commits:
        return {}
    found = PullChanges.objects.filter(present_items(), merge_sha__in=commits).select_related("item")
    rows = [row for row in found.only("merge_sha", "item") if row.item.repository_id == repository.id]
    with_repositories(row.item for row in rows)
    return {row.merge_sha: row.item for row in rows}
