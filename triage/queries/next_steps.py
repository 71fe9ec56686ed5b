"""Which open items wait for which step. No item is in two."""

from django.db.models import Q
from django.utils import timezone

from triage.drafts.unanswered import PATIENCE
from triage.models.matches import LikelyFix
from triage.vocabulary import UNDECIDED_STATUSES, NextStep, Status

ADVICE = {
    NextStep.TO_CLOSE: "Fixed or settled. Each has a reply drafted: read it, and post.",
    NextStep.TO_REVIEW: "Pull requests that wait for a review or a merge.",
    NextStep.TO_DISCUSS: "Only the group can settle these. Take them to the next call.",
    NextStep.TO_FIX: "Confirmed, and no fix is under way. Take one, or give it an owner.",
    NextStep.TO_REMIND: f"Their authors have been silent for {PATIENCE.days} days. A reminder or a close is drafted.",
}


_BY_STATUS = {
    Status.PROBABLY_FIXED: NextStep.TO_CLOSE,
    Status.CAN_CLOSE: NextStep.TO_CLOSE,
    Status.READY_TO_MERGE: NextStep.TO_REVIEW,
    Status.NEEDS_REVIEW: NextStep.TO_REVIEW,
    Status.FOR_DISCUSSION: NextStep.TO_DISCUSS,
    Status.CONFIRMED: NextStep.TO_FIX,
    Status.NEEDS_INFO: NextStep.TO_REMIND,
    Status.CHANGES_REQUESTED: NextStep.TO_REMIND,
}


def has_merged_match() -> Q:
    """Such an issue is to close, whatever its status would ask for."""
    merged_matches = LikelyFix.objects.to_review().filter(merged_at__isnull=False)
    return Q(status__in=UNDECIDED_STATUSES, id__in=merged_matches.values("issue"))


def has_waited_long() -> Q:
    return Q(waiting_since__lte=timezone.now() - PATIENCE)


def waiting_for(step: NextStep) -> Q:
    by_status = Q(status__in=[status for status, its_step in _BY_STATUS.items() if its_step == step])
    match step:
        case NextStep.TO_CLOSE:
            return by_status | has_merged_match()
        case NextStep.TO_FIX:
            return by_status & ~has_merged_match()
        case NextStep.TO_REMIND:
            return by_status & has_waited_long() & ~has_merged_match()
    return by_status


def step_of(status: Status, merged_match: bool, waited_long: bool) -> NextStep | None:
    """Return the step for which `waiting_for` would match such an item."""
    step = NextStep.TO_CLOSE if merged_match else _BY_STATUS.get(status)
    return None if step == NextStep.TO_REMIND and not waited_long else step
