"""The stored patches that the current reader may see."""

from django.db.models import Q, QuerySet

from triage.models import Item, User
from triage.models.patches import Bundle, IssuePatch, PassageEdit
from triage.models.topics import CallOutcome
from triage.models.visibility import present_items, visible_repositories
from triage.vocabulary import OutcomeKind, Status


def issue_patches() -> QuerySet[IssuePatch]:
    """Return those of open issues that nobody has fixed yet."""
    unfixed = present_items(only_open=True) & ~Q(item__status__in=[Status.FIXED, Status.CAN_CLOSE])
    patches = IssuePatch.objects.filter(unfixed, ~Q(replacements_json=[]), docs__in=visible_repositories())
    return patches.select_related("docs", "item__repository").order_by("-item__created_at", "id")


def patch_of(item: Item) -> IssuePatch | None:
    """Where the docs are in two repositories, the one that they have moved to comes first."""
    if item.kind != "issue":
        return None
    return min(issue_patches().filter(item=item), key=lambda patch: bool(patch.docs.source.moved_to), default=None)


def own_edits(user: User) -> QuerySet[PassageEdit]:
    edits = PassageEdit.objects.filter(user=user, docs__in=visible_repositories())
    return edits.select_related("docs", "item__repository").order_by("-id")


def own_bundles(user: User) -> QuerySet[Bundle]:
    return Bundle.objects.filter(user=user, docs__in=visible_repositories()).select_related("docs").order_by("-id")


def agreed_wording(item: Item) -> str:
    """Return the sentence of the last call that decided on the item, if it agreed on something."""
    last = CallOutcome.objects.visible().in_force().filter(items=item).last()
    return last.sentence if last and last.kind == OutcomeKind.AGREED else ""
