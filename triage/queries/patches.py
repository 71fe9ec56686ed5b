"""The stored patches that the current reader may see."""

from django.db.models import Q, QuerySet

from triage.models import Item, Repository, User
from triage.models.patches import Bundle, IssuePatch, PassageEdit, Submission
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
    if item.kind != "issue" or item.state != "open":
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


def pending_submissions(docs: Repository) -> list[Submission]:
    """Return those that are on their way, or whose pull request is not known to be closed."""
    states = Submission.State.WAITING, Submission.State.POSTED
    sent = list(Submission.objects.filter(bundle__docs=docs, state__in=states).select_related("bundle", "user"))
    pulls = docs.items.filter(number__in=[each.number for each in sent if each.number])
    closed = set(pulls.exclude(state="open").values_list("number", flat=True))
    return [each for each in sent if each.number not in closed]


def sent_picks(docs: Repository) -> dict[str, Submission]:
    """Return the pending submission of each pick that is in one."""
    pending = pending_submissions(docs)
    return {pick: each for each in pending for pick in each.bundle.picks if pick not in each.bundle.left_out}
