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


def waiting_for(step: NextStep) -> Q:
    merged_matches = LikelyFix.objects.to_review().exclude(merged_at=None)
    matched = Q(status__in=UNDECIDED_STATUSES, id__in=merged_matches.values("issue"))
    match step:
        case NextStep.TO_CLOSE:
            return Q(status__in=[Status.PROBABLY_FIXED, Status.CAN_CLOSE]) | matched
        case NextStep.TO_REVIEW:
            return Q(status__in=[Status.READY_TO_MERGE, Status.NEEDS_REVIEW])
        case NextStep.TO_DISCUSS:
            return Q(status=Status.FOR_DISCUSSION)
        case NextStep.TO_FIX:
            return Q(status=Status.CONFIRMED) & ~matched
        case NextStep.TO_REMIND:
            silent = Q(waiting_since__lte=timezone.now() - PATIENCE)
            return Q(silent, status__in=[Status.NEEDS_INFO, Status.CHANGES_REQUESTED]) & ~matched
