"""Whether what a call asked for has come, so that the status which it set is out of date."""

from collections.abc import Sequence
from datetime import datetime

from triage.status import phrases
from triage.status.conversation import Conversation
from triage.status.issues import Fix
from triage.vocabulary import Status


def has_moved_on(conversation: Conversation, fixes: Sequence[Fix], status: Status, decided_at: datetime) -> bool:
    pushed_at = conversation.thread.pushed_at
    pushed = pushed_at is not None and pushed_at > decided_at
    match status:
        case Status.NEEDS_INFO | Status.CHANGES_REQUESTED:
            own = [post for post in conversation.after(decided_at) if conversation.by_author(post)]
            return pushed or any(not phrases.is_minutes(post.body) for post in own)
        case Status.READY_TO_MERGE:
            return pushed  # the group agreed to other words
        case Status.CONFIRMED | Status.FIX_IN_PROGRESS:
            return any((fix.pull.closed_at or fix.pull.created_at) > decided_at for fix in fixes)
    return False
